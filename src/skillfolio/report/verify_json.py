"""`verify --json`."""

from pydantic import Field

from skillfolio.contracts.verdicts import MEANING
from skillfolio.orchestrator.recheck import Recheck
from skillfolio.report.json_output import JsonModel, Output


class FaultJson(JsonModel):
    code: str
    about: list[str]
    reason: str


class VerifyOutput(Output):
    run: str
    valid: bool
    claims: int = Field(description="How many claims were checked.")
    faults: list[FaultJson]
    note: str = MEANING


def verify_json(result: Recheck) -> VerifyOutput:
    return VerifyOutput.of(result, valid=not result.faults)
