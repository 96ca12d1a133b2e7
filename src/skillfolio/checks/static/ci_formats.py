"""The static check as SARIF 2.1.0, within what GitHub code scanning supports, and as GitHub workflow commands."""

import gzip
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from skillfolio import __version__
from skillfolio.checks.rule import Severity
from skillfolio.checks.static.labels import each_once, near, summary
from skillfolio.checks.static.results import CheckOutcome, Finding, gravest_first
from skillfolio.checks.static.run import CHECK
from skillfolio.contracts.base import Json
from skillfolio.contracts.paths import from_text
from skillfolio.projects.git import repository_of
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import counted, printable

# GitHub rejects an upload past either of these.
MAX_RESULTS = 25_000
MAX_GZIP_BYTES = 10_000_000

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_BASE = "SRCROOT"


def check_sarif(outcome: CheckOutcome, cwd: Path) -> Json:
    """Return the log of the findings that are neither suppressed nor in the baseline, gravest first.

    GitHub reads neither `suppressions` nor `baselineState`, and would make an alert of every result.
    """
    findings = sorted((finding for report in outcome.reports for finding in report.new_findings), key=gravest_first)
    root, kept = _source_root(outcome, cwd), min(len(findings), MAX_RESULTS)
    while True:
        log = _log(outcome, findings[:kept], len(findings) - kept, root)
        if not kept or len(gzip.compress(json.dumps(log, indent=1).encode(), 1)) <= MAX_GZIP_BYTES:
            return log
        kept //= 2


def _source_root(outcome: CheckOutcome, cwd: Path) -> Path:
    """Return the top of the repository that holds the skills, or else the nearest folder that holds them and `cwd`."""
    folders = [from_text(report.path) for report in outcome.reports] or [str(cwd)]
    return repository_of(Path(os.path.commonpath(folders))) or Path(os.path.commonpath([cwd, *folders]))


def _log(outcome: CheckOutcome, findings: list[Finding], left_out: int, root: Path) -> Json:
    codes = sorted({finding.code for finding in findings})
    seen: Counter[tuple[str, str]] = Counter()
    results = []
    for finding in findings:
        seen[key := (finding.path, finding.fingerprint)] += 1
        fingerprint = f"{finding.fingerprint}:{seen[key]}"
        # GitHub reads only the first of these.
        fingerprints = {"primaryLocationLineHash": fingerprint, "skillfolio/v1": fingerprint}
        results.append(
            _result(finding, root) | {"ruleIndex": codes.index(finding.code), "partialFingerprints": fingerprints}
        )
    notifications: list[Json] = [
        {
            "level": "error" if problem.blocking else "warning",
            "message": _message(problem.message),
            "locations": [_location(problem.path, problem.line, root)],
        }
        for problem in outcome.problems
    ]
    if left_out:
        message = f"The {left_out:,} least severe findings are left out, to fit GitHub's limits. --json lists them all."
        notifications.append({"level": "warning", "message": _message(message)})
    run = {
        "tool": {"driver": {"name": "skillfolio", "version": __version__, "rules": list(map(_rule, codes))}},
        "originalUriBaseIds": {_BASE: {"uri": Path(redact(str(root))).as_uri().removesuffix("/") + "/"}},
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


def _result(finding: Finding, root: Path) -> Json:
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": _message(f"{finding.message} {finding.fix}"),
        "locations": [_location(finding.path, finding.place.line, root)],
        "properties": {"confidence": finding.confidence, "category": finding.category},
    }


def _message(text: str) -> Json:
    # In a SARIF message, brackets make a link and braces a placeholder.
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}


def _location(path: str, line: int | None, root: Path) -> Json:
    # GitHub cannot show a result in a symbolic link.
    file = Path(os.path.relpath(os.path.realpath(from_text(path)), root))
    artifact = {"uri": quote(os.fsencode(redact(file.as_posix()))), "uriBaseId": _BASE}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}


_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def check_github(outcome: CheckOutcome, base: Path) -> Iterator[str]:
    for problem in outcome.problems:
        level = "error" if problem.blocking else "warning"
        yield _command(level, problem.message, file=near(problem.path, base), title=problem.code)
    for finding, others in sorted(each_once(outcome), key=lambda entry: gravest_first(entry[0])):
        also = f" The same holds for {counted(len(others), 'more skill')} in this folder." if others else ""
        yield _command(
            _COMMANDS[finding.severity],
            f"{finding.message} {finding.fix}{also}",
            file=near(finding.path, base),
            line=str(finding.place.line or 1),
            title=finding.code,
        )
    yield summary(outcome)


def _command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{key}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    return f"::{name} {listed}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(redact(text)).replace("%", "%25")
