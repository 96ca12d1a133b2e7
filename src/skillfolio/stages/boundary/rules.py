"""The plain cases, which need no model: copies, translations and fillings of one template."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from statistics import median
from typing import NamedTuple

from rapidfuzz import fuzz, process

from skillfolio.contracts.analysis import Naming
from skillfolio.contracts.relations import Relation
from skillfolio.stages.boundary.mentions import strongest
from skillfolio.stages.boundary.pair import Pair
from skillfolio.stages.boundary.profile import Profile
from skillfolio.text.jobs import convert_differently
from skillfolio.text.purpose import FRAME, slug, stated_terms, subjects_of
from skillfolio.text.words import term, terms, weight, words

# The descriptions have one frame from this share of words in order.
_ONE_FRAME = 0.6
# Lighter words of a description are its wording.
_TELLING = 0.45
_EVERYDAY = 0.4
_SAME_LINE = 75
_FEW_LINES = 4
_MOST_ALIGNED = 80


def _terms_of(lines: Iterable[str]) -> Counter[str]:
    """A line at a time, since a template's lines recur and their terms are cached."""
    return Counter(chain.from_iterable(map(terms, lines)))


def _terms_outside_names(lines: Iterable[str], profile: Profile) -> Counter[str]:
    """Renaming a skill changes its name wherever it stands, and changes no subject."""
    text, parts = "\n".join(lines).lower(), slug(profile.skill.name).split("-")
    for spelling in (joint.join(parts) for joint in "-_ " if len(parts) > 1):
        text = text.replace(spelling, " ")
    return _terms_of(text.split("\n"))


def _own_lines(own: Profile, other: Profile) -> list[str]:
    title = own.lines[own.document.headings[0].line - 1].strip() if own.document.headings else ""
    return sorted(own.body_lines - other.body_lines - {title})


def _each_has_its_own(subjects: list[frozenset[str]], counts: list[Counter[str]], lead: int = 3) -> bool:
    sides = zip(subjects, counts, reversed(counts), strict=True)
    return all(any(own[stem] > lead * other[stem] for stem in subject) for subject, own, other in sides)


def _filled_in_with_names(a: Profile, b: Profile, subjects: list[frozenset[str]]) -> bool:
    """The text that a renamed fork keeps is about its old name. A form's is about neither."""
    in_descriptions = [Counter(terms(profile.skill.description)) for profile in (a, b)]
    in_bodies = [_terms_of(_own_lines(own, other)) for own, other in ((a, b), (b, a))]
    if not (_each_has_its_own(subjects, in_descriptions) and _each_has_its_own(subjects, in_bodies)):
        return False
    return (subjects[0] | subjects[1]).isdisjoint(_terms_of(a.body_lines & b.body_lines))


def _only_it_describes(subject: frozenset[str], own: Profile, other: Profile) -> bool:
    """Return whether a term of a skill's name is in its description, and nowhere in the other skill."""
    described = (subject - FRAME) & stated_terms(own.skill.description)
    return bool(described and described - other.terms)


def _are_two_commands(a: Profile, b: Profile, subjects: list[frozenset[str]]) -> bool:
    """Two commands of one tool may well speak of each other, as pause and resume do."""
    if not (subjects[0] <= stated_terms(a.skill.description) and subjects[1] <= stated_terms(b.skill.description)):
        return False
    whole = [_terms_of([own.skill.description, *own.body_lines - other.body_lines]) for own, other in ((a, b), (b, a))]
    return _each_has_its_own(subjects, whole, lead=1)


def subjects_differ(a: Profile, b: Profile, wording: float) -> bool:
    """`wording` is how far their descriptions agree word for word."""
    ours, theirs = (frozenset(terms(profile.skill.name)) for profile in (a, b))
    subjects = [ours - theirs, theirs - ours]
    if all(_only_it_describes(subject, *sides) for subject, sides in zip(subjects, ((a, b), (b, a)), strict=True)):
        return True
    if ours & theirs and len(subjects[0]) == len(subjects[1]) == 1 and _are_two_commands(a, b, subjects):
        return True
    in_bodies = [_terms_outside_names(_own_lines(own, other), own) for own, other in ((a, b), (b, a))]
    if wording < _ONE_FRAME:
        return _each_has_its_own(subjects, in_bodies)
    in_descriptions = [_terms_outside_names([profile.skill.description], profile) for profile in (a, b)]
    if _each_has_its_own(subjects, [body + said for body, said in zip(in_bodies, in_descriptions, strict=True)]):
        return True
    if _filled_in_with_names(a, b, subjects):
        return True
    # The names may be mere numbers.
    ours, theirs = (stated_terms(profile.skill.description) for profile in (a, b))
    described = [frozenset(stem for stem in own if weight(stem) >= _TELLING) for own in (ours - theirs, theirs - ours)]
    return _each_has_its_own(described, in_bodies)


def is_reworded(a: Profile, b: Profile) -> bool:
    """A template's other lines stay as they were. A rewording also changes lines by everyday words alone."""
    ours, theirs = _own_lines(a, b)[:_MOST_ALIGNED], _own_lines(b, a)[:_MOST_ALIGNED]
    named = {*terms(a.skill.name), *terms(b.skill.name)}
    reworded = 0
    for line in ours:
        if match := process.extractOne(line, theirs, scorer=fuzz.ratio, score_cutoff=_SAME_LINE):
            changed = {*map(term, set(words(line)) ^ set(words(match[0])))} - {""}
            reworded += len(changed) > 1 and named.isdisjoint(changed) and median(map(weight, changed)) < _EVERYDAY
    return reworded >= max(_FEW_LINES, len(ours) / 3)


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
    same_job: float = 0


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
    if convert_differently(pair.a.name, pair.b.name):
        return Judgment(Relation.SIBLING, 0.9, strongest(pair.namings))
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
