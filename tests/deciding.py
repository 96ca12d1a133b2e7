"""Deciding without a new process, for tests that need many records."""

from skillfolio.contracts.decisions import Answer
from skillfolio.orchestrator.deciding import Desk, Ruling
from skillfolio.orchestrator.results import all_decisions
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


def desk_of(owner, **settings):
    return Desk(Workbench(owner.workbench), Settings(**settings), None, "tester")


def proposal_of(desk, kind):
    return next(one for one in desk.findings.proposals if one.kind == kind)


def decide(desk, kind, answer="reject", **more):
    return desk.decide(proposal_of(desk, kind), Ruling(Answer(answer), "Because.", **more))


def ledger_of(owner):
    return all_decisions(Workbench(owner.workbench), Settings())
