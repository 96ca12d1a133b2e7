"""`check --format sarif`: a SARIF 2.1.0 log."""

import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from skillfolio import __version__
from skillfolio.checks.rule import Severity
from skillfolio.checks.static.catalog import CHECK
from skillfolio.checks.static.finding import Finding
from skillfolio.checks.static.outcome import Outcome
from skillfolio.contracts.base import Json
from skillfolio.contracts.paths import from_text
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_BASE = "SRCROOT"


def check_sarif(outcome: Outcome, base: Path, *, has_baseline: bool) -> Json:
    """Files under `base` are named from it, as a code host expects."""
    findings = [*outcome.findings, *outcome.suppressed]
    codes = sorted({finding.code for finding in findings})
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        seen[finding.fingerprint] += 1
        result = _result(finding, base) | {
            "ruleIndex": codes.index(finding.code),
            "partialFingerprints": {"skillfolio/v1": f"{finding.fingerprint}:{seen[finding.fingerprint]}"},
        }
        if has_baseline:
            result["baselineState"] = "unchanged" if finding.in_baseline else "new"
        results.append(result)
    notifications = [
        {
            "level": "error" if one.blocking else "warning",
            "message": _message(one.message),
            "locations": [_location(one.path, one.line, base)],
        }
        for one in outcome.problems
    ]
    run = {
        "tool": {"driver": {"name": "skillfolio", "version": __version__, "rules": list(map(_rule, codes))}},
        "originalUriBaseIds": {_BASE: {"uri": Path(redact(str(base))).as_uri().rstrip("/") + "/"}},
        "invocations": [{"executionSuccessful": outcome.complete, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(code: str) -> Json:
    rule = CHECK[code]
    what, why, limits = rule.explanation
    return {
        "id": code,
        "shortDescription": {"text": what},
        "fullDescription": {"text": why},
        "help": {"text": f"{what} {why} {limits}".strip()},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": [rule.category]},
    }


def _result(finding: Finding, base: Path) -> Json:
    reasons = [{"kind": "external", "justification": finding.suppressed}] if finding.suppressed else []
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": _message(f"{finding.message} {finding.fix}"),
        "locations": [_location(finding.path, finding.place.line, base)],
        "suppressions": reasons,
        "properties": {"confidence": finding.confidence, "category": finding.category},
    }


def _message(text: str) -> Json:
    # In a SARIF message, brackets make a link and braces a placeholder.
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}


def _location(path: str, line: int | None, base: Path) -> Json:
    file = Path(from_text(path))
    if file.is_relative_to(base):
        artifact = {"uri": quote(os.fsencode(redact(file.relative_to(base).as_posix()))), "uriBaseId": _BASE}
    else:
        artifact = {"uri": Path(redact(str(file))).as_uri()}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}
