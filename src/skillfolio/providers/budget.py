"""An agent's skill list against its limit, and what the agent cuts to make it fit. Sizes are estimates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.providers.description import ListRule
from skillfolio.providers.list_entries import Entry


class SkillCost(NamedTuple):
    name: str
    path: Path
    size: int


class PluginCost(NamedTuple):
    name: str
    skills: int
    size: int


class Cuts(NamedTuple):
    # The entries that lose all or part of their description, and those that are left out.
    shortened: Sequence[Entry] = ()
    dropped: Sequence[Entry] = ()


@dataclass(frozen=True)
class Budget:
    """Sizes are in characters, before the agent cuts anything."""

    rule: ListRule
    entries: Sequence[Entry]
    limit: int | None
    basis: str
    # What the list takes apart from its entries.
    overhead: int = 0

    @cached_property
    def size(self) -> int:
        return self.overhead + sum(entry.size for entry in self.entries)

    @property
    def built_in(self) -> int:
        """The part of `size` that the agent's own skills take."""
        return sum(entry.size for entry in self.entries if entry.is_built_in)

    @property
    def tokens(self) -> int:
        return sum(entry.tokens for entry in self.entries)

    @property
    def over(self) -> bool | None:
        """None where no budget is known."""
        return None if self.limit is None else self.size > self.limit

    @property
    def has_descriptions(self) -> bool:
        """False where there are skills, and switches keep the description of every one off the list."""
        skills = [entry.skill for entry in self.entries if entry.skill]
        return not skills or not all(skill.name_only for skill in skills)

    @cached_property
    def skills(self) -> list[SkillCost]:
        """Costliest first."""
        costs = (SkillCost(entry.name, entry.skill.path, entry.size) for entry in self.entries if entry.skill)
        return sorted(costs, key=lambda cost: -cost.size)

    @cached_property
    def plugins(self) -> list[PluginCost]:
        """Costliest first."""
        sizes, counts = Counter[str](), Counter[str]()
        for entry in self.entries:
            if entry.skill and (plugin := entry.skill.place.plugin):
                sizes[plugin.label] += entry.size
                counts[plugin.label] += 1
        return [PluginCost(to_text(label), counts[label], size) for label, size in sizes.most_common()]

    def cuts(self, uses: Mapping[str, float] | None = None) -> Cuts:
        """Return what the agent cuts. `uses` is by name; with none, an agent that cuts the least used goes in order."""
        if self.limit is None or self.size <= self.limit:
            return Cuts()
        match self.rule.overflow:
            case "least-used":
                return Cuts(_least_used(self.entries, self.limit, uses or {}))
            case "evenly":
                return _evenly(self.entries, self.limit - self.overhead)
            case "last":
                totals = accumulate(entry.size for entry in self.entries)
                return Cuts([entry for entry, total in zip(self.entries, totals, strict=True) if total > self.limit])
        return Cuts([entry for entry in self.entries if entry.size > entry.name_size])


def _least_used(entries: Sequence[Entry], limit: int, uses: Mapping[str, float]) -> list[Entry]:
    """Each description that still fits is given room, the most used first."""
    room = limit - sum(entry.size if entry.is_kept else entry.name_size for entry in entries)
    shortened = []
    for entry in sorted(entries, key=lambda entry: -uses.get(entry.name, 0)):
        needed = 0 if entry.is_kept else entry.size - entry.name_size
        if needed > max(room, 0):
            shortened.append(entry)
        else:
            room -= needed
    return shortened


def _evenly(entries: Sequence[Entry], limit: int) -> Cuts:
    room, kept, dropped = limit, [], []
    for entry in entries:
        if entry.name_size <= room:
            room -= entry.name_size
            kept.append(entry)
        else:
            dropped.append(entry)
    # The shortest descriptions take less than an even share, which leaves more for the rest.
    described = sorted(kept, key=lambda entry: entry.name_size - entry.size)
    while described and (needed := described[-1].size - described[-1].name_size) * len(described) <= room:
        room -= needed
        described.pop()
    return Cuts(described, dropped)
