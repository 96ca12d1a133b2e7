"""The static check on a terminal: the whole report for a few skills, and what matters most for many."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillfolio.checks.fixable import REPAIRS
from skillfolio.checks.rule import Confidence, Severity
from skillfolio.checks.static.labels import LABELS, each_once, near, set_aside, summary, tally, where
from skillfolio.checks.static.results import GATE, CheckOutcome, Finding, SkillReport, gravest_first
from skillfolio.checks.static.run import CHECK
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed

_MOST_WHOLE_REPORTS = 2
_MOST_LISTED = 20
_SECTIONS = {Severity.ERROR: "Blockers", Severity.WARNING: "Important", Severity.INFO: "Optional"}
_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "yellow", Severity.INFO: "dim"}
# Of a rule that finds lines, such as broken links, only the odd finding has a repair.
_MENDABLE = {code for repair in REPAIRS.values() if not repair.by_line for code in repair.codes}

Entry = tuple[Finding, list[str]]


@dataclass(frozen=True)
class CheckScreen:
    outcome: CheckOutcome
    screen: Screen
    base: Path
    # Gives a command line on the same paths: from the command's name and its flags.
    command: Callable[[str, str], str]

    def print(self, *, everything: bool, only: Collection[str]) -> None:
        outcome = self.outcome
        alone = len(outcome.reports) == 1
        if not only and len(outcome.reports) <= _MOST_WHOLE_REPORTS:
            for report in outcome.reports:
                self._report(report, everything=everything)
        else:
            entries = [entry for entry in each_once(outcome) if not only or entry[0].code in only]
            self._overview(entries, everything=everything or bool(only))
        for problem in outcome.problems:
            self.screen.line((near(problem.path, self.base), "red" if problem.blocking else "yellow"), ":")
            self.screen.paragraph(problem.message, indent=2)
        if mendable := sum(
            finding.code in _MENDABLE and finding.severity is not Severity.INFO for finding in outcome.findings
        ):
            self.screen.line(f"{counted(mendable, 'finding')} may be fixable: {self.command('fix', '')}")
        if ending := set_aside(outcome) if alone else summary(outcome):
            self.screen.paragraph((ending, "" if alone else "bold"))

    def _report(self, report: SkillReport, *, everything: bool) -> None:
        screen, findings = self.screen, report.new_findings
        screen.line((f"Skill Audit: {report.name}", "bold"))
        if report.passed and not report.all_findings and not report.efficiency_notes and not everything:
            screen.line("Score: 100 | ", ("No issues found. Safe to use as-is.", "green"))
            return
        verdict = ("passes the gate", "green") if report.passed else (f"fails the gate: {_why_failed(report)}", "red")
        screen.line(f"Score: {report.score} | Surface: {self.outcome.surface} | ", verdict)
        screen.line(f"Static findings: {tally(findings)}")
        for severity, title in _SECTIONS.items():
            if own := [finding for finding in findings if finding.severity is severity]:
                screen.heading(title)
                self._by_rule(own, everything=everything)
        self._notes("Evaluation Gaps", [f"{gap.kind}: {gap.prompt}" for gap in report.evaluation_gaps])
        self._notes("Efficiency Notes", report.efficiency_notes)
        screen.line()

    def _by_rule(self, findings: Sequence[Finding], *, everything: bool) -> None:
        by_code = defaultdict(list)
        for finding in findings:
            by_code[finding.code].append(finding)
        for code, same in by_code.items():
            shown = same if everything else same[: _MOST_LISTED // 2]
            for finding in shown:
                self._finding(finding, Path(finding.skill), why=finding is same[0])
            if len(same) > len(shown):
                self.screen.line(
                    f"{len(same) - len(shown):,} more: {self.command('check', f'--only {code}')}", indent=2
                )

    def _finding(self, finding: Finding, base: Path, *, why: bool = False) -> None:
        label = (f"[{LABELS[finding.severity]}]", _STYLES[finding.severity])
        doubt = "" if finding.confidence is Confidence.HIGH else f" ({finding.confidence} confidence)"
        self.screen.line(label, f" {finding.code} @ {where(finding, base)}", (doubt, "dim"), indent=2)
        self.screen.paragraph(finding.message, indent=4)
        if finding.severity is Severity.INFO:
            self.screen.paragraph(("Suggestion: ", "dim"), finding.fix, indent=4)
            return
        if why:
            self.screen.paragraph(("Why it matters: ", "dim"), CHECK[finding.code].explanation.why, indent=4)
        self.screen.paragraph(("Fix: ", "dim"), finding.fix, indent=4)

    def _notes(self, title: str, notes: Sequence[str]) -> None:
        if notes:
            self.screen.heading(title)
        for note in notes:
            self.screen.paragraph(note, indent=2)

    def _overview(self, entries: list[Entry], *, everything: bool) -> None:
        failing = sorted(self.outcome.failing, key=lambda report: (report.score, report.path))
        order = {report.path: at for at, report in enumerate(failing)}
        entries.sort(
            key=lambda entry: (
                gravest_first(entry[0])[:2],
                -len(entry[1]),
                order.get(entry[0].skill, len(order)),
                entry[0].skill,
            )
        )
        shown = (
            entries
            if everything
            else [entry for entry in entries if entry[0].severity is not Severity.INFO][:_MOST_LISTED]
        )
        for severity, title in _SECTIONS.items():
            if own := [entry for entry in shown if entry[0].severity is severity]:
                self.screen.heading(title)
            for finding, others in own:
                self._finding(finding, self.base)
                if others:
                    names = listed([os.path.basename(skill) for skill in others], len(others) if everything else 4)
                    self.screen.paragraph((f"Shared by {len(others) + 1:,} skills. Also in: ", "dim"), names, indent=4)
        self._rest(entries[len(shown) :])
        self._failing(failing, everything=everything)
        self.screen.line()

    def _rest(self, entries: list[Entry]) -> None:
        if not entries:
            return
        counts = Counter((finding.severity, finding.code) for finding, _ in entries)
        ranked = sorted(counts.items(), key=lambda item: (list(Severity).index(item[0][0]), -item[1]))
        self.screen.heading("Not listed")
        rows = [((LABELS[severity], _STYLES[severity]), code, f"{count:,}") for (severity, code), count in ranked]
        self.screen.table(["severity", "rule", "findings"], rows)
        self.screen.line(f"To list those of a rule: {self.command('check', f'--only {rows[0][1]}')}", indent=2)

    def _failing(self, failing: list[SkillReport], *, everything: bool) -> None:
        if failing:
            self.screen.heading("Failed")
        for report in failing if everything else failing[:_MOST_LISTED]:
            self.screen.line(f"{near(report.path, self.base)}: ", (_why_failed(report), "red"), indent=2)
        if len(failing) > _MOST_LISTED and not everything:
            self.screen.line(f"{len(failing) - _MOST_LISTED:,} more: {self.command('check', '--all')}", indent=2)


def _why_failed(report: SkillReport) -> str:
    if dangers := sorted({finding.code for finding in report.findings if finding.is_danger}):
        return listed(dangers)
    if not report.whole:
        return "not all of it could be read"
    return f"a score of {report.score}, under {GATE}" if report.score < GATE else tally(report.new_findings)
