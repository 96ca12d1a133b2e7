"""`check --format github`: workflow commands, which GitHub Actions shows beside the lines of a change."""

from collections.abc import Iterator
from pathlib import Path

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.finding import gravest_first
from skillfolio.checks.static.outcome import Outcome
from skillfolio.report.check_words import each_once, near, summary
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import counted, printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def check_github(outcome: Outcome, base: Path) -> Iterator[str]:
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
