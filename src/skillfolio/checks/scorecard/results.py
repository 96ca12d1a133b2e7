"""What a scorecard holds, and how its points add up."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from skillfolio.checks.scorecard.health import CANNOT_VERIFY, Dependency
from skillfolio.checks.scorecard.rules import Depth
from skillfolio.skill.place import Place

PASS_LINE = 90
# A line that several rules hit goes to the first of these, else to an ERR, else to the rule with the most points.
_FIRST_CLAIM = ("D5-E1", "D5-E3", "D2-E1")


class RuleOutcome(StrEnum):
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
class RuleResult:
    id: str
    title: str
    # The rule's own, unless a finding raised it.
    level: Level
    points: int
    depth: Depth
    impact: str
    outcome: RuleOutcome
    # Why it was skipped, or does not apply.
    reason: str = ""
    findings: tuple[Observation, ...] = ()

    @property
    def failures(self) -> list[Observation]:
        return [observation for observation in self.findings if observation.fails]

    @property
    def remarks(self) -> list[Observation]:
        """Warnings that cost nothing."""
        return [
            observation
            for observation in self.findings
            if not observation.fails and (observation.confirmed or observation.is_unverified)
        ]

    @property
    def doubts(self) -> list[Observation]:
        return [observation for observation in self.findings if not observation.confirmed]


def deductions(results: Iterable[RuleResult]) -> dict[str, int]:
    """By failed rule. One whose every line is already charged to another rule costs nothing."""
    failed = [rule_result for rule_result in results if rule_result.outcome is RuleOutcome.FAIL]
    charged: set[tuple[str, int]] = set()
    found = {}
    for result in sorted(
        failed, key=lambda rule_result: (rule_result.id not in _FIRST_CLAIM, rule_result.level, -rule_result.points)
    ):
        places = [finding.place for finding in result.failures]
        is_new = any(place.line is None or (place.file, place.line) not in charged for place in places)
        found[result.id] = result.points * is_new
        charged |= {(place.file, place.line) for place in places if place.line}
    return found


@dataclass(frozen=True)
class Scorecard:
    name: str
    folder: str
    depth: Depth
    results: tuple[RuleResult, ...]
    dependencies: tuple[Dependency, ...]
    # D4-W5, and reminders.
    advisories: tuple[Observation, ...]
    # By path, why something in the skill was not read.
    unread: dict[str, str]

    def having(self, outcome: RuleOutcome) -> list[RuleResult]:
        return [result for result in self.results if result.outcome is outcome]

    def deducted(self, result: RuleResult) -> int:
        return deductions(self.results).get(result.id, 0)

    def max_of(self, dimension: str = "") -> int:
        return sum(
            result.points
            for result in self.results
            if result.id.startswith(dimension) and result.outcome is not RuleOutcome.SKIPPED
        )

    def score_of(self, dimension: str = "") -> int:
        lost = deductions(self.results)
        return self.max_of(dimension) - sum(points for code, points in lost.items() if code.startswith(dimension))

    @property
    def errors(self) -> list[RuleResult]:
        """In the order in which to fix them, as `warnings` are."""
        failed = (result for result in self.having(RuleOutcome.FAIL) if result.level is Level.ERR)
        return sorted(failed, key=lambda result: (-self.deducted(result), result.id not in _FIRST_CLAIM))

    @property
    def warnings(self) -> list[RuleResult]:
        warned = (
            result for result in self.results if result.remarks or (result.failures and result.level is Level.WARN)
        )
        return sorted(warned, key=lambda result: -self.deducted(result) * (result.level is Level.WARN))

    @property
    def to_review(self) -> list[RuleResult]:
        return self.having(RuleOutcome.NEEDS_REVIEW)

    @property
    def unchecked_points(self) -> int:
        """Counted in the score, though nobody confirmed them."""
        return sum(result.points for result in self.to_review)

    @property
    def passed(self) -> bool:
        return self.score_of() >= PASS_LINE and not self.errors

    @property
    def projected(self) -> int:
        """The score once every ERR is fixed."""
        return self.max_of() - sum(deductions(result for result in self.results if result.level is Level.WARN).values())


class Fixes(NamedTuple):
    """A scorecard's faults, by whether `skillfolio fix` repairs them without asking."""

    automatic: list[RuleResult]
    by_hand: list[RuleResult]
