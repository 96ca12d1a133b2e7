"""The ratings as a summary and as SKILL_AUDIT.md, whose headings and labels are a fixed format."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from statistics import fmean

from skillfolio.checks.ratings.collection import (
    DIMENSIONS,
    RATINGS_HEADING,
    TITLE,
    Collection,
    Pattern,
    Rated,
    Unstructured,
)
from skillfolio.checks.ratings.rating import UNDETERMINED, Cap, Composability, Determinism, Evidence, Rating, Visibility
from skillfolio.contracts.paths import relative_or_whole, to_text
from skillfolio.output.sharing import as_text, code_span
from skillfolio.text.display import counted, listed, without_home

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
    return f" The text is not enough to rate {listed(parts)}." if parts else ""


def _widest(findings: Sequence[Pattern]) -> list[Pattern]:
    return sorted((pattern for pattern in findings if pattern.affected), key=lambda pattern: -len(pattern.affected))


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
    issues = listed([_named(pattern) for pattern in _widest(findings)[:3]])
    return f"{opening} Overall, {levels}.{_undetermined(collection)} " + (
        f"The most common issues: {issues}." if issues else "No issue cuts across them."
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
    limit = "".join(f" What limits the collection most is {_named(pattern)}." for pattern in _widest(findings)[:1])
    return standing + _undetermined(collection) + limit


def note_on(entry: Unstructured) -> str:
    if not entry.skills_below:
        return "no SKILL.md"
    return f"a category of {counted(entry.skills_below, 'skill')}: rate that folder, or pass --recursive"


_SHORT: dict[str, str] = {Determinism.MOSTLY: "Mostly", Determinism.NON: "Non"}
_CAPS = {
    Cap.NO_OUTPUT_FORMAT: "Without an output format it cannot be Excellent.",
    Cap.SYNTHESIZED_PROSE: "Synthesized prose allows no better than Mixed.",
    Cap.WAITS_FOR_APPROVAL: "Waiting for approval rules out High.",
}


def short_levels(skill: Rated) -> list[str]:
    return [_SHORT.get(rating.level, rating.level) for rating in skill.ratings.values()]


def labels(collection: Collection) -> dict[str, str]:
    """By folder. Skills that share a name are told apart by where they lie."""
    counts = Counter(skill.name for skill in collection.skills)
    return {
        skill.folder: skill.name
        if counts[skill.name] == 1
        else f"{skill.name} ({to_text(relative_or_whole(skill.folder, collection.root))})"
        for skill in collection.skills
    }


def ratings_markdown(collection: Collection, findings: Sequence[Pattern], directory: str, today: date) -> str:
    names = {folder: as_text(label) for folder, label in labels(collection).items()}
    entries = "; ".join(f"{as_text(folder.name)}: {note_on(folder)}" for folder in collection.unstructured)
    header = [
        f"**Directory:** {as_text(directory)}",
        f"**Skills reviewed:** {len(collection.skills)}",
        f"**Unstructured entries:** {f'{len(collection.unstructured)} ({entries})' if entries else 'None'}",
        f"**Audit date:** {today}",
    ]
    table = ["| Skill | Visibility | Determinism | Composability |", "|---|---|---|---|"]
    table += [f"| {' | '.join([names[rated.folder], *short_levels(rated)])} |" for rated in collection.skills]
    parts = [TITLE + as_text(to_text(os.path.basename(collection.root))), "\n".join(header), "---"]
    parts += ["## Summary", narrative(collection, findings)]
    parts += [f"Not rated: {as_text(problem.path)}. {as_text(problem.message)}" for problem in collection.problems]
    parts += ["---", RATINGS_HEADING, "\n".join(table)]
    for skill in collection.skills:
        parts += [f"### {names[skill.folder]}", *_rationales(skill)]
    parts += ["---", "## Cross-Cutting Findings"]
    for pattern in findings:
        everyone = len(pattern.affected) == len(collection.skills) > 0
        affected = "All" if everyone else ", ".join(names[skill.folder] for skill in pattern.affected) or "None"
        parts += [f"### {pattern.category}", f"**Finding:** {pattern.finding}", f"**Affected skills:** {affected}"]
        parts += [f"**Impact:** {pattern.impact}", f"**Recommendation:** {pattern.recommendation}", "---"]
    return "\n\n".join(parts) + "\n"


def _rationales(skill: Rated) -> Iterator[str]:
    beside = f"It comes with {' and '.join(f'{top}/' for top in skill.supplementary)}." if skill.supplementary else ""
    for dimension, rating in skill.ratings.items():
        notes = [beside, skill.caveat] if dimension == "visibility" else []
        yield f"**{dimension.title()}:** {rating.level} — {' '.join(filter(None, _sentences(rating, notes)))}"


def _sentences(rating: Rating, notes: list[str]) -> list[str]:
    return [rating.rationale, _CAPS[rating.cap] if rating.cap else "", *notes, *map(_cited, rating.evidence)]


def _cited(evidence: Evidence) -> str:
    where = "" if evidence.file.lower() == "skill.md" else f"{as_text(to_text(evidence.file))}, "
    shows = evidence.shows[0].upper() + evidence.shows[1:]
    return f"{shows} ({where}line {evidence.line}): {code_span(without_home(evidence.quote))}."
