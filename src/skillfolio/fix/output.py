"""`fix --json`."""

from typing import Literal

from pydantic import Field

from skillfolio.checks.fixable import Tier
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.fix.plan import Item
from skillfolio.fix.survey import RepairSurvey
from skillfolio.fix.view import diff_of, summary_of
from skillfolio.migration.backups import Backup, Status
from skillfolio.output.models import JsonModel, Output


class RepairJson(JsonModel):
    id: str = Field(description="What --accept takes.")
    repair: str
    tier: Tier
    status: Literal["planned", "applied", "left"]
    codes: list[str] = Field(description="The rules whose findings it repairs.")
    skill: str
    path: str
    line: int | None
    summary: str
    diff: str


class RefusalJson(JsonModel):
    path: str
    message: str


class UnfixableJson(JsonModel):
    """How many findings have no automatic repair."""

    errors: int
    warnings: int
    drifts: int


class FixOutput(Output):
    status: Literal["preview", "applied", "unchanged"]
    id: str | None = Field(description="The backup's id, which --undo takes.")
    backup: str | None
    undo: str | None = Field(description="The command that undoes the repairs.")
    skills: int
    repairs: list[RepairJson]
    changed: list[str]
    refused: list[RefusalJson] = Field(description="What would be repaired if it lay where skillfolio may write.")
    suppressed: int
    unfixable: UnfixableJson
    problems: list[Problem]


class UndoOutput(Output):
    """`fix --undo`."""

    status: Status
    id: str
    backup: str
    restored: list[str]


def fix_json(survey: RepairSurvey, *, applying: bool, backup: Backup | None, undo: str | None) -> FixOutput:
    plan = survey.plan
    return FixOutput(
        status="preview" if not applying else "applied" if backup else "unchanged",
        id=backup and backup.record.id,
        backup=backup and to_text(backup.folder),
        undo=undo,
        skills=len(survey.subjects.skills),
        repairs=[
            *(_repair(item, "applied" if applying else "planned") for item in plan.taken),
            *(_repair(item, "left") for item in plan.left),
        ],
        changed=[write.path for write in backup.record.change.writes] if backup else [],
        refused=[RefusalJson(path=to_text(path), message=str(refusal)) for path, refusal in plan.refused.items()],
        suppressed=plan.suppressed,
        unfixable=survey.remainder,
        problems=survey.subjects.problems,
    )


def _repair(item: Item, status: str) -> RepairJson:
    return RepairJson.of(
        item,
        status=status,
        skill=to_text(item.skill),
        path=to_text(item.path),
        line=min(item.lines, default=None),
        summary=summary_of(item),
        diff="".join(f"{line}\n" for line in diff_of(item)),
    )


def undo_json(backup: Backup) -> UndoOutput:
    restored = [write.path for write in backup.record.change.writes]
    return UndoOutput.of(backup.record, backup=to_text(backup.folder), restored=restored)
