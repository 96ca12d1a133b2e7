"""Skills that one of two mirrored folders lacks."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from skillfolio.contracts.inventory import Problem, SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.text.display import listed

# Two folders mirror each other if they share so many names, and this part of all their names.
_FEWEST_SHARED = 2
_SHARED_PART = 2 / 3
# A name in more folders than this is passed over, which keeps the search linear.
_MOST_FOLDERS = 50


def mirror_gaps(skills: Sequence[SkillRecord]) -> Iterator[Problem]:
    """Yield one problem for each skill that some agent does not get because its mirror folder lacks it."""
    if len({skill.agents for skill in skills}) < 2:
        return
    folders: dict[str, dict[str, SkillRecord]] = defaultdict(dict)
    loaded_by: dict[str, set[str]] = defaultdict(set)
    for skill in skills:
        loaded_by[skill.name].update(skill.agents)
        for folder, name in map(os.path.split, skill.locations):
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
