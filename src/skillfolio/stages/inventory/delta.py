"""What changed since the baseline, and which missing skills are problems and not removals."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from skillfolio.contracts.inventory import Change, Delta, Move, Problem, Root, SkillRecord, file_changes
from skillfolio.contracts.paths import from_text
from skillfolio.skill.discovery import is_present
from skillfolio.skill.installer_files import content_of, has_hash
from skillfolio.skill.matching import lies_under, match_skills
from skillfolio.text.display import counted, listed


def _change(was: SkillRecord, now: SkillRecord) -> Change:
    fields = sorted(key for key in was.fields.keys() | now.fields.keys() if was.fields.get(key) != now.fields.get(key))
    return Change(id=now.id, files=file_changes(content_of(was, now), now.files), fields=tuple(fields))


def compare(
    before: Sequence[SkillRecord], after: Sequence[SkillRecord], out_of_reach: Collection[str], *, has_baseline: bool
) -> Delta:
    stayed, moved, new, old, unread = match_skills(before, after, out_of_reach)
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


_REMEDY = "Restore it, or pass --accept-removals if that is what you meant."


def lost_roots(
    roots: Sequence[Root], earlier: dict[str, list[SkillRecord]], skills: Sequence[SkillRecord], blocked: set[str]
) -> list[Problem]:
    """`blocked` holds the paths that already leave the run incomplete."""
    occupied = {key for skill in skills for key in skill.roots}
    problems = []
    for root in roots:
        held = [skill for skill in earlier.get(root.key, []) if not lies_under(skill, blocked)]
        if held and root.key not in occupied and not root.retired:
            state = "empty" if is_present(root) else "missing"
            message = f"This root held {counted(len(held), 'skill')} and is now {state}. {_REMEDY}"
            problems.append(Problem(path=root.path, code=f"root-{state}", message=message, blocking=True))
    return problems


def with_lost_links(problems: Sequence[Problem], missing: Sequence[SkillRecord]) -> list[Problem]:
    """A dangling link blocks if it led to a skill that is now nowhere to be found."""
    return [
        problem.model_copy(update={"blocking": True, "message": f"The link to a skill is now broken. {_REMEDY}"})
        if problem.code == "dangling-link" and any(lies_under(skill, [problem.path]) for skill in missing)
        else problem
        for problem in problems
    ]


# Two folders mirror each other if they share this many names, and this part of all their names.
_FEWEST_SHARED = 2
_SHARED_PART = 2 / 3
# A name in more folders than this is passed over, which keeps the search linear.
_MOST_FOLDERS = 50


def mirror_gaps(skills: Sequence[SkillRecord], roots: Sequence[Root]) -> Iterator[Problem]:
    """Yield one problem for each skill that some agent does not get because its mirror folder lacks it."""
    if len({skill.agents for skill in skills}) < 2:
        return
    plugins = {root.key for root in roots if root.scope == "plugin"}
    folders: dict[str, dict[str, SkillRecord]] = defaultdict(dict)
    loaded_by: dict[str, set[str]] = defaultdict(set)
    for skill in skills:
        loaded_by[skill.name].update(skill.agents)
        # A plugin's folder is its author's, and mirrors nothing.
        for folder, name in map(os.path.split, skill.locations if plugins.isdisjoint(skill.roots) else ()):
            folders[folder][name] = skill
    gaps: dict[str, set[str]] = defaultdict(set)
    for folder, mirror in _mirrored(folders):
        agents = set.intersection(*(set(skill.agents) for skill in folders[mirror].values()))
        for name, skill in folders[folder].items():
            if agents - loaded_by[skill.name] and not os.path.lexists(from_text(os.path.join(mirror, name))):
                gaps[skill.path].add(mirror)
    for path, mirrors in gaps.items():
        message = (
            f"{os.path.basename(path)} is missing from {listed(sorted(mirrors))}, where the skills beside it are "
            "mirrored. Unless that is meant, copy or link it there."
        )
        yield Problem(path=path, code="missing-from-mirror", message=message)


def _mirrored(folders: dict[str, dict[str, SkillRecord]]) -> Iterator[tuple[str, str]]:
    """Yield each pair of mirrored folders, in both orders."""
    holders = defaultdict(list)
    for folder, skills in folders.items():
        for name in skills:
            holders[name].append(folder)
    groups = (group for group in holders.values() if len(group) <= _MOST_FOLDERS)
    shared = Counter((folder, other) for group in groups for folder in group for other in group if folder != other)
    for (folder, other), count in shared.items():
        if count >= max(_FEWEST_SHARED, _SHARED_PART * (len(folders[folder]) + len(folders[other]) - count)):
            yield folder, other
