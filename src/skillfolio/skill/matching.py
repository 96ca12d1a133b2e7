"""Which skill of an earlier inventory is which skill of a later one."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import NamedTuple

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import is_within

Match = tuple[SkillRecord, SkillRecord]


class Matching(NamedTuple):
    stayed: list[Match]
    moved: list[Match]
    added: list[SkillRecord]
    removed: list[SkillRecord]
    # The ids of skills that were known, and are unreadable or excluded now.
    unread: set[str]


def _take_matches(
    old: list[SkillRecord], new: list[SkillRecord], key: Callable[[SkillRecord], Hashable], *, only_unique: bool = False
) -> list[Match]:
    """Pair the skills that agree on a key, and take them out of both lists."""
    sides: dict[Hashable, tuple[list[SkillRecord], list[SkillRecord]]] = defaultdict(lambda: ([], []))
    for side, skills in enumerate((old, new)):
        for skill in skills:
            sides[key(skill)][side].append(skill)
    matches = [
        match
        for before, after in sides.values()
        if not only_unique or len(before) == len(after) == 1
        for match in zip(before, after, strict=False)
    ]
    taken_old, taken_new = {id(was) for was, _ in matches}, {id(now) for _, now in matches}
    old[:] = [skill for skill in old if id(skill) not in taken_old]
    new[:] = [skill for skill in new if id(skill) not in taken_new]
    return matches


def lies_under(skill: SkillRecord, paths: Collection[str]) -> bool:
    """Whether one of the paths is the skill's SKILL.md, its folder, or a folder above it."""
    return any(is_within(os.path.join(place, skill.entry), path) for path in paths for place in skill.locations)


def match_skills(
    before: Sequence[SkillRecord], after: Sequence[SkillRecord], out_of_reach: Collection[str]
) -> Matching:
    old, new = list(before), list(after)
    # A label depends on which roots are audited together, so the physical folder is tried first.
    stayed = _take_matches(old, new, lambda skill: skill.path) + _take_matches(old, new, lambda skill: skill.id)
    unread = {skill.id for skill in old if lies_under(skill, out_of_reach)}
    old = [skill for skill in old if skill.id not in unread]
    unread |= {now.id for _, now in stayed if now.state == "partial"}
    stayed = [(was, now) for was, now in stayed if now.state != "partial"]
    moved = _take_matches(old, new, lambda skill: (skill.hash, skill.folder))
    moved += _take_matches(old, new, lambda skill: skill.hash)
    # Moved and edited at once: one skill left and one arrived with the same name and description.
    moved += _take_matches(old, new, lambda skill: (skill.name, skill.description), only_unique=True)
    return Matching(stayed, moved, new, old, unread)
