"""All 44 rules, in the order of the scorecard."""

from skillfolio.checks.scorecard import (  # noqa: F401
    closure,
    completeness,
    conventions,
    correctness,
    credentials,
    documentation,
    failures,
    health,
    operations,
    packaging,
    portability,
    reachability,
    tables,
    usability,
)
from skillfolio.checks.scorecard.rules import SCORECARD, TERMS

__all__ = ["SCORECARD", "TERMS", "points_of"]

SCORECARD.sort(sorted(SCORECARD.by_code))


def points_of(code: str) -> int:
    return TERMS[code].points
