"""`decide --json` and `decisions --json`."""

import datetime
from collections.abc import Iterable

from pydantic import Field

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Answer, Decision, Standing
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.relations import Action
from skillfolio.decisions.ledger import Ledger
from skillfolio.output.models import JsonModel, Output


class RecordJson(JsonModel):
    id: str
    proposal: str
    decision: Answer
    date: datetime.date
    owner: str
    rationale: str
    until: datetime.date | None = Field(description="When a deferral ends.")
    title: str
    action: Action | None
    supersedes: list[str]
    source_hashes: dict[str, str] = Field(description="By recorded id, each skill's hash when it was decided.")


class DecisionJson(RecordJson):
    standing: Standing
    path: str = Field(description="The record's file.")
    skills: list[str] = Field(description="The present ids of the skills that are still there.")
    members: dict[str, str | None] = Field(description="By recorded id, each skill's present id, or null.")
    keeper: str | None
    keeper_pack: str | None
    replacements: dict[str, str] = Field(description="By each skill that would go, the skill that replaces it.")
    changes: list[str] = Field(description="What has changed since it was decided.")
    superseded_by: str | None
    disagrees_with: list[str] = Field(description="Records that answer the same question otherwise.")


class DecisionsOutput(Output):
    run: str | None
    folder: str
    decisions: list[DecisionJson]
    problems: list[Problem]


def decision_json(decision: Decision) -> DecisionJson:
    return DecisionJson.of(decision, **dict(RecordJson.of(decision.record)))


def decisions_json(run: str | None, folder: str, ledger: Ledger) -> DecisionsOutput:
    decisions = [decision_json(decision) for decision in ledger.decisions]
    return DecisionsOutput(run=run, folder=folder, decisions=decisions, problems=ledger.broken)


class DecideOutput(DecisionJson, Output):
    next: str | None = Field(description="The command that carries the decision out.")
    raised: list[str] = Field(description="The ids of the proposals that this decision opened.")


def decide_json(decision: Decision, next_command: str | None, raised: Iterable[Proposal]) -> DecideOutput:
    return DecideOutput.of(decision_json(decision), next=next_command, raised=[proposal.id for proposal in raised])
