"""What changed since the baseline."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence

from skillfolio.contracts.inventory import Change, Delta, Move, SkillRecord, file_changes
from skillfolio.contracts.paths import is_within
from skillfolio.skill.installer_files import content_of, has_hash

Match = tuple[SkillRecord, SkillRecord]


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


def _change(was: SkillRecord, now: SkillRecord) -> Change:
    fields = sorted(key for key in was.fields.keys() | now.fields.keys() if was.fields.get(key) != now.fields.get(key))
    return Change(id=now.id, files=file_changes(content_of(was, now), now.files), fields=tuple(fields))


def lies_under(skill: SkillRecord, paths: Collection[str]) -> bool:
    """Whether one of the paths is the skill's SKILL.md, its folder, or a folder above it."""
    return any(is_within(os.path.join(place, skill.entry), path) for path in paths for place in skill.locations)


def compare(
    before: Sequence[SkillRecord], after: Sequence[SkillRecord], out_of_reach: Collection[str], *, has_baseline: bool
) -> Delta:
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
    changes = [_change(was, now) for was, now in stayed + moved if not has_hash(now, was.hash)]
    return Delta(
        has_baseline=has_baseline,
        added=tuple(sorted(skill.id for skill in new)),
        changed=tuple(sorted(changes, key=lambda change: change.id)),
        moved=tuple(Move(old=was.id, new=now.id) for was, now in sorted(moved, key=lambda match: match[1].id)),
        removed=tuple(sorted(skill.id for skill in old)),
        unchanged=tuple(sorted(now.id for was, now in stayed if has_hash(now, was.hash))),
        unread=tuple(sorted(unread)),
    )
