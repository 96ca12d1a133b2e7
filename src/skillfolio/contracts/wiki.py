"""What the wiki stage takes beside a run's artifacts, and what it gives."""

import datetime
from typing import Literal, NamedTuple

from skillfolio.contracts.base import Contract, Payload, Sha256
from skillfolio.contracts.decisions import Answer, Decision

STAGING = "_staging"


class Event(NamedTuple):
    change: Literal["alert", "added", "changed", "moved", "removed"]
    skill: str
    # What changed in it, the id that it had before it moved, or an alert's summary.
    detail: str = ""
    # What may be published of its diff.
    notes: tuple[str, ...] = ()


class LogEntry(Contract):
    """What one accepted run found changed in one root."""

    # The root's key, which is a path, and so not for a page.
    root: str
    label: str
    # In UTC. A root's first audit has none: it does not know when those skills came.
    date: datetime.date | None
    # By kind of change. `events` may hold fewer.
    counts: dict[str, int]
    events: tuple[Event, ...] = ()


class Reception(Contract):
    """What the records say of one proposal."""

    decision: str
    # None while the proposal is open in spite of that record.
    answer: Answer | None
    open_because: str


class WikiHistory(Contract):
    """All that the pages say beyond the run itself. Whatever depends on a clock is settled in here, and hashed."""

    # Both oldest first.
    log: tuple[LogEntry, ...] = ()
    decisions: tuple[Decision, ...] = ()
    # By a proposal's id.
    receptions: dict[str, Reception] = {}
    # The ids of proposals that are raised because the owner keeps a copy.
    sequels: tuple[str, ...] = ()
    # The ids of skills that are only counted, since they are not those of the repository that holds the wiki.
    hidden: tuple[str, ...] = ()


class WikiReport(Payload):
    kind = "wiki"
    producer = "wiki"
    made_from = ("manifest", "analysis", "verdicts")
    companions = ("wiki-changes",)

    # By posix path under the staging folder.
    pages: dict[str, Sha256]
    # Pages that a person added or edited, which were left as they are.
    left_alone: tuple[str, ...]


class WikiChanges(Payload):
    """What a sync did, or would do. It is kept apart so that the report is the same for a first sync and a second."""

    kind = "wiki-changes"
    producer = "wiki"

    added: tuple[str, ...]
    updated: tuple[str, ...]
    removed: tuple[str, ...]
    # The ids that the removed pages of skills showed.
    departed: tuple[str, ...]
    # Days that the change log had and this workbench does not know of.
    days_dropped: int

    @property
    def any(self) -> bool:
        return bool(self.added or self.updated or self.removed)
