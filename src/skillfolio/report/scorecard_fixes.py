"""Which of a scorecard's faults `skillfolio fix` would mend without asking."""

from pathlib import Path

from skillfolio.checks.fixable import tier_of
from skillfolio.checks.scorecard.card import judge
from skillfolio.checks.scorecard.catalog import SCORECARD
from skillfolio.checks.scorecard.results import Card, Fixes, Result
from skillfolio.checks.scorecard.subject import Subject
from skillfolio.contracts.paths import from_text
from skillfolio.skill.model import Skill
from skillfolio.workbench.settings import Settings


def split_fixes(card: Card, settings: Settings) -> Fixes:
    """A fault is automatic only if it is gone once the safe repairs are made, in memory."""
    faults = list({one.id: one for one in (*card.errors, *card.warnings) if _is_confirmed(one)}.values())
    candidates = [one for one in faults if one.failures and tier_of(one.id) == "safe"]
    repaired = _repaired(Path(from_text(card.folder)), settings) if candidates else None
    mended = [
        one for one in candidates if repaired and not judge(SCORECARD.by_code[one.id], Subject(repaired)).failures
    ]
    return Fixes(mended, [one for one in faults if one not in mended])


def _is_confirmed(result: Result) -> bool:
    return any(finding.confirmed for finding in result.findings)


def _repaired(folder: Path, settings: Settings) -> Skill | None:
    # Few scorecards get this far, and the rest are spared the import.
    from skillfolio.migration.repairs.survey import Mirroring, find_subjects, survey

    plan = survey(find_subjects([folder], Mirroring(), settings), settings, lambda _: False).plan
    return plan.repaired[folder].skill if folder in plan.repaired else None
