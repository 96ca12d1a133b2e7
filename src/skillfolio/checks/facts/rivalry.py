"""Which neighbours' descriptions ask for the same requests."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from skillfolio.checks.facts.neighbourhood import Listed
from skillfolio.text.purpose import FRAME, split_purpose, stated_terms, subject_of
from skillfolio.text.weights import weight
from skillfolio.text.words import terms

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


class Rivalry:
    def __init__(self, members: Sequence[Listed]) -> None:
        # Skills with the same terms are compared once.
        self._alike: defaultdict[frozenset[str], list[Listed]] = defaultdict(list)
        for one in members:
            if stems := _stems(one):
                self._alike[stems].append(one)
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

    def nearest(self, one: Listed) -> list[Rival]:
        """The most alike first."""
        stems = _stems(one)
        if stems not in self._alike:
            return []
        holders = (self._holders[stem] for stem in sorted(stems))
        shared = Counter(chain.from_iterable(some for some in holders if len(some) <= _CROWD))
        rivals = []
        for kind in {stems, *(self._kinds[index] for index, _ in shared.most_common(_CANDIDATES + 1))}:
            likeness = self._mass(stems & kind) / math.sqrt(self._whole_mass(stems) * self._whole_mass(kind))
            rivals += [
                Rival(other, likeness) for other in self._alike[kind][:_CANDIDATES] if other.folder != one.folder
            ]
        return sorted(rivals, key=lambda rival: (-rival.likeness, rival.other.folder))


def _stems(one: Listed) -> frozenset[str]:
    return stated_terms(one.description) - FRAME


def are_told_apart(one: Listed, other: Listed) -> bool:
    """Whether a description sends requests to the other skill, or each is about a subject that the other is not."""
    if _defers(one, other) or _defers(other, one):
        return True
    own = _has_own_subject(one, other), _has_own_subject(other, one)
    # In `blob-storage-rust` beside `blob-storage-ts`, one description may spell its subject otherwise.
    stem = one.name.rpartition("-")[0]
    return all(own) or (any(own) and "-" in stem and stem == other.name.rpartition("-")[0])


def claim_the_same(one: Listed, other: Listed) -> bool:
    """Neither is narrower by name. A few shared words show little, unless they are all that either has."""
    ours, theirs = _stems(one), _stems(other)
    is_narrower = _has_own_subject(one, other) or _has_own_subject(other, one)
    return not is_narrower and (len(ours & theirs) >= _ENOUGH_TERMS or ours == theirs)


def _has_own_subject(one: Listed, other: Listed) -> bool:
    return bool(subject_of(one.name) & (stated_terms(one.description) - stated_terms(other.description)))


def _defers(one: Listed, other: Listed) -> bool:
    name = os.path.basename(other.folder).lower()
    if "-" in name and name not in one.name.lower() and name in one.description.lower():
        return True
    excluded = " ".join(split_purpose(one.description).exclusions)
    only_theirs = stated_terms(other.description) - stated_terms(one.description) - FRAME
    return (
        name in re.findall(r"[\w-]+", excluded.lower())
        or sum(map(weight, sorted(only_theirs.intersection(terms(excluded))))) >= 1
    )
