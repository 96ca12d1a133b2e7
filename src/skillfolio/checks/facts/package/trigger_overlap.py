"""The skills that an agent lists beside a given one, and which of them ask for the same requests."""

import math
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from skillfolio.checks.facts.package.frontmatter import is_manual
from skillfolio.contracts.paths import is_within
from skillfolio.secrets.redaction import redact
from skillfolio.skill.folders import CLUTTER, ENTRY, entry_among
from skillfolio.skill.model import Skill
from skillfolio.skill.walk import Folder, walk
from skillfolio.text.display import without_home
from skillfolio.text.purpose import FRAME, split_purpose, stated_terms, subject_of
from skillfolio.text.words import terms, weight

# Agents that search below their skills folder find skills this far down.
_CATEGORY_LEVELS = 2
# No agent shows more of a description.
_LONGEST = 2000
# A folder with more than ten subfolders for each skill is a place where a skill happens to lie.
_FOLDERS_A_SKILL = 10
_SHOWN = ("name", "description", "when_to_use", "disable-model-invocation")


class Listed(NamedTuple):
    folder: str
    name: str
    # Empty where only the user can call the skill. Not redacted.
    description: str


def listed_from(skill: Skill) -> Listed:
    # Masked while it has its lines, and before any word is cut out of it.
    name, description, when, switch = (
        " ".join(without_home(redact(value[:_LONGEST])).split()) if value else "" for value in map(skill.value, _SHOWN)
    )
    shown = "" if is_manual(switch) else f"{description} {when}".strip()
    return Listed(skill.folder, name or os.path.basename(skill.folder), shown)


def root_of(folder: str) -> str:
    """A folder named `skills` just above it, categories and all; else its parent."""
    above = parent = os.path.dirname(folder)
    for _ in range(_CATEGORY_LEVELS + 1):
        if os.path.basename(above) == "skills":
            return above
        above = os.path.dirname(above)
    return parent


def members(root: str, known: dict[str, Listed], excluded: Callable[[str], bool]) -> list[Listed]:
    """In order of folder; `known` are not read again. Empty where the folder is plainly no root of skills."""
    places = (os.path.expanduser("~"), tempfile.gettempdir(), os.path.abspath(os.sep))
    if root in map(os.path.realpath, places):
        return []
    is_named = os.path.basename(root) == "skills"
    seen = list(_folders_under(root, _CATEGORY_LEVELS if is_named else 0, known, excluded))
    found = sorted(skill for skill in seen if skill)
    return found if is_named or len(found) * _FOLDERS_A_SKILL >= len(seen) else []


def _folders_under(
    root: str, levels: int, known: dict[str, Listed], excluded: Callable[[str], bool]
) -> Iterator[Listed | None]:
    """Yield None for a folder that is no skill. A link is an alias of a skill here, or leads out of the root."""
    for folder in walk(Folder(root)):
        subfolders, folder.subfolders = folder.subfolders, {}
        for name, path in subfolders.items():
            if name not in CLUTTER and not excluded(path):
                yield (listed := known.get(path) or _read(path, root))
                if not listed and name != "skills" and folder.prefix.count("/") < levels:
                    folder.subfolders[name] = path


def _read(folder: str, root: str) -> Listed | None:
    # Listing each neighbour would cost as much as reading it.
    is_usual = os.path.lexists(f"{folder}{os.sep}{ENTRY}")
    entry = ENTRY if is_usual else entry_among([child.name for child in Folder(folder).children]) or ENTRY
    if os.path.islink(path := f"{folder}{os.sep}{entry}") and not is_within(os.path.realpath(path), root):
        return None
    skill = Skill.of_entry(folder, entry)
    return None if skill.unread else listed_from(skill)


# A term that more descriptions share finds no candidate, which keeps the search linear.
_CROWD = 40
_CANDIDATES = 6
_ENOUGH_TERMS = 5
# How many of a term's holders it takes to halve its weight: a pack's boilerplate says little.
_HALVING = 20


class Rival(NamedTuple):
    other: Listed
    # The cosine of the two descriptions' weighted terms.
    likeness: float


class TriggerOverlap:
    def __init__(self, members: Sequence[Listed]) -> None:
        # Skills with the same terms are compared once.
        self._alike: defaultdict[frozenset[str], list[Listed]] = defaultdict(list)
        for member in members:
            if stems := _stems(member):
                self._alike[stems].append(member)
        self._kinds = list(self._alike)
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for index, stems in enumerate(self._kinds):
            for stem in stems:
                self._holders[stem].append(index)
        self._squares = {
            stem: (weight(stem) * _HALVING / (_HALVING + len(holders))) ** 2 for stem, holders in self._holders.items()
        }
        self._masses: dict[frozenset[str], float] = {}

    def _mass(self, stems: frozenset[str]) -> float:
        # An exact sum does not depend on the order of a set.
        return math.fsum(map(self._squares.__getitem__, stems))

    def _whole_mass(self, stems: frozenset[str]) -> float:
        if stems not in self._masses:
            self._masses[stems] = self._mass(stems) or 1
        return self._masses[stems]

    def nearest(self, skill: Listed) -> list[Rival]:
        """The most alike first."""
        stems = _stems(skill)
        if stems not in self._alike:
            return []
        holders = (self._holders[stem] for stem in sorted(stems))
        shared = Counter(chain.from_iterable(some for some in holders if len(some) <= _CROWD))
        rivals = []
        for kind in {stems, *(self._kinds[index] for index, _ in shared.most_common(_CANDIDATES + 1))}:
            likeness = self._mass(stems & kind) / math.sqrt(self._whole_mass(stems) * self._whole_mass(kind))
            rivals += [
                Rival(other, likeness) for other in self._alike[kind][:_CANDIDATES] if other.folder != skill.folder
            ]
        return sorted(rivals, key=lambda rival: (-rival.likeness, rival.other.folder))


def _stems(skill: Listed) -> frozenset[str]:
    return stated_terms(skill.description) - FRAME


def are_told_apart(first: Listed, other: Listed) -> bool:
    """Whether a description sends requests to the other skill, or each is about a subject that the other is not."""
    if _defers(first, other) or _defers(other, first):
        return True
    own = _has_own_subject(first, other), _has_own_subject(other, first)
    # In `blob-storage-rust` beside `blob-storage-ts`, one description may spell its subject otherwise.
    stem = first.name.rpartition("-")[0]
    return all(own) or (any(own) and "-" in stem and stem == other.name.rpartition("-")[0])


def claim_the_same(first: Listed, other: Listed) -> bool:
    """Neither is narrower by name. A few shared words show little, unless they are all that either has."""
    ours, theirs = _stems(first), _stems(other)
    is_narrower = _has_own_subject(first, other) or _has_own_subject(other, first)
    return not is_narrower and (len(ours & theirs) >= _ENOUGH_TERMS or ours == theirs)


def _has_own_subject(first: Listed, other: Listed) -> bool:
    return bool(subject_of(first.name) & (stated_terms(first.description) - stated_terms(other.description)))


def _defers(first: Listed, other: Listed) -> bool:
    name = os.path.basename(other.folder).lower()
    if "-" in name and name not in first.name.lower() and name in first.description.lower():
        return True
    excluded = " ".join(split_purpose(first.description).exclusions)
    only_theirs = stated_terms(other.description) - stated_terms(first.description) - FRAME
    return (
        name in re.findall(r"[\w-]+", excluded.lower())
        or sum(map(weight, sorted(only_theirs.intersection(terms(excluded))))) >= 1
    )
