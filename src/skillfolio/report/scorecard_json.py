"""A scorecard as JSON."""

from typing import Any

from skillfolio.checks.scorecard.results import PASS_LINE, Card, Observation, Result
from skillfolio.checks.scorecard.rules import DIMENSIONS
from skillfolio.report.scorecard_fixes import Fixes


def _finding(finding: Observation) -> dict[str, Any]:
    return {
        "file": finding.place.file or None,
        "line": finding.place.line,
        "level": finding.level,
        "confirmed": finding.confirmed,
        "problem": finding.problem,
        "quote": finding.evidence,
        "fix": finding.fix,
    }


def _rule(card: Card, result: Result, fixes: Fixes) -> dict[str, Any]:
    first = next(iter(result.failures or result.doubts), None)
    return {
        "id": result.id,
        "title": result.title,
        "outcome": result.outcome,
        "level": result.level,
        "points": result.points,
        "deducted": card.deducted(result),
        "depth": result.depth,
        "reason": first.problem if first else result.reason,
        "automatic_fix": result in fixes.automatic,
        "evidence": [*map(_finding, result.findings)],
    }


def card_json(card: Card, fixes: Fixes, file: str) -> dict[str, Any]:
    return {
        "name": card.name,
        "path": card.folder,
        "depth": card.depth,
        "score": card.score_of(),
        "max": card.max_of(),
        "pass_line": PASS_LINE,
        "passed": card.passed,
        "errors": len(card.errors),
        "warnings": len(card.warnings),
        "unchecked_points": card.unchecked_points,
        "projected_score": card.projected,
        "scorecard": file,
        "dimensions": [
            {"id": code, "name": name, "score": card.score_of(code), "max": card.max_of(code)}
            for code, name in DIMENSIONS.items()
        ],
        "rules": [_rule(card, result, fixes) for result in card.results],
        "dependencies": [
            {"skill": one.skill, "purpose": one.purpose, "how": one.how, "status": one.status, "soft": one.is_soft}
            | {"file": one.place.file, "line": one.place.line}
            for one in card.dependencies
        ],
        "advisories": [*map(_finding, card.advisories)],
        "unread": [{"file": name, "reason": why} for name, why in card.unread.items()],
    }
