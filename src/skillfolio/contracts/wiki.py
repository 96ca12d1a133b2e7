"""What the wiki stage takes beside a run's artifacts, and what it gives."""

import datetime
from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, NamedTuple

from skillfolio.contracts.base import Contract, Payload, Sha256
from skillfolio.contracts.decisions import Answer, Decision
from skillfolio.contracts.skill_ids import label_of, place_of

STAGING = "_staging"
# Within it.
RECORDS = ".history"


class Layout(StrEnum):
    FOLDERS = "folders"
    # One folder, and links without `.md`, as GitHub's Wiki tab needs.
    FLAT = "flat"


def time_of(run: str) -> str:
    """Return the part of a run's id that is its time in UTC."""
    return run.rpartition("-")[0]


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
    # By the id in an event: the skill's content afterwards.
    versions: dict[str, str] = {}
    # The run's time. The stored log has it in the run's id instead.
    at: str = ""

    def relabelled(self, label: str) -> "LogEntry":
        """Return it with the ids that its skills have under another label of the root."""

        def renamed(skill: str) -> str:
            return f"{label}:{place_of(skill)}" if label_of(skill) == self.label else skill

        events = tuple(
            Event(change, renamed(skill), renamed(detail) if change == "moved" else detail, notes)
            for change, skill, detail, notes in self.events
        )
        versions = {renamed(skill): version for skill, version in self.versions.items()}
        return self.model_copy(update={"label": label, "events": events, "versions": versions})


class SkillEvent(Contract):
    """One change in a wiki's history. Its text is sanitized."""

    at: str
    # The audit's day. For `found`, which only notes a version, the day of the last change if that is known.
    date: datetime.date | None = None
    # `resolved` ends the earlier alerts with its skill and detail, and gives them its notes.
    change: Literal["found", "alert", "resolved", "added", "changed", "moved", "removed"]
    skill: str
    # A hash of its content afterwards, the same in every checkout. Empty once it is removed.
    version: str = ""
    detail: str = ""
    notes: tuple[str, ...] = ()
    successor: str = ""

    @property
    def texts(self) -> tuple[str, ...]:
        return self.skill, self.detail, self.successor, *self.notes


class SyncRecord(Contract):
    """What one sync added to a wiki's history."""

    at: str
    # By the label of a root that is new to the wiki: how many skills its first audit found.
    starts: dict[str, int] = {}
    events: tuple[SkillEvent, ...] = ()


class Timeline:
    """The records of all clones as one history. A change that several of them saw counts once, on its first day."""

    def __init__(self, records: Iterable[SyncRecord]) -> None:
        newest_first = sorted(records, key=lambda record: record.at, reverse=True)
        self.starts = {label: size for record in newest_first for label, size in record.starts.items()}
        self.events: list[SkillEvent] = []
        # By skill. The old id of one that moved has a removal whose successor is the new id.
        self.last: dict[str, SkillEvent] = {}
        self._alerts: set[tuple[str, str, str]] = set()
        # By skill and summary: where in `events` the alerts are that have not been resolved.
        self.open_alerts: dict[tuple[str, str], list[int]] = {}
        events = (event for record in newest_first for event in record.events)
        for event in sorted(events, key=lambda event: (event.at, event.change == "resolved")):
            self._add(event)
        self.present = {skill for skill, event in self.last.items() if event.change != "removed"}

    def version(self, skill: str) -> str:
        return self.last[skill].version if skill in self.last else ""

    def _add(self, event: SkillEvent) -> None:
        if event.change == "alert":
            if (alert := (event.skill, event.detail, self.version(event.skill))) not in self._alerts:
                self._alerts.add(alert)
                if not event.notes:
                    self.open_alerts.setdefault((event.skill, event.detail), []).append(len(self.events))
                self.events.append(event)
            return
        if event.change == "resolved":
            for index in self.open_alerts.pop((event.skill, event.detail), ()):
                self.events[index] = self.events[index].model_copy(update={"notes": event.notes})
            # If it is raised again, it is news again.
            self._alerts = {alert for alert in self._alerts if alert[:2] != (event.skill, event.detail)}
            return
        last = self.last.get(event.skill)
        if last and last.version == event.version and (event.version or last.change == event.change == "removed"):
            return
        if last and event.change == "removed" and not event.successor:
            event = event.model_copy(update={"successor": last.successor})
        if event.change == "moved":
            removal = {"change": "removed", "skill": event.detail, "version": "", "successor": event.skill}
            self.last[event.detail] = event.model_copy(update=removal)
        self.last[event.skill] = event
        self.events.append(event)


class SkillSource(Contract):
    """A skill's SKILL.md in the repository that holds it."""

    path: str
    # Empty if the repository has no remote with a web address.
    url: str
    # By CODEOWNERS.
    owners: tuple[str, ...]


class Reception(Contract):
    """What the records say of one proposal."""

    decision: str
    # None while the proposal is open in spite of that record.
    answer: Answer | None
    open_because: str


class WikiHistory(Contract):
    """All that the pages say beyond the run itself. Whatever depends on a clock is settled in here, and hashed."""

    # All that the wiki is to hold, with that of this sync.
    records: tuple[SyncRecord, ...] = ()
    # Oldest first.
    decisions: tuple[Decision, ...] = ()
    # By a proposal's id.
    receptions: dict[str, Reception] = {}
    # The ids of proposals that are raised because the owner keeps a copy.
    sequels: tuple[str, ...] = ()
    # The ids of skills that are left out, since they are not those of the repository that holds the wiki.
    hidden: tuple[str, ...] = ()
    # Both by id.
    sources: dict[str, SkillSource] = {}
    successors: dict[str, str] = {}
    # The status of a later audit that was not accepted.
    later_status: str = ""
    # The ids of skills on which both the history and the files disagree with the run.
    behind: tuple[str, ...] = ()
    # The ids of skills that have come, gone or changed on disk since the run.
    outdated: tuple[str, ...] = ()
    # Whether the pages may say what the agents' settings on this machine do. Not so in a repository.
    is_personal: bool = False
    # None keeps the one that the wiki has.
    layout: Layout | None = None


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
    # Days that the change log had for roots that are no longer in the wiki.
    days_dropped: int
    # Pages with conflict markers that were left alone, since they may hold a person's edit.
    conflicted: tuple[str, ...] = ()

    @property
    def any(self) -> bool:
        return bool(self.added or self.updated or self.removed)
