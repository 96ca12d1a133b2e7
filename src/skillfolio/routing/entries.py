"""The list that an agent chooses from: a name and a description for each skill."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from skillfolio.contracts.inventory import SkillRecord


class ListEntry(NamedTuple):
    skill: SkillRecord
    # Skills that read the same, in the lists of other agents. They never compete with it.
    mirrors: tuple[SkillRecord, ...] = ()

    @property
    def copies(self) -> tuple[SkillRecord, ...]:
        return (self.skill, *self.mirrors)


class LeftOut(NamedTuple):
    skill: SkillRecord
    reason: str


def entries_of(skills: Iterable[SkillRecord]) -> tuple[ListEntry, ...]:
    """In the order of their ids, which settles a tie."""
    alike: dict[tuple[str, str], list[ListEntry]] = defaultdict(list)
    for skill in sorted(skills, key=lambda skill: skill.id):
        known = alike[skill.name, skill.description]
        for at, entry in enumerate(known):
            if not any(map(skill.is_loaded_with, entry.copies)):
                known[at] = ListEntry(entry.skill, (*entry.mirrors, skill))
                break
        else:
            known.append(ListEntry(skill))
    return tuple(sorted((entry for known in alike.values() for entry in known), key=lambda entry: entry.skill.id))
