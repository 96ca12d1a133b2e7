"""The rule set that the modules beside this one fill, and what each rule is worth."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from skillfolio.checks.rule import Confidence, Example, Hit, Rule, RuleSet, Severity
from skillfolio.checks.scorecard.subject import Depth, Subject
from skillfolio.skill.place import Place

DIMENSIONS = {
    "D1": "Process closure & idempotency",
    "D2": "Tool & command conventions",
    "D3": "Portability & defense",
    "D4": "Skill usability conventions",
    "D5": "Security & op risk",
    "D6": "Code & doc quality",
    "D7": "Dependency & footprint health",
}

Detect = Callable[[Subject], Iterable[Hit]]


class Scope(NamedTuple):
    """When a rule applies."""

    holds: Callable[[Subject], object]
    # Why it does not.
    otherwise: str = ""
    # Whether a script that was not parsed leaves the rule open.
    reads_code: bool = True


ALWAYS = Scope(lambda _: True, reads_code=False)
SCRIPTED = Scope(lambda subject: subject.scripts, "The skill has no scripts.")


class Terms(NamedTuple):
    title: str
    points: int
    depth: Depth
    scope: Scope


SCORECARD: RuleSet[Subject] = RuleSet("scorecard")
TERMS: dict[str, Terms] = {}


def scored(
    code: str, title: str, points: int, scope: Scope, *, bad: Example, good: Example, depth: Depth = Depth.L1
) -> Callable[[Detect], Rule[Subject]]:
    TERMS[code] = Terms(title, points, depth, scope)
    # D6-E7 is a warning, despite its id.
    severity = Severity.ERROR if code[3] == "E" and code != "D6-E7" else Severity.WARNING
    return SCORECARD.rule(code, DIMENSIONS[code[:2]], severity, bad=bad, good=good)


def unsure(place: Place, reason: str, fix: str) -> Hit:
    """It needs a reader, and costs nothing."""
    return Hit(place, reason, fix, Confidence.LOW)


def unless(doubt: str, hit: Hit) -> Hit:
    """The hit as it is, or for a reader if there is a doubt."""
    return unsure(hit.place, f"{hit.message} {doubt}", hit.fix) if doubt else hit


def remark(place: Place, message: str, fix: str) -> Hit:
    """A warning under an ERR rule, which has no points of its own."""
    return Hit(place, message, fix, severity=Severity.WARNING)


def python(code: str) -> dict[str, str]:
    """An example that is one script."""
    return {"scripts/run.py": code + "\n"}
