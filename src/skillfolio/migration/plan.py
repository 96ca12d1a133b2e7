"""A plan as the workbench keeps it. It holds hashes and redacted quotes, never a file's text."""

import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from skillfolio.contracts.base import Contract, Sha256
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.paths import from_text
from skillfolio.migration.changes import ChangeSet


class PlanKind(StrEnum):
    RETIRE = "retire"
    UPDATE = "update"
    ABSORB = "absorb"
    LINK = "link"
    DEPRECATE = "deprecate"
    SYNC = "sync"
    DRAFT = "draft"

    @property
    def removes(self) -> bool:
        """Whether the skill that is replaced leaves its folder."""
        return self not in {PlanKind.DEPRECATE, PlanKind.SYNC}

    @property
    def edits_keeper(self) -> bool:
        return self in {PlanKind.UPDATE, PlanKind.ABSORB, PlanKind.DRAFT}


class PlanMember(Contract):
    id: str
    name: str
    path: str
    entry: str

    @property
    def folder(self) -> Path:
        return Path(from_text(self.path))


class Handover(Contract):
    skill: PlanMember
    keeper: PlanMember


class PlannedEdit(Contract):
    """A line of another skill, or the target of a link, that is pointed at the keeper."""

    path: str
    # None for a link.
    line: int | None
    before: str
    after: str


LossKind = Literal["section", "file", "field", "trigger", "request", "reference", "agent", "check", "eval", "addition"]
# What the owner gives up by choosing a keeper. The other kinds are things that break.
GIVEN_UP: tuple[LossKind, ...] = ("section", "file", "field", "trigger", "request")


class Loss(Contract):
    kind: LossKind
    # The id of the skill whose loss it is; empty for the eval command.
    skill: str
    what: str
    detail: str
    # Whether it is a regression.
    blocking: bool
    # For a section: its lines in SKILL.md that the keeper lacks.
    lines: tuple[int, ...] = ()
    # Its own name for `--accept-loss`, and the ever wider names that cover it.
    name: str = ""
    covered_by: tuple[str, ...] = ()


class Trials(Contract):
    """How much old and new were compared on."""

    requests: int = 0
    # Those that reached a skill of the decision before.
    reached: int = 0
    skills_checked: int = 0
    evals: Literal["not-run", "passed", "failed"] = "not-run"


# In the reason for leaving something out, what comes before the flags that override it.
TO_GO_ON = " To go on anyway, add "


class LeftOut(Contract):
    """A decision, or one skill of it, that a plan for all accepted decisions does not carry out."""

    decision: str
    because: str


def _unless_empty() -> Any:
    """Declare a field that is not stored while it is empty, so that a plan without it keeps its hash."""
    return Field(default=(), exclude_if=lambda value: not value)


class Plan(Contract):
    decision: str
    run: str
    kind: PlanKind
    date: datetime.date
    title: str
    # Whether the decision is about two packs.
    of_packs: bool = False
    moves: tuple[Handover, ...]
    # The skills whose text is replaced, by a draft or by a newer copy.
    redrafted: tuple[PlanMember, ...] = ()
    change: ChangeSet
    edits: tuple[PlannedEdit, ...] = ()
    losses: tuple[Loss, ...] = ()
    trials: Trials = Trials()
    # By folder: the skill's hash afterwards, or None if it is gone.
    outcome: dict[str, Sha256 | None] = {}
    # The files in the workbench that the owner edits.
    drafts: tuple[str, ...] = ()
    # What only the owner can do, such as turning a plugin's skill off.
    by_hand: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # A plan for all accepted decisions has no `decision`. It is the sum of its steps, each a plan of one kind.
    decisions: tuple[str, ...] = _unless_empty()
    steps: tuple["Plan", ...] = _unless_empty()
    left_out: tuple[LeftOut, ...] = _unless_empty()

    @property
    def is_batch(self) -> bool:
        return not self.decision

    @property
    def sha256(self) -> str:
        return digest(self.model_dump(mode="json"))

    @property
    def id(self) -> str:
        return f"m-{self.sha256[:10]}"


class PlanReview(Contract):
    plan_sha256: Sha256
    pid: int
    faults: tuple[str, ...]

    @property
    def approved(self) -> bool:
        return not self.faults


class StoredPlan(Contract):
    format_version: Literal[1] = 1
    id: str
    made: str
    plan: Plan
    review: PlanReview
    # The names of the regressions that the owner accepted.
    accepted: tuple[str, ...] = ()

    @property
    def is_as_reviewed(self) -> bool:
        return self.plan.sha256 == self.review.plan_sha256 and self.plan.id == self.id

    @property
    def regressions(self) -> list[Loss]:
        """Those that still block it."""
        accepted = set(self.accepted)
        return [loss for loss in self.plan.losses if loss.blocking and loss.name not in accepted]
