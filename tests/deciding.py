"""Deciding without a new process, for tests that need many records."""

from skillfolio.audit.results import all_decisions
from skillfolio.contracts.decisions import Answer
from skillfolio.review.deciding import DecisionRecorder, OwnersAnswer
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


def recorder_of(owner, **settings):
    return DecisionRecorder(Workbench(owner.workbench), Settings(**settings), None, "tester")


def proposal_of(recorder, kind):
    return next(proposal for proposal in recorder.findings.proposals if proposal.kind == kind)


def decide(recorder, kind, answer="reject", **more):
    return recorder.decide(proposal_of(recorder, kind), OwnersAnswer(Answer(answer), "Because.", **more))


def ledger_of(owner):
    return all_decisions(Workbench(owner.workbench), Settings())
