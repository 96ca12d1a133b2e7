"""The owner's reasons for not hearing of a finding again."""

import difflib
import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from skillfolio.checks.static.catalog import CHECK
from skillfolio.checks.static.finding import Finding, SkillReport
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import composed
from skillfolio.workbench.settings import Suppression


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


def _covers(suppression: Suppression, finding: Finding) -> bool:
    # By its folder, since a skill could give itself any name.
    folder = composed(finding.skill).replace(os.sep, "/")
    pattern = suppression.skill.removeprefix("./").strip("/")
    return (
        suppression.code == finding.code
        and fnmatchcase("/".join(folder.split("/")[-1 - pattern.count("/") :]), pattern)
        and fnmatchcase(composed(finding.place.file), suppression.file.removeprefix("./"))
    )
