"""What the static check says of a skill, and the score and gate that follow from it."""

import os
from collections import Counter
from typing import NamedTuple

from skillfolio.checks.rule import Confidence, Severity
from skillfolio.checks.static.gaps import Gap
from skillfolio.skill.place import Place

GATE = 70
_COSTS = {Severity.ERROR: 10, Severity.WARNING: 3, Severity.INFO: 0}
# So that one habit, however often it shows, cannot fail a skill.
_MOST_FOR_ONE_WARNING = 9
_DANGERS = frozenset({"secrets", "adversarial", "network"})


class Finding(NamedTuple):
    code: str
    category: str
    severity: Severity
    confidence: Confidence
    # The skill's folder, absolute.
    skill: str
    place: Place
    message: str
    fix: str
    # Of the rule, the skill's name, the file's name and the text of the line: not of where any of them lies.
    fingerprint: str
    in_baseline: bool = False
    # The owner's reason, if they suppressed it.
    suppressed: str = ""
    fails_gate: bool = False

    @property
    def path(self) -> str:
        return os.path.normpath(os.path.join(self.skill, self.place.file))

    @property
    def is_danger(self) -> bool:
        """Whether it fails the gate by itself."""
        is_sure_error = self.severity is Severity.ERROR and self.confidence is Confidence.HIGH
        return self.fails_gate or (is_sure_error and self.category in _DANGERS)


class SkillReport(NamedTuple):
    path: str
    name: str
    hash: str
    # False if a part of it could not be read.
    whole: bool
    # Gravest first, with those that are suppressed.
    all_findings: tuple[Finding, ...]
    efficiency_notes: tuple[str, ...] = ()
    evaluation_gaps: tuple[Gap, ...] = ()

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding in self.all_findings if not finding.suppressed]

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.in_baseline]

    @property
    def score(self) -> int:
        costs: Counter[tuple[Severity, str]] = Counter()
        # The same thing said of several lines is one defect.
        for severity, code, _ in {(one.severity, one.code, one.message) for one in self.findings}:
            costs[severity, code] += _COSTS[severity]
        lost = sum(
            cost if severity is Severity.ERROR else min(cost, _MOST_FOR_ONE_WARNING)
            for (severity, _), cost in costs.items()
        )
        return max(0, 100 - lost)

    @property
    def passed(self) -> bool:
        return self.whole and self.score >= GATE and not any(finding.is_danger for finding in self.findings)


def gravest_first(finding: Finding) -> tuple[int, bool, str, int, str, str]:
    place = finding.place
    cost = _COSTS[finding.severity]
    return -cost, not finding.is_danger, place.file, place.line or 0, finding.code, finding.message
