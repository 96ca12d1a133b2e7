"""What a run adds to a wiki's history: how its skills differ from those that the history last saw."""

import datetime
import os
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from skillfolio.audit.checkout import Checkout
from skillfolio.contracts.inventory import Root, SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.contracts.wiki import LogEntry, SkillEvent, SyncRecord, Timeline, time_of
from skillfolio.decisions.members import describe
from skillfolio.output.sharing import sanitized
from skillfolio.skill.folders import ENTRY


class Recorder:
    """The workbench's log only supplies dates and details, so a fresh workbench finds the same changes."""

    def __init__(
        self,
        known: Timeline,
        run: str,
        roots: Sequence[Root],
        skills: Sequence[SkillRecord],
        log: Sequence[LogEntry],
        checkout: Checkout,
    ) -> None:
        self._known, self._roots, self._log, self._checkout = known, roots, log, checkout
        self._at, self._date = time_of(run), datetime.date.fromisoformat(run[:8])
        self._skills = {sanitized(skill.id): skill for skill in skills}
        self._versions = {name: describe(skill).content for name, skill in self._skills.items()}

    def record(self, pages: SyncRecord, successors: Mapping[str, str]) -> SyncRecord:
        """`pages` is what the wiki's pages say beyond its records."""
        starts = {label: size for label, size in self._starts(pages).items() if label not in self._known.starts}
        events = list(self._logged(self._changed(self._known), set(starts)))
        logged = {(event.skill, event.change, event.date) for event in events}
        events += (event for event in pages.events if (event.skill, event.change, event.date) not in logged)
        events = self._completed(sorted(events, key=lambda event: event.at), set(starts))
        events = [
            event.model_copy(update={"successor": sanitized(successors.get(event.skill, ""))}) for event in events
        ]
        return SyncRecord(at=self._at, starts=starts, events=tuple(events))

    def behind(self, history: Timeline, except_in: Container[str] = ()) -> list[str]:
        """Return the skills on which the history and the files disagree with this run, except under some labels."""
        unlike = (
            skill
            for skill in history.present | self._skills.keys()
            if history.version(skill) != self._versions.get(skill, "") and label_of(skill) not in except_in
        )
        return sorted(filter(self._checkout.differs, unlike))

    def _starts(self, pages: SyncRecord) -> dict[str, int]:
        sizes = dict(Counter(map(label_of, self._skills)))
        # A root that came later has its skills in the log, as added.
        sizes |= {sanitized(entry.label): 0 for entry in self._log}
        first = {sanitized(entry.label): entry.counts.get("added", 0) for entry in self._log if not entry.date}
        return sizes | first | pages.starts

    def _changed(self, history: Timeline) -> set[str]:
        """Return the skills that differ from a history, except where that is newer than this run."""
        folders = {sanitized(root.label): from_text(root.path) for root in self._roots}
        logged = {sanitized(event.skill) for entry in self._log for event in entry.events if event.change == "removed"}
        last = history.last

        def is_gone(skill: str) -> bool:
            # One that is on disk was excluded, or has come since this run.
            if (folder := folders.get(label_of(skill))) is None:
                return skill in logged
            return not os.path.lexists(os.path.join(folder, from_text(place_of(skill)), ENTRY))

        gone = {skill for skill in history.present - self._skills.keys() if is_gone(skill)}
        other = {skill for skill, version in self._versions.items() if history.version(skill) != version}
        return {skill for skill in gone | other if skill not in last or last[skill].at <= self._at}

    def _logged(self, changed: set[str], new_roots: set[str]) -> Iterator[SkillEvent]:
        """Yield the log's events that follow the version which the history knows, with the alerts of their audits."""
        by_skill: dict[str, list[SkillEvent]] = defaultdict(list)
        alerts: list[SkillEvent] = []
        for entry in self._log:
            for change, skill, detail, notes in entry.events:
                event = SkillEvent(
                    at=entry.at,
                    date=entry.date,
                    change=change,
                    skill=sanitized(skill),
                    version=entry.versions.get(skill, ""),
                    detail=sanitized(detail),
                    notes=tuple(map(sanitized, notes)),
                )
                (alerts if event.change == "alert" else by_skill[event.skill]).append(event)
        audits = set()
        for skill, events in by_skill.items():
            if last := self._known.last.get(skill):
                known = [at for at, event in enumerate(events) if event.version == last.version or event.at <= last.at]
                events = events[max(known, default=-1) + 1 :]
            if skill in changed or label_of(skill) in new_roots:
                audits |= {event.at for event in events}
                yield from events
        yield from (alert for alert in alerts if alert.at in audits or label_of(alert.skill) in new_roots)

    def _completed(self, events: list[SkillEvent], new_roots: set[str]) -> list[SkillEvent]:
        """Add an event for each changed skill whose present version the given ones do not reach."""
        told = Timeline([SyncRecord(at="", events=(*self._known.events, *events))])
        # After a pull, such a difference is a teammate's change, which this run would record as undone.
        stale = set(self.behind(told, except_in=new_roots))
        changed = self._changed(told) - stale
        gone = sorted(changed - self._skills.keys())
        origins = {told.version(skill): skill for skill in gone}
        for skill in sorted(changed & self._skills.keys()):
            version, last = self._versions[skill], told.last.get(skill)
            event = SkillEvent(at=self._at, date=self._date, change="changed", skill=skill, version=version)
            if label_of(skill) in new_roots:
                date = last.date if last and skill in told.present else _committed(self._skills[skill])
                event = event.model_copy(update={"change": "found", "date": date})
            elif skill in told.present and last and not last.version:
                # The log of an earlier release has no versions.
                event = event.model_copy(update={"change": "found", "date": last.date})
            elif skill not in told.present and (old := origins.pop(version, None)):
                gone.remove(old)
                event = event.model_copy(update={"change": "moved", "detail": old})
            elif skill not in told.present:
                event = event.model_copy(update={"change": "added"})
            events.append(event)
        return events + [SkillEvent(at=self._at, date=self._date, change="removed", skill=skill) for skill in gone]


def _committed(skill: SkillRecord) -> datetime.date | None:
    seconds = skill.history and skill.history.committed
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date() if seconds else None
