"""The static check's findings, each skill's score and gate, and the outcome of a whole run."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from skillfolio.checks.rule import Confidence, Severity
from skillfolio.checks.static.evaluation_gaps import Gap
from skillfolio.checks.static.rule_set import Surface
from skillfolio.contracts.inventory import Problem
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
        for severity, code, _ in {(finding.severity, finding.code, finding.message) for finding in self.findings}:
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


_FEWEST_SHARING = 3
# Of a pack's skills, how many must break a rule for it to be the pack's habit, whatever the details.
_HABIT = 0.8


class FailOnSeverity(StrEnum):
    GATE = "gate"
    ERROR = "error"
    WARNING = "warning"


class Shared(NamedTuple):
    """One defect of several skills in one folder."""

    pack: str
    findings: tuple[Finding, ...]

    @property
    def skills(self) -> list[str]:
        return sorted({finding.skill for finding in self.findings})


@dataclass(frozen=True)
class CheckOutcome:
    reports: list[SkillReport]
    surface: Surface
    problems: tuple[Problem, ...] = ()
    # How many files and folders the settings kept from being read.
    excluded: int = 0
    fail_on: FailOnSeverity = FailOnSeverity.GATE

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding for report in self.reports for finding in report.findings]

    @cached_property
    def suppressed(self) -> list[Finding]:
        return [finding for report in self.reports for finding in report.all_findings if finding.suppressed]

    @property
    def complete(self) -> bool:
        return all(report.whole for report in self.reports) and not any(problem.blocking for problem in self.problems)

    @cached_property
    def failing(self) -> list[SkillReport]:
        """What the baseline knows of fails nothing."""
        return [report for report in self.reports if self._fails(report)]

    def _fails(self, report: SkillReport) -> bool:
        new = {finding.severity for finding in report.new_findings} - {Severity.INFO}
        if self.fail_on is FailOnSeverity.WARNING or (self.fail_on is FailOnSeverity.ERROR and Severity.ERROR in new):
            return bool(new) or not report.whole
        less_known_dangers = tuple(
            finding for finding in report.all_findings if not (finding.in_baseline and finding.is_danger)
        )
        return not report.whole or (bool(new) and not report._replace(all_findings=less_known_dangers).passed)

    @property
    def passed(self) -> bool:
        return self.complete and not self.failing

    @cached_property
    def shared(self) -> list[Shared]:
        sizes = Counter(os.path.dirname(report.path) for report in self.reports)
        by_rule: defaultdict[tuple[str, str, Severity], list[Finding]] = defaultdict(list)
        for finding in self.findings:
            if not finding.in_baseline:
                by_rule[os.path.dirname(finding.skill), finding.code, finding.severity].append(finding)
        groups = []
        for (pack, _, severity), findings in by_rule.items():
            # Each error, and each clash with a neighbour, has a fix of its own unless it is the very same one.
            can_fold = severity is not Severity.ERROR and findings[0].category != "coexistence"
            is_habit = can_fold and len({finding.skill for finding in findings}) >= _HABIT * sizes[pack]
            alike: defaultdict[str, list[Finding]] = defaultdict(list)
            for finding in findings:
                alike["" if is_habit else finding.fingerprint if finding.is_danger else finding.message].append(finding)
            groups += [Shared(pack, tuple(same)) for same in alike.values()]
        return [group for group in groups if len(group.skills) >= _FEWEST_SHARING]
