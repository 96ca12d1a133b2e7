"""`check --json`."""

from collections import Counter

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.finding import GATE, Finding, SkillReport
from skillfolio.checks.static.outcome import Outcome
from skillfolio.contracts.base import Json


def check_json(outcome: Outcome) -> Json:
    severities = Counter(finding.severity for finding in outcome.findings)
    return {
        "surface": outcome.surface,
        "gate": GATE,
        "passed": outcome.passed,
        "complete": outcome.complete,
        "counts": {
            **{severity.value: severities[severity] for severity in Severity},
            "in_baseline": sum(finding.in_baseline for finding in outcome.findings),
            "suppressed": len(outcome.suppressed),
            "excluded": outcome.excluded,
        },
        "failing": [report.path for report in outcome.failing],
        "skills": [_skill(report) for report in outcome.reports],
        "findings": [finding_json(finding) for finding in outcome.findings],
        "shared": [
            {"pack": one.pack, "code": one.findings[0].code, "message": one.findings[0].message, "skills": one.skills}
            for one in outcome.shared
        ],
        "suppressed": [finding_json(finding) | {"reason": finding.suppressed} for finding in outcome.suppressed],
        "problems": outcome.problems,
    }


def _skill(report: SkillReport) -> Json:
    facts = {name: getattr(report, name) for name in ("path", "name", "hash", "score", "passed", "efficiency_notes")}
    return facts | {"evaluation_gaps": [gap._asdict() for gap in report.evaluation_gaps]}


def finding_json(finding: Finding) -> Json:
    return {
        "code": finding.code,
        "category": finding.category,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "blocking": finding.severity is Severity.ERROR,
        "fails_gate": finding.is_danger,
        "skill": finding.skill,
        "path": finding.path,
        "file": finding.place.file,
        "line": finding.place.line,
        "context": finding.place.context,
        "message": finding.message,
        "fix": finding.fix,
        "fingerprint": finding.fingerprint,
        "in_baseline": finding.in_baseline,
    }
