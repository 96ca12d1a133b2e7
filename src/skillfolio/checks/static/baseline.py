"""The findings that a team already knows of, in a file that it commits."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.finding import Finding, SkillReport
from skillfolio.contracts.decoding import decode
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.secrets.redaction import redact
from skillfolio.workbench.files import write_atomically
from skillfolio.workbench.inputs import read_input

FORMAT_VERSION = 1


def read_baseline(path: Path) -> Counter[str]:
    """How often each fingerprint is known."""
    try:
        document = json.loads(decode(read_input(path)).text)
        if (version := document["skillfolio_baseline"]) > FORMAT_VERSION:
            raise SkillfolioError(f"The baseline {path} has format {version}.", "Upgrade skillfolio to read it.")
        return Counter(entry["fingerprint"] for entry in document["findings"])
    except OSError as error:
        cause, remedy = f"cannot be read ({error.strerror})", "Make it with --write-baseline."
    except json.JSONDecodeError as error:
        cause, remedy = f"is not valid JSON at line {error.lineno}", "Mend that line, or delete it and write it anew."
    except (KeyError, TypeError, ValueError, RecursionError):
        cause, remedy = "is some other file", "Name one that --write-baseline made."
    raise SkillfolioError(f"The baseline {path} {cause}.", remedy)


def write_baseline(path: Path, reports: Sequence[SkillReport]) -> None:
    if path.exists() and path.stat().st_size:
        # Only a baseline is ever replaced.
        read_baseline(path)
    entries = sorted(
        json.dumps(
            {"skill": report.name, "file": redact(one.place.file), "code": one.code, "fingerprint": one.fingerprint},
            ensure_ascii=False,
        )
        for report in reports
        for one in report.findings
        if one.severity is not Severity.INFO
    )
    # A finding a line, in order, so that a change reads well in a diff.
    lines = ",\n".join(f"  {entry}" for entry in entries)
    write_atomically(path, f'{{"skillfolio_baseline": {FORMAT_VERSION}, "findings": [\n{lines}\n]}}\n'.encode())


def against_baseline(reports: Iterable[SkillReport], known: Counter[str]) -> list[SkillReport]:
    left = known.copy()

    def marked(finding: Finding) -> Finding:
        if finding.suppressed or not left[finding.fingerprint]:
            return finding
        left[finding.fingerprint] -= 1
        return finding._replace(in_baseline=True)

    return [report._replace(all_findings=tuple(map(marked, report.all_findings))) for report in reports]
