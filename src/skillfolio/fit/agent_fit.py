"""The proposal for one agent: each skill's listing with its reason, and the settings file that brings it about."""

import copy
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.fit.choosing import Candidate, choose
from skillfolio.fit.priority import Evidence, Priority, Rank, priorities
from skillfolio.fit.records import Choice, FileFit
from skillfolio.fit.settings_file import SettingsEntry, SettingsFile
from skillfolio.fit.switches import Switchable, Switchboard
from skillfolio.providers.config import AgentSettings, ConfigFiles, Machine
from skillfolio.providers.disk import Disk
from skillfolio.providers.list_costs import stranded_copies
from skillfolio.providers.list_entries import Listing
from skillfolio.providers.loaded import AgentView, view_of
from skillfolio.providers.skill_state import SkillState

# Sizes are estimates, so this share of an agent's own limit is left free.
_MARGIN = 0.02


class SkillFit(NamedTuple):
    name: str
    path: str
    listing: Listing
    before: Listing
    because: str
    rank: Rank | None = None


@dataclass(frozen=True)
class AgentFit:
    now: AgentView
    then: AgentView
    # The agent's own limit, or a smaller budget.
    limit: int | None
    skills: list[SkillFit]
    # The settings before and after, and what to store. None if they cannot be edited, which `note` explains.
    files: tuple[SettingsFile, SettingsFile] | None = None
    record: FileFit | None = None
    note: str = ""

    @property
    def fits(self) -> bool:
        return self.limit is None or self.then.budget.size <= self.limit

    @property
    def changes(self) -> bool:
        return self.files is not None and self.files[0] != self.files[1]


def listing_of(skill: SkillState) -> Listing:
    return "off" if not skill.listed else "name-only" if skill.name_only else "full"


def _members(view: AgentView) -> list[SkillState]:
    return [skill for skill in view.skills if skill.state in {"live", "disabled"}]


def _limit(view: AgentView, budget: int | None) -> int | None:
    return min((size for size in (view.budget.limit, budget) if size is not None), default=None)


def unchanged(now: AgentView, budget: int | None, note: str) -> AgentFit:
    skills = [
        SkillFit(skill.name, to_text(skill.path), listing_of(skill), listing_of(skill), skill.reason or note)
        for skill in _members(now)
    ]
    return AgentFit(now, now, _limit(now, budget), skills, note=note)


class Fitter:
    def __init__(
        self, now: AgentView, file: SettingsFile, earlier: Mapping[str, FileFit], machine: Machine, disk: Disk
    ) -> None:
        self._now, self._file, self._machine, self._disk = now, file, machine, disk
        self._real = to_text(os.path.realpath(file.path))
        self._earlier = earlier.get(self._real)
        # Sets that keep their order.
        self._written = dict.fromkeys(self._earlier.entries if self._earlier else ())
        self._own = dict.fromkeys(file.among(self._written))
        self._without = without = file.edited(remove=self._own)
        # The list as the owner's own switches leave it.
        self.base = self._view(without) if self._own else now
        settings = AgentSettings(now.agent, machine, ConfigFiles({file.path: without.table}))
        self._board = Switchboard(settings, file.path)

    def _view(self, file: SettingsFile) -> AgentView:
        disk = copy.copy(self._disk)
        disk.files = ConfigFiles({file.path: file.table})
        return view_of(self._now.agent, self._machine, disk)

    def reset(self) -> AgentFit:
        """Remove every entry that a fit wrote, whether or not the list then fits."""
        record = FileFit(agent=self._now.agent.name, path=self._real, entries=(), kept=(), choices=())
        skills = self._explained(self.base, [], {})
        return AgentFit(self._now, self.base, None, skills, (self._file, self._without), record)

    def fit(self, evidence: Evidence, budget: int | None, *, only_wanted: bool) -> AgentFit:
        base = self.base.budget
        if earlier := self._earlier:
            seen = frozenset(choice.path for choice in earlier.choices)
            heirs = (heir.path for gone, heir in evidence.successors.items() if gone.path in earlier.kept)
            stranded = stranded_copies(self._now, evidence.copies_off.get(self._now.agent.name, ()))
            kept = frozenset((*earlier.kept, *heirs))
            evidence = replace(evidence, kept_before=kept, seen_before=seen, stranded=stranded)
        switchables = self._board.switchables(list(base.entries))
        found = priorities([entry.skill for entry in base.entries if entry.skill], evidence)
        candidates = [self._candidate(switchable, found) for switchable in switchables]
        limits = [size for size in (base.limit and int(base.limit * (1 - _MARGIN)), budget) if size is not None]
        fixed = base.size - sum(switchable.size("full") for switchable in switchables)
        # A list that the agent takes whole needs no margin.
        is_whole = (limit := _limit(self.base, budget)) is None or base.size <= limit
        listings = choose(candidates, None if is_whole else min(limits) - fixed, only_wanted=only_wanted)

        chosen = [
            candidate.switchable.entries[listing]
            for candidate, listing in zip(candidates, listings, strict=True)
            if listing != "full"
        ]
        # Entries for skills out of sight, such as another project's, stay.
        unchosen = {entry for switchable in switchables for entry in switchable.entries.values()} - set(chosen)
        dropped = [entry for entry in self._own if entry in unchosen]
        replaced = {*dropped, *chosen}
        file = self._file.edited(dropped, [entry for entry in chosen if entry not in self._own])
        then = self._now if file == self._file else self._view(file)
        skills = self._explained(then, candidates, found)
        record = FileFit(
            agent=then.agent.name,
            path=self._real,
            entries=(*(entry for entry in self._written if entry not in replaced), *chosen),
            kept=tuple(to_text(real) for real, priority in found.items() if Rank.PINNED < priority.rank <= Rank.KEPT),
            choices=tuple(
                Choice(name=skill.name, path=skill.path, listing=skill.listing, because=skill.because)
                for skill in skills
            ),
        )
        return AgentFit(self._now, then, limit, skills, (self._file, file), record)

    def _candidate(self, switchable: Switchable, found: Mapping[str, Priority]) -> Candidate:
        entries: dict[Listing, SettingsEntry] = switchable.entries
        now: Listing = next((listing for listing, entry in entries.items() if entry in self._own), "full")
        priority = min((found[skill.real] for skill in switchable.skills), key=lambda own: (own.rank, -own.weight))
        if now == "full" and any(entry in self._written for entry in entries.values()):
            priority = Priority(Rank.PINNED, "You switched it back on after an earlier fit.")
        return Candidate(switchable, priority, now)

    def _explained(self, then: AgentView, candidates: list[Candidate], found: Mapping[str, Priority]) -> list[SkillFit]:
        shared = {skill.real: candidate for candidate in candidates for skill in candidate.switchable.skills}
        before, after = ({skill.real: listing_of(skill) for skill in view.skills} for view in (self._now, then))
        skills = []
        for skill in _members(self.base):
            usual = "It shares a listed skill's name." if candidates else "No switch applies to it."
            rank, because = None, self._board.fixed.get(skill.real) or skill.reason or usual
            if candidate := shared.get(skill.real):
                rank, because, _ = candidate.priority
                if len(candidate.switchable.members) > 1 and found[skill.real] != candidate.priority:
                    because = f"It shares its switch with another skill. Of that one: {because}"
            listings = after.get(skill.real, "off"), before.get(skill.real, "off")
            skills.append(SkillFit(skill.name, to_text(skill.path), *listings, because, rank))
        return skills
