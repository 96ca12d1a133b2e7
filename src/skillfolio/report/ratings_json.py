"""The ratings as JSON."""

from collections.abc import Sequence
from typing import Any

from skillfolio.checks.ratings.collection import Collection, Rated
from skillfolio.checks.ratings.findings import Pattern
from skillfolio.contracts.paths import to_text
from skillfolio.report.ratings_summary import note_on, overall


def ratings_json(collection: Collection, findings: Sequence[Pattern]) -> dict[str, Any]:
    return {
        "root": to_text(collection.root),
        "complete": collection.complete,
        "overall": overall(collection),
        "skills": [_skill(one) for one in collection.skills],
        "findings": [one._asdict() | {"affected": [skill.name for skill in one.affected]} for one in findings],
        "unstructured": [one.name for one in collection.unstructured],
        "unstructured_details": [
            {"name": one.name, "path": to_text(one.folder), "skills_below": one.skills_below, "note": note_on(one)}
            for one in collection.unstructured
        ],
        "problems": [{"path": one.path, "code": one.code, "message": one.message} for one in collection.problems],
    }


def _skill(skill: Rated) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": skill.name, "path": to_text(skill.folder)}
    for name, rating in skill.ratings.items():
        evidence = [one._asdict() | {"file": to_text(one.file)} for one in rating.evidence]
        fields |= {name: rating.level, f"{name}_rationale": rating.rationale, f"{name}_evidence": evidence}
    caps = [rating.cap for rating in skill.ratings.values() if rating.cap]
    return fields | {"caps": caps, "supplementary": skill.supplementary, "caveat": skill.caveat or None}
