"""A whole run of the static check: which skills fail it, and what several of them share."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.finding import Finding, SkillReport
from skillfolio.checks.static.rules import Surface
from skillfolio.contracts.inventory import Problem

_FEWEST_SHARING = 3
# Of a pack's skills, how many must break a rule for it to be the pack's habit, whatever the details.
_HABIT = 0.8


class FailOn(StrEnum):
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
class Outcome:
    reports: list[SkillReport]
    surface: Surface
    problems: tuple[Problem, ...] = ()
    # How many files and folders the settings kept from being read.
    excluded: int = 0
    fail_on: FailOn = FailOn.GATE

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding for report in self.reports for finding in report.findings]

    @cached_property
    def suppressed(self) -> list[Finding]:
        return [finding for report in self.reports for finding in report.all_findings if finding.suppressed]

    @property
    def complete(self) -> bool:
        return all(report.whole for report in self.reports) and not any(one.blocking for one in self.problems)

    @cached_property
    def failing(self) -> list[SkillReport]:
        """What the baseline knows of fails nothing."""
        return [report for report in self.reports if self._fails(report)]

    def _fails(self, report: SkillReport) -> bool:
        new = {finding.severity for finding in report.new_findings} - {Severity.INFO}
        if self.fail_on is FailOn.WARNING or (self.fail_on is FailOn.ERROR and Severity.ERROR in new):
            return bool(new) or not report.whole
        less_known_dangers = tuple(one for one in report.all_findings if not (one.in_baseline and one.is_danger))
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
            is_habit = can_fold and len({one.skill for one in findings}) >= _HABIT * sizes[pack]
            alike: defaultdict[str, list[Finding]] = defaultdict(list)
            for finding in findings:
                alike["" if is_habit else finding.fingerprint if finding.is_danger else finding.message].append(finding)
            groups += [Shared(pack, tuple(same)) for same in alike.values()]
        return [group for group in groups if len(group.skills) >= _FEWEST_SHARING]
