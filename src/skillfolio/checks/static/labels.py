"""What the views of the static check say alike."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.results import CheckOutcome, Finding
from skillfolio.contracts.paths import to_text
from skillfolio.text.display import counted

LABELS = {Severity.ERROR: "ERROR", Severity.WARNING: "WARN", Severity.INFO: "INFO"}


def near(path: str, base: Path) -> str:
    """From the working directory, if it lies there."""
    file, here = Path(path), to_text(base)
    return file.relative_to(here).as_posix() if file.is_relative_to(here) else path


def where(finding: Finding, base: Path) -> str:
    return near(finding.path, base) + (f":{finding.place.line}" if finding.place.line else "")


def tally(findings: Iterable[Finding]) -> str:
    count = Counter(finding.severity for finding in findings)
    errors, warnings = counted(count[Severity.ERROR], "error"), counted(count[Severity.WARNING], "warning")
    return f"{errors}, {warnings}, {count[Severity.INFO]:,} info"


def set_aside(outcome: CheckOutcome) -> str:
    counts = {
        "in the baseline": sum(finding.in_baseline for finding in outcome.findings),
        "suppressed": len(outcome.suppressed),
        "excluded by the settings": outcome.excluded,
    }
    said = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    return f"Not shown: {said}." if said else ""


def summary(outcome: CheckOutcome) -> str:
    failing = len(outcome.failing)
    verdict = f"{failing:,} failed" if failing else "none failed"
    new = tally(finding for finding in outcome.findings if not finding.in_baseline)
    unread = "" if outcome.complete else " Not everything could be read."
    return f"Checked {counted(len(outcome.reports), 'skill')}: {verdict}. {new}.{unread} {set_aside(outcome)}".strip()


def each_once(outcome: CheckOutcome) -> Iterator[tuple[Finding, list[str]]]:
    """Each new finding. One that several skills share comes once, with the folders of the others."""
    folded = {finding for group in outcome.shared for finding in group.findings}
    for group in outcome.shared:
        first = group.findings[0]
        yield first, [skill for skill in group.skills if skill != first.skill]
    yield from ((finding, []) for finding in outcome.findings if not finding.in_baseline and finding not in folded)
