"""The owner's reasons for not hearing of a finding again."""

import difflib
import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from skillfolio.checks.static.catalog import CHECK
from skillfolio.checks.static.finding import Finding, SkillReport
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import composed, from_text
from skillfolio.workbench.settings import Suppression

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
        reason = next((one.reason for one in suppressions if _covers(one, finding)), "")
        return finding._replace(suppressed=reason) if reason else finding

    return [report._replace(all_findings=tuple(map(marked, report.all_findings))) for report in reports]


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
