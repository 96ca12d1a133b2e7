"""The JSON of the `migrate` commands."""

from collections.abc import Iterable, Sequence

from pydantic import Field

from skillfolio.contracts.paths import to_text
from skillfolio.migration import backups
from skillfolio.migration.changes import Write
from skillfolio.migration.plan import Handover, LeftOut, LossKind, PlanKind, PlannedEdit, Trials
from skillfolio.migration.plan_store import PlanEntry, Status
from skillfolio.output.models import JsonModel, Output


class PlanSummaryJson(JsonModel):
    id: str
    status: Status
    kind: PlanKind
    decision: str = Field(description="Empty in a plan for all accepted decisions.")
    run: str
    title: str
    made: str = Field(description="When it was planned.")
    path: str = Field(description="The plan's file.")
    backup: str | None


class LossJson(JsonModel):
    kind: LossKind
    skill: str = Field(description="Empty for the eval command.")
    what: str
    detail: str
    blocking: bool = Field(description="Whether it is a regression.")
    lines: list[int] = Field(description="For a section: its lines in SKILL.md that the keeper lacks.")
    name: str = Field(description="What --accept-loss takes.")
    covered_by: list[str] = Field(description="Wider names that accept it too.")
    accepted: bool


class PlanReviewJson(JsonModel):
    """The check of the plan by a separate process."""

    plan_sha256: str
    pid: int
    faults: list[str]
    approved: bool


class PlanOutput(PlanSummaryJson, Output):
    """A plan that was made or shown, or that regressions kept from being applied."""

    decisions: list[str] = Field(description="Those that it carries out, in whole or in part.")
    left_out: list[LeftOut]
    moves: list[Handover]
    writes: list[Write]
    references: list[PlannedEdit] = Field(description="The references to a replaced skill that are rewritten.")
    losses: list[LossJson]
    regressions: list[str] = Field(description="The names of the losses that still block it.")
    trials: Trials
    review: PlanReviewJson
    drafts: list[str] = Field(description="Files in the workbench for the owner to edit.")
    by_hand: list[str] = Field(description="What only the owner can do.")
    notes: list[str]
    next: str | None = Field(description="The command that comes next.")


class PlanOutcomeOutput(PlanOutput):
    """A plan that was applied or rolled back."""

    changed: bool = Field(description="False if that had been done already.")


class BackupRollbackOutput(Output):
    """A rollback from the backup alone: of a change that has no plan, or whose plan cannot be read."""

    id: str
    status: backups.Status
    backup: str


class BackupOutput(BackupRollbackOutput):
    """A fit or a restore, which has no plan."""

    command: str
    made: str
    writes: list[Write]


class PlanListOutput(Output):
    plans: list[PlanSummaryJson]
    problems: list[str]


def _summary(stored: PlanEntry) -> PlanSummaryJson:
    return PlanSummaryJson.of(
        stored.filed.plan,
        id=stored.filed.id,
        status=stored.status,
        made=stored.filed.made,
        path=to_text(stored.path),
        backup=stored.backup and to_text(stored.backup.folder),
    )


def plan_json(stored: PlanEntry, next_command: str | None) -> PlanOutput:
    filed, plan = stored.filed, stored.filed.plan
    accepted = set(filed.accepted)
    return PlanOutput.of(
        plan,
        **dict(_summary(stored)),
        decisions=plan.decisions if plan.is_batch else [plan.decision],
        writes=plan.change.writes,
        references=plan.edits,
        losses=[LossJson.of(loss, accepted=loss.name in accepted) for loss in plan.losses],
        regressions=[loss.name for loss in filed.regressions],
        review=PlanReviewJson.of(filed.review, approved=filed.review.approved and filed.is_as_reviewed),
        next=next_command,
    )


def outcome_json(stored: PlanEntry, status: Status, *, changed: bool) -> PlanOutcomeOutput:
    return PlanOutcomeOutput.of(plan_json(stored, None), status=status, changed=changed)


def backup_rollback_json(backup: backups.Backup) -> BackupRollbackOutput:
    return BackupRollbackOutput(id=backup.record.subject, status=backup.record.status, backup=to_text(backup.folder))


def backup_json(backup: backups.Backup) -> BackupOutput:
    record = backup.record
    return BackupOutput.of(record, id=record.subject, backup=to_text(backup.folder), writes=record.change.writes)


def plan_list_json(plans: Iterable[PlanEntry], problems: Sequence[str]) -> PlanListOutput:
    return PlanListOutput(plans=[_summary(stored) for stored in plans], problems=problems)
