"""SKILL_AUDIT.md. Its headings and labels are a fixed format; whatever comes from a skill is inert."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from skillfolio.checks.ratings.collection import Collection, Rated
from skillfolio.checks.ratings.destination import RATINGS_HEADING, TITLE
from skillfolio.checks.ratings.findings import Pattern
from skillfolio.checks.ratings.rating import Cap, Determinism, Evidence, Rating
from skillfolio.contracts.paths import relative_or_whole, to_text
from skillfolio.report.ratings_summary import narrative, note_on
from skillfolio.secrets.markdown import as_text, code_span
from skillfolio.text.display import without_home

_SHORT: dict[str, str] = {Determinism.MOSTLY: "Mostly", Determinism.NON: "Non"}
_CAPS = {
    Cap.NO_OUTPUT_FORMAT: "Without an output format it cannot be Excellent.",
    Cap.SYNTHESIZED_PROSE: "Synthesized prose allows no better than Mixed.",
    Cap.WAITS_FOR_APPROVAL: "Waiting for approval rules out High.",
}


def short_levels(skill: Rated) -> list[str]:
    return [_SHORT.get(one.level, one.level) for one in skill.ratings.values()]


def labels(collection: Collection) -> dict[str, str]:
    """By folder. Skills that share a name are told apart by where they lie."""
    counts = Counter(one.name for one in collection.skills)
    return {
        one.folder: one.name
        if counts[one.name] == 1
        else f"{one.name} ({to_text(relative_or_whole(one.folder, collection.root))})"
        for one in collection.skills
    }


def ratings_markdown(collection: Collection, findings: Sequence[Pattern], directory: str, today: date) -> str:
    names = {folder: as_text(label) for folder, label in labels(collection).items()}
    entries = "; ".join(f"{as_text(one.name)}: {note_on(one)}" for one in collection.unstructured)
    header = [
        f"**Directory:** {as_text(directory)}",
        f"**Skills reviewed:** {len(collection.skills)}",
        f"**Unstructured entries:** {f'{len(collection.unstructured)} ({entries})' if entries else 'None'}",
        f"**Audit date:** {today}",
    ]
    table = ["| Skill | Visibility | Determinism | Composability |", "|---|---|---|---|"]
    table += [f"| {' | '.join([names[one.folder], *short_levels(one)])} |" for one in collection.skills]
    parts = [TITLE + as_text(to_text(os.path.basename(collection.root))), "\n".join(header), "---"]
    parts += ["## Summary", narrative(collection, findings)]
    parts += [f"Not rated: {as_text(one.path)}. {as_text(one.message)}" for one in collection.problems]
    parts += ["---", RATINGS_HEADING, "\n".join(table)]
    for skill in collection.skills:
        parts += [f"### {names[skill.folder]}", *_rationales(skill)]
    parts += ["---", "## Cross-Cutting Findings"]
    for one in findings:
        everyone = len(one.affected) == len(collection.skills) > 0
        affected = "All" if everyone else ", ".join(names[skill.folder] for skill in one.affected) or "None"
        parts += [f"### {one.category}", f"**Finding:** {one.finding}", f"**Affected skills:** {affected}"]
        parts += [f"**Impact:** {one.impact}", f"**Recommendation:** {one.recommendation}", "---"]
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
