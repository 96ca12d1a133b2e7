"""The record of a run. Clocks, process ids and run ids live here, outside every hashed payload."""

from enum import StrEnum
from typing import Literal

from skillfolio.contracts.base import Contract, Sha256
from skillfolio.contracts.failures import Failure


class Mode(StrEnum):
    DAILY = "daily"
    WEEKLY = "weekly"
    MANUAL = "manual"


class FailOn(StrEnum):
    """What fails an audit."""

    # An open alert.
    RISK = "risk"
    # A proposal that asks for action, and has no decision record.
    NEW = "new"
    # Also one whose decision was reopened or has lapsed.
    OPEN = "open"


class State(StrEnum):
    """None of these implies the next, and each has one actor who may enter it."""

    WORKER_COMPLETED = "worker_completed"
    ARTIFACT_EXISTS = "artifact_exists"
    VERIFIED = "verified"
    ACCEPTED = "accepted"
    DECIDED = "decided"


ACTORS = {
    State.WORKER_COMPLETED: "worker",
    State.ARTIFACT_EXISTS: "store",
    State.VERIFIED: "verifier",
    State.ACCEPTED: "orchestrator",
    State.DECIDED: "owner",
}


class JournalEntry(Contract):
    at: str
    stage: str
    event: State | Literal["failed", "reused", "returned", "cited"]
    actor: str
    pid: int | None = None
    artifacts: dict[str, Sha256] = {}
    failure: Failure | None = None
    detail: str = ""


class StageRecord(Contract):
    name: str
    pid: int | None
    attempts: int
    # Of the payload of the stage's main artifact; None if the stage was blocked.
    sha256: Sha256 | None
    seconds: float = 0.0
    narrowed: bool = False


class Blockage(Contract):
    stage: str
    failure: Failure
    cause: str
    remedy: str


class Coverage(Contract):
    """How much of the portfolio a run compared."""

    pair_budget: int
    pairs_judged: int
    cut_by_budget: int
    # The skills that were compared with all others; None if that is every one.
    examined: int | None


class RunRecord(Contract):
    id: str
    version: str
    mode: Mode
    status: Literal["accepted", "incomplete", "blocked"]
    # As the owner set it; None leaves it to the mode.
    pair_budget: int | None
    stages: tuple[StageRecord, ...]
    # By kind.
    artifacts: dict[str, Sha256]
    coverage: Coverage | None = None
    blockage: Blockage | None = None

    @property
    def is_whole(self) -> bool:
        """Unless it was blocked, a run has been through these stages and has their artifacts."""
        stages = {stage.name for stage in self.stages}
        kinds = {"manifest", "delta", "candidates", "analysis", "verdicts"}
        ran = {"inventory", "similarity", "boundary", "verification"} <= stages and kinds <= self.artifacts.keys()
        return ran or self.status == "blocked"
