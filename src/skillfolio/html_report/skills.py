"""Each skill as the page shows it, with its findings, and how the page refers to skills and folders."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from skillfolio.audit.delta_view import what_changed
from skillfolio.checks.rule import Severity
from skillfolio.checks.static.results import Finding, SkillReport
from skillfolio.contracts.base import Json
from skillfolio.contracts.inventory import Delta, Scope, SkillRecord
from skillfolio.contracts.skill_ids import lone_label
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.html_report.privacy import Privacy
from skillfolio.html_report.report_data import ReportData
from skillfolio.providers.agents import CUSTOM
from skillfolio.providers.usage.view import describe_uses
from skillfolio.text.cost import listing_tokens


class DisplayNames:
    """Where there is one root, its label tells nothing apart and is left off."""

    def __init__(self, findings: VerifiedAnalysis) -> None:
        manifest = findings.manifest
        self._label = lone_label([root.label for root in manifest.scope.roots])
        self.number = {skill.id: at for at, skill in enumerate(manifest.skills)}
        self.folders = {skill.id: self.short(skill.pack).removesuffix(":") for skill in manifest.skills}
        self._names = findings.names

    def label(self, skill: str) -> str:
        """Return a skill's name, or the shortest path that tells it from its namesakes. It may be a folder's id."""
        return self._names.get(skill) or self.short(skill).removesuffix(":")

    def short(self, sentence: str) -> str:
        return self._label.sub("", sentence) if self._label else sentence


MOST_FINDINGS = 12_000
MOST_FINDINGS_OF_A_SKILL = 25
_LONGEST_DESCRIPTION = 1024
_LONGEST_MESSAGE = 400

UNCHECKED = {
    "changed since": "This skill has changed since the audit, so its findings would be of other text. Audit again.",
    "gone": "This skill is no longer where the audit found it, or cannot be read there, so it was not checked.",
}


def skill_rows(
    report_data: ReportData,
    naming: DisplayNames,
    text_of: Callable[[str], int | None],
    privacy: Privacy,
) -> list[Json]:
    """What a skill lacks is left out of its row, since there may be ten thousand."""
    findings, changes = report_data.findings, changes_of(report_data.delta)
    rows = []
    for skill in findings.manifest.skills:
        source, copies = findings.analysis.sources.get(skill.id), findings.copies.get(skill.id)
        delta, change = changes.get(skill.id, (None, None))
        row = {
            "id": skill.id,
            "name": skill.name,
            "label": label if (label := naming.label(skill.id)) != skill.name else None,
            "folder": naming.folders[skill.id],
            "description": privacy.line(skill.description, _LONGEST_DESCRIPTION),
            "tokens": _list_tokens(skill, findings.manifest.scope, is_listed=source is None or source.listed),
            "files": len(skill.files),
            "agents": [agent for agent in skill.agents if agent != CUSTOM.name] or None,
            "copy_of": naming.number[copies[0]] if copies else None,
            "text": text_of(skill.id),
            "delta": delta,
            "change": change,
            "usage": findings.usage and describe_uses(findings.usage.total(skill.id)),
        }
        rows.append({key: value for key, value in row.items() if value is not None})
    return rows


def changes_of(delta: Delta) -> dict[str, tuple[str, str]]:
    """By id: the kind of change, and its particulars. A first audit has none."""
    if not delta.has_baseline:
        return {}
    changes = dict.fromkeys(delta.added, ("added", ""))
    edits = {change.id: what_changed(change) for change in delta.changed}
    changes |= {skill: ("changed", words) for skill, words in edits.items()}
    for move in delta.moved:
        changes[move.new] = ("moved", "; ".join(filter(None, [f"from {move.old}", edits.get(move.new)])))
    return changes | dict.fromkeys(delta.removed, ("removed", "")) | dict.fromkeys(delta.unread, ("unread", ""))


def check_rows(skills: Sequence[SkillRecord], checks: Mapping[str, SkillReport], privacy: Privacy) -> dict[str, Json]:
    """Return more fields for the skills' rows, by id."""
    allowance = _allowance([len(report.findings) for report in checks.values()])
    return {skill.id: _check(skill, checks.get(skill.id), allowance, privacy) for skill in skills}


def _allowance(counts: list[int]) -> int:
    """How many findings each skill may list, so that all fit. The gravest always does."""
    choices = range(MOST_FINDINGS_OF_A_SKILL, 1, -1)
    return next((most for most in choices if sum(min(count, most) for count in counts) <= MOST_FINDINGS), 1)


def _check(skill: SkillRecord, report: SkillReport | None, allowance: int, privacy: Privacy) -> Json:
    if report is None or report.hash != skill.hash:
        return {"unchecked": "changed since" if report else "gone"}
    found = report.findings
    counts = Counter(finding.severity for finding in found)
    return {
        "check": {
            "score": report.score,
            "passed": report.passed,
            "counts": [counts[severity] for severity in Severity],
            "codes": list(dict.fromkeys(finding.code for finding in found)),
            "findings": [_finding(finding, privacy) for finding in found[:allowance]],
        }
    }


def _finding(finding: Finding, privacy: Privacy) -> tuple[str, ...]:
    file, line, _ = finding.place
    message, fix = (privacy.line(words, _LONGEST_MESSAGE) for words in (finding.message, finding.fix))
    return finding.severity, finding.code, f"{file}:{line}" if line else file, message, fix


def _list_tokens(skill: SkillRecord, scope: Scope, *, is_listed: bool) -> int:
    """Return the most that its entry takes in any agent's list."""
    if known := [scope.lists[agent] for agent in skill.agents if scope.lists and agent in scope.lists]:
        return max(costs.skills.get(skill.path, 0) for costs in known)
    return listing_tokens(skill.name, skill.description) if is_listed else 0
