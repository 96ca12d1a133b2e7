"""`restore --json`."""

from typing import Literal

from pydantic import Field

from skillfolio.audit.history.output import FileDiffJson
from skillfolio.output.models import JsonModel, Output
from skillfolio.restore.plan import RestorePlan


class LeftOutFileJson(JsonModel):
    path: str
    because: str


class RestoreOutput(Output):
    id: str | None = Field(description="For `migrate rollback`. Null unless it was applied.")
    status: Literal["planned", "applied", "conflicted", "unchanged"]
    skill: str
    path: str
    run: str = Field(description="The run whose version is put back.")
    files: list[FileDiffJson] = Field(description="From the disk to the result.")
    conflicts: list[str] = Field(description="While there is one, nothing is written.")
    left_out: list[LeftOutFileJson] = Field(description="Files that cannot be restored, and stay as they are.")
    notes: list[str]


def restore_json(plan: RestorePlan, applied: str | None) -> RestoreOutput:
    status = "applied" if applied else "conflicted" if plan.conflicts else "planned" if plan.files else "unchanged"
    left_out = [LeftOutFileJson(path=name, because=because) for name, because in plan.left_out.items()]
    return RestoreOutput.of(plan, id=applied, status=status, left_out=left_out)
