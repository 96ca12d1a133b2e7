"""The plain cases, which need no model."""

import re
from typing import NamedTuple

from rapidfuzz import fuzz

from skillfolio.contracts.analysis import Naming
from skillfolio.contracts.relations import Relation
from skillfolio.stages.boundary.naming import strongest
from skillfolio.stages.boundary.pair import Pair
from skillfolio.stages.boundary.profile import Profile
from skillfolio.stages.boundary.subjects import is_reworded, subjects_differ
from skillfolio.text.purpose import stated_terms, subjects_of

# In runs of three words. A shorter body says too little to be compared.
LEAST_BODY, LARGE_BLOCK = 10, 200
# Shares of a text.
MUCH, NEARLY_ALL = 0.45, 0.8
# In blocks: a shape that is evidence beside shared commands, and one that is evidence alone.
_SOME_SHAPE, _LONG_SHAPE = 8, 20
_INLINE_CODE = re.compile(r"`([^`\n]{3,200})`")


class Judgment(NamedTuple):
    relation: Relation
    strength: float
    naming: Naming | None = None
    lead: str | None = None


def by_rule(pair: Pair) -> Judgment | None:
    overlap, signals, naming = pair.overlap, pair.signals, strongest(pair.namings)
    if naming and naming.role == "redirects":
        return Judgment(Relation.VARIANT, 1, naming)
    if min(overlap.in_a, overlap.in_b) < LEAST_BODY:
        alike = pair.same_name or signals.purpose >= 0.8
        return Judgment(Relation.UNDETERMINED if alike else Relation.DISTINCT, 0.5)
    if pair.in_two_languages:
        return (
            Judgment(Relation.TRANSLATION, 0.9) if signals.shape >= 0.5 and _block_for_block(*pair.profiles) else None
        )
    return _by_shared_text(pair) if overlap.of_smaller >= MUCH else None


def _literals(profile: Profile) -> set[str]:
    """What a translator leaves alone."""
    code = (
        profile.lines[line - 1].partition("#")[0].strip() for line in profile.code_lines if line <= len(profile.lines)
    )
    return {*_INLINE_CODE.findall(profile.document.text), *(line for line in code if line and line[0] not in "`~")}


def _block_for_block(a: Profile, b: Profile) -> bool:
    shape, other = a.document.shape[:5000], b.document.shape[:5000]
    if len(shape) < _SOME_SHAPE or fuzz.ratio(shape, other) < 90:
        return False
    ours, theirs = _literals(a), _literals(b)
    if len(ours | theirs) < 2:
        return shape == other and len(shape) >= _LONG_SHAPE
    return len(ours & theirs) >= NEARLY_ALL * len(ours | theirs)


def _by_shared_text(pair: Pair) -> Judgment | None:
    overlap, signals = pair.overlap, pair.signals
    alike = signals.wording >= 0.5 or pair.a.description == pair.b.description
    # Under two unlike descriptions, boilerplate is only a footer that both were given.
    telling = alike or pair.same_name or overlap.of_smaller - signals.boilerplate >= MUCH
    if not telling:
        return None
    # An agent chooses by description, so under one description a changed line makes no second subject.
    one_description = pair.a.description == pair.b.description and overlap.of_larger >= NEARLY_ALL
    if pair.a.name != pair.b.name and not one_description and subjects_differ(*pair.profiles, signals.wording):
        if alike and is_reworded(*pair.profiles):
            return Judgment(Relation.VARIANT, 0.8)
        return Judgment(Relation.SIBLING, 0.9, strongest(pair.namings)) if overlap.of_larger >= MUCH else None
    if _are_placeholders(pair):
        return Judgment(Relation.UNDETERMINED, 0.5)
    same_aim = pair.a.description == pair.b.description or (pair.same_name and alike)
    return Judgment(Relation.VARIANT, 1) if overlap.of_larger >= NEARLY_ALL or same_aim else None


def _are_placeholders(pair: Pair) -> bool:
    """Two names over a few lines that many skills have, and that speak of neither."""
    ours, theirs = subjects_of(pair.a.name, pair.b.name)
    short_and_common = max(pair.overlap[1:]) < LARGE_BLOCK and pair.signals.boilerplate >= MUCH
    said = stated_terms(pair.a.description) | stated_terms(pair.b.description)
    return short_and_common and bool(ours - theirs and theirs - ours) and said.isdisjoint(ours ^ theirs)
