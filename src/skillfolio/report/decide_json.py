"""`decide --json`."""

from collections.abc import Iterable

from pydantic import Field

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Decision
from skillfolio.report.decisions_json import DecisionJson, decision_json
from skillfolio.report.json_output import Output


class DecideOutput(DecisionJson, Output):
    next: str | None = Field(description="The command that carries the decision out.")
    raised: list[str] = Field(description="The ids of the proposals that this decision opened.")


def decide_json(decision: Decision, next_command: str | None, raised: Iterable[Proposal]) -> DecideOutput:
    return DecideOutput.of(decision_json(decision), next=next_command, raised=[proposal.id for proposal in raised])
