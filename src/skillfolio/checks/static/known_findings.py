"""Findings that fail nothing: those in a team's baseline file, and those that the owner suppressed."""

import difflib
import glob
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.results import Finding, SkillReport
from skillfolio.checks.static.run import CHECK
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import composed, from_text
from skillfolio.secrets.redaction import redact
from skillfolio.text.decoding import decode
from skillfolio.workbench.files import read_input, write_atomically
from skillfolio.workbench.settings import Suppression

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
            {
                "skill": report.name,
                "file": redact(finding.place.file),
                "code": finding.code,
                "fingerprint": finding.fingerprint,
            },
            ensure_ascii=False,
        )
        for report in reports
        for finding in report.findings
        if finding.severity is not Severity.INFO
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


# One slip in four letters.
_CLOSE = 0.75


def require_known_codes(codes: Iterable[str]) -> None:
    if unknown := min(set(codes) - CHECK.keys(), default=None):
        guess = "".join(f"Did you mean {match}? " for match in difflib.get_close_matches(unknown, CHECK, 1))
        raise SkillfolioError(
            f"{unknown}, in --only or the settings' `suppress`, is no rule of `check`.",
            f"{guess}`skillfolio rules` lists them.",
        )


def suppress(reports: Iterable[SkillReport], suppressions: Sequence[Suppression]) -> list[SkillReport]:
    def marked(finding: Finding) -> Finding:
        reason = next((suppression.reason for suppression in suppressions if _covers(suppression, finding)), "")
        return finding._replace(suppressed=reason) if reason else finding

    return [report._replace(all_findings=tuple(map(marked, report.all_findings))) for report in reports]


def is_suppressed(finding: Finding, suppressions: Iterable[Suppression]) -> bool:
    return any(_covers(suppression, finding) for suppression in suppressions)


def likely_typos(suppressions: Iterable[Suppression], folders: Sequence[str]) -> Iterator[str]:
    """A line for each `skill` that fits none of these folders, but nearly. Others are for skills not checked now."""
    for pattern in dict.fromkeys(map(_skill_pattern, suppressions)):
        ends = {_end_of(folder, pattern): folder for folder in folders}
        if any(fnmatchcase(end, pattern) for end in ends):
            continue
        by_case = {end.casefold(): end for end in ends}
        for match in difflib.get_close_matches(pattern.casefold(), by_case, 1, _CLOSE):
            guess = by_case[match]
            if not _has_neighbour(ends[guess], pattern):
                yield f'A suppression names the skill "{pattern}", which fits no folder here. Did you mean "{guess}"?'


def _has_neighbour(folder: str, pattern: str) -> bool:
    """Where `pdf-v1` is checked alone, a `pdf-v2` beside it is no typo."""
    above = os.path.join(from_text(folder), *[os.pardir] * (1 + pattern.count("/")))
    return bool(glob.glob(pattern, root_dir=above))


def _skill_pattern(suppression: Suppression) -> str:
    return suppression.skill.removeprefix("./").strip("/")


def _end_of(folder: str, pattern: str) -> str:
    return "/".join(composed(folder).replace(os.sep, "/").split("/")[-1 - pattern.count("/") :])


def _covers(suppression: Suppression, finding: Finding) -> bool:
    # By its folder, since a skill could give itself any name.
    pattern = _skill_pattern(suppression)
    return (
        suppression.code == finding.code
        and fnmatchcase(_end_of(finding.skill, pattern), pattern)
        and fnmatchcase(composed(finding.place.file), suppression.file.removeprefix("./"))
    )
