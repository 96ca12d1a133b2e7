"""Where two skills share most of their text: are the words that differ the subject, or only wording?"""

from collections import Counter
from collections.abc import Iterable
from statistics import median

from rapidfuzz import fuzz, process

from skillfolio.stages.boundary.profile import Profile
from skillfolio.text.purpose import slug, stated_terms
from skillfolio.text.weights import weight
from skillfolio.text.words import term, terms, words

# The descriptions have one frame from this share of words in order.
_ONE_FRAME = 0.6
# Lighter words of a description are its wording.
_TELLING = 0.45
_EVERYDAY = 0.4
_SAME_LINE = 75
_FEW_LINES = 4
_MOST_ALIGNED = 80


def _terms_outside_names(lines: Iterable[str], profile: Profile) -> Counter[str]:
    """Renaming a skill changes its name wherever it stands, and changes no subject."""
    text, parts = "\n".join(lines).lower(), slug(profile.skill.name).split("-")
    for spelling in (joint.join(parts) for joint in "-_ " if len(parts) > 1):
        text = text.replace(spelling, " ")
    return Counter(terms(text))


def _own_lines(own: Profile, other: Profile) -> list[str]:
    title = own.lines[own.document.headings[0].line - 1].strip() if own.document.headings else ""
    return sorted(own.body_lines - other.body_lines - {title})


def _each_has_its_own(subjects: list[frozenset[str]], counts: list[Counter[str]], lead: int = 3) -> bool:
    sides = zip(subjects, counts, reversed(counts), strict=True)
    return all(any(own[stem] > lead * other[stem] for stem in subject) for subject, own, other in sides)


def _filled_in_with_names(a: Profile, b: Profile, subjects: list[frozenset[str]]) -> bool:
    """The text that a renamed fork keeps is about its old name. A form's is about neither."""
    in_descriptions = [Counter(terms(one.skill.description)) for one in (a, b)]
    in_bodies = [Counter(terms("\n".join(_own_lines(own, other)))) for own, other in ((a, b), (b, a))]
    if not (_each_has_its_own(subjects, in_descriptions) and _each_has_its_own(subjects, in_bodies)):
        return False
    return (subjects[0] | subjects[1]).isdisjoint(terms("\n".join(a.body_lines & b.body_lines)))


def subjects_differ(a: Profile, b: Profile, wording: float) -> bool:
    """`wording` is how far their descriptions agree word for word."""
    ours, theirs = (frozenset(terms(one.skill.name)) for one in (a, b))
    subjects = [ours - theirs, theirs - ours]
    in_bodies = [_terms_outside_names(_own_lines(own, other), own) for own, other in ((a, b), (b, a))]
    # Two commands of one tool may well speak of each other, as pause and resume do.
    if ours & theirs and len(subjects[0]) == len(subjects[1]) == 1:
        whole = [
            Counter(terms("\n".join([own.skill.description, *own.body_lines - other.body_lines])))
            for own, other in ((a, b), (b, a))
        ]
        stated = all(
            subject <= stated_terms(one.skill.description) for subject, one in zip(subjects, (a, b), strict=True)
        )
        if stated and _each_has_its_own(subjects, whole, lead=1):
            return True
    if wording < _ONE_FRAME:
        return _each_has_its_own(subjects, in_bodies)
    in_descriptions = [_terms_outside_names([one.skill.description], one) for one in (a, b)]
    if _each_has_its_own(subjects, [body + said for body, said in zip(in_bodies, in_descriptions, strict=True)]):
        return True
    if _filled_in_with_names(a, b, subjects):
        return True
    # The names may be mere numbers.
    ours, theirs = (stated_terms(one.skill.description) for one in (a, b))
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
