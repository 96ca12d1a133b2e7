"""What a scorecard holds, and how its points add up."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from skillfolio.checks.scorecard.health import CANNOT_VERIFY, Dependency
from skillfolio.checks.scorecard.subject import Depth
from skillfolio.skill.place import Place

PASS_LINE = 90
# A line that several rules hit goes to the first of these, else to an ERR, else to the rule with the most points.
_FIRST_CLAIM = ("D5-E1", "D5-E3", "D2-E1")


class Outcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NEEDS_REVIEW = "needs-review"
    NOT_APPLICABLE = "not-applicable"
    SKIPPED = "skipped"


class Level(StrEnum):
    ERR = "ERR"
    WARN = "WARN"


class Observation(NamedTuple):
    """What a rule saw at one place: a failure, a remark or a doubt. Its texts are redacted."""

    place: Place
    level: Level
    problem: str
    fix: str
    # The line itself.
    evidence: str
    # False where it needs a reader; `problem` then says why.
    confirmed: bool
    # Whether it fails its rule. An unconfirmed one, and a warning under an ERR rule, do not.
    fails: bool

    @property
    def is_unverified(self) -> bool:
        return self.problem.startswith(CANNOT_VERIFY)


@dataclass(frozen=True)
class Result:
    id: str
    title: str
    # The rule's own, unless a finding raised it.
    level: Level
    points: int
    depth: Depth
    impact: str
    outcome: Outcome
    # Why it was skipped, or does not apply.
    reason: str = ""
    findings: tuple[Observation, ...] = ()

    @property
    def failures(self) -> list[Observation]:
        return [one for one in self.findings if one.fails]

    @property
    def remarks(self) -> list[Observation]:
        """Warnings that cost nothing."""
        return [one for one in self.findings if not one.fails and (one.confirmed or one.is_unverified)]

    @property
    def doubts(self) -> list[Observation]:
        return [one for one in self.findings if not one.confirmed]


def deductions(results: Iterable[Result]) -> dict[str, int]:
    """By failed rule. One whose every line is already charged to another rule costs nothing."""
    failed = [one for one in results if one.outcome is Outcome.FAIL]
    charged: set[tuple[str, int]] = set()
    found = {}
    for result in sorted(failed, key=lambda one: (one.id not in _FIRST_CLAIM, one.level, -one.points)):
        places = [finding.place for finding in result.failures]
        is_new = any(place.line is None or (place.file, place.line) not in charged for place in places)
        found[result.id] = result.points * is_new
        charged |= {(place.file, place.line) for place in places if place.line}
    return found


@dataclass(frozen=True)
class Card:
    name: str
    folder: str
    depth: Depth
    results: tuple[Result, ...]
    dependencies: tuple[Dependency, ...]
    # D4-W5, and reminders.
    advisories: tuple[Observation, ...]
    # By path, why something in the skill was not read.
    unread: dict[str, str]

    def having(self, outcome: Outcome) -> list[Result]:
        return [one for one in self.results if one.outcome is outcome]

    def deducted(self, result: Result) -> int:
        return deductions(self.results).get(result.id, 0)

    def max_of(self, dimension: str = "") -> int:
        return sum(
            one.points for one in self.results if one.id.startswith(dimension) and one.outcome is not Outcome.SKIPPED
        )

    def score_of(self, dimension: str = "") -> int:
        lost = deductions(self.results)
        return self.max_of(dimension) - sum(points for code, points in lost.items() if code.startswith(dimension))

    @property
    def errors(self) -> list[Result]:
        """In the order in which to fix them, as `warnings` are."""
        failed = (one for one in self.having(Outcome.FAIL) if one.level is Level.ERR)
        return sorted(failed, key=lambda one: (-self.deducted(one), one.id not in _FIRST_CLAIM))

    @property
    def warnings(self) -> list[Result]:
        warned = (one for one in self.results if one.remarks or (one.failures and one.level is Level.WARN))
        return sorted(warned, key=lambda one: -self.deducted(one) * (one.level is Level.WARN))

    @property
    def to_review(self) -> list[Result]:
        return self.having(Outcome.NEEDS_REVIEW)

    @property
    def unchecked_points(self) -> int:
        """Counted in the score, though nobody confirmed them."""
        return sum(one.points for one in self.to_review)

    @property
    def passed(self) -> bool:
        return self.score_of() >= PASS_LINE and not self.errors

    @property
    def projected(self) -> int:
        """The score once every ERR is fixed."""
        return self.max_of() - sum(deductions(one for one in self.results if one.level is Level.WARN).values())


class Fixes(NamedTuple):
    """A scorecard's faults, by whether `skillfolio fix` repairs them without asking."""

    automatic: list[Result]
    by_hand: list[Result]
