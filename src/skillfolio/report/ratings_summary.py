"""A collection's ratings in a few sentences."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from skillfolio.checks.ratings.collection import DIMENSIONS, Collection, Unstructured
from skillfolio.checks.ratings.findings import Pattern
from skillfolio.checks.ratings.rating import UNDETERMINED, Composability, Determinism, Visibility
from skillfolio.text.display import counted, listed

_SCALES: dict[str, list[str]] = dict(zip(DIMENSIONS, ([*Visibility], [*Determinism], [*Composability]), strict=True))


def _levels(collection: Collection, dimension: str) -> list[str]:
    """Return the levels that were settled, best first."""
    levels = (skill.ratings[dimension].level for skill in collection.skills)
    return sorted((level for level in levels if level != UNDETERMINED), key=_SCALES[dimension].index)


def overall(collection: Collection) -> dict[str, str]:
    """Return the middle rated skill's level on each scale, or the lower of the middle two."""
    settled = {name: _levels(collection, name) for name in DIMENSIONS if collection.skills}
    return {name: levels[len(levels) // 2] if levels else UNDETERMINED for name, levels in settled.items()}


def _undetermined(collection: Collection) -> str:
    """Return a sentence that counts the ratings that the text did not settle, if there are any."""
    counts = {name: len(collection.skills) - len(_levels(collection, name)) for name in DIMENSIONS}
    parts = [f"{name} for {counted(count, 'skill')}" for name, count in counts.items() if count]
    return f" The text does not settle {listed(parts)}." if parts else ""


def _widest(findings: Sequence[Pattern]) -> list[Pattern]:
    return sorted((one for one in findings if one.affected), key=lambda one: -len(one.affected))


def _named(finding: Pattern) -> str:
    category = finding.category if finding.category.startswith("LLM") else finding.category.lower()
    return f"{category} ({counted(len(finding.affected), 'skill')})"


def summary(collection: Collection, findings: Sequence[Pattern], directory: str) -> str:
    skipped = counted(len(collection.unstructured), "folder")
    opening = f"Rated {counted(len(collection.skills), 'skill')} in {directory}"
    opening += f", and skipped {skipped} without a SKILL.md." if collection.unstructured else "."
    if not collection.skills:
        return opening
    levels = listed([f"{name} is {level}" for name, level in overall(collection).items()])
    issues = listed([_named(one) for one in _widest(findings)[:3]])
    return f"{opening} Overall, {levels}.{_undetermined(collection)} " + (
        f"The widest issues: {issues}." if issues else "No issue cuts across them."
    )


def narrative(collection: Collection, findings: Sequence[Pattern]) -> str:
    if not collection.skills:
        return "No folder directly in this one is a skill."

    def shortfall(name: str) -> float:
        return fmean(map(_SCALES[name].index, _levels(collection, name))) / (len(_SCALES[name]) - 1)

    def spread(name: str) -> str:
        return (
            f"{name} ({', '.join(f'{count:,} {level}' for level, count in Counter(_levels(collection, name)).items())})"
        )

    ranked = sorted((name for name in DIMENSIONS if _levels(collection, name)), key=shortfall)
    if not ranked:
        standing = "No skill could be rated."
    elif shortfall(ranked[0]) == shortfall(ranked[-1]):
        standing = f"No dimension stands out: {listed([spread(name) for name in ranked])}."
    else:
        standing = f"The strongest dimension is {spread(ranked[0])}, and the weakest is {spread(ranked[-1])}."
        standing += "".join(f" Between them lies {spread(name)}." for name in ranked[1:-1])
    limit = "".join(f" What limits the collection most is {_named(one)}." for one in _widest(findings)[:1])
    return standing + _undetermined(collection) + limit


def note_on(entry: Unstructured) -> str:
    if not entry.skills_below:
        return "no SKILL.md"
    return f"a category of {counted(entry.skills_below, 'skill')}: rate that folder, or pass --recursive"
