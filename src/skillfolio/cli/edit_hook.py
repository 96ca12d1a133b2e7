"""`check --hook`: the protocol of Claude Code's PostToolUse hook."""

import json
import sys
from pathlib import Path
from typing import NoReturn

import typer

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.labels import LABELS, where
from skillfolio.checks.static.results import CheckOutcome
from skillfolio.cli import common
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import printable

_MOST_TOLD = 10
# On this code the agent is shown standard error. On 1, only the user is.
_TELL_THE_AGENT = 2


def edited_files() -> list[Path]:
    try:
        event = json.loads(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
        file = event["tool_input"].get("file_path")
        return [Path(event.get("cwd") or "", file)] if file else []
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        common.warn(
            "--hook found no tool event on standard input. Run it as a PostToolUse hook, or give a PATH instead."
        )
        raise typer.Exit(1) from None


def answer(outcome: CheckOutcome) -> NoReturn:
    """An error interrupts the agent, a warning informs it, and otherwise it hears nothing."""
    findings = [
        finding
        for report in outcome.reports
        for finding in report.new_findings
        if finding.severity is not Severity.INFO
    ]
    lines = [
        *(f"{problem.path}: {problem.message}" for problem in outcome.problems if problem.blocking),
        *(
            f"[{LABELS[finding.severity]}] {finding.code} @ {where(finding, Path.cwd())}:"
            f" {finding.message} {finding.fix}"
            for finding in findings
        ),
    ]
    more = [f"`skillfolio check` lists {len(lines) - _MOST_TOLD:,} more."] if len(lines) > _MOST_TOLD else []
    text = "\n".join(["skillfolio checked the edited skill:", *map(printable, map(redact, lines[:_MOST_TOLD])), *more])
    if not outcome.passed or any(finding.severity is Severity.ERROR for finding in findings):
        print(text, file=sys.stderr)
        raise typer.Exit(_TELL_THE_AGENT)
    if lines:
        print(json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": text}}))
    raise typer.Exit
