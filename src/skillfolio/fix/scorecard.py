"""Which of a scorecard's faults `skillfolio fix` would mend without asking."""

from pathlib import Path

from skillfolio.checks.fixable import tier_of
from skillfolio.checks.scorecard.card import SCORECARD, judge
from skillfolio.checks.scorecard.results import Fixes, RuleResult, Scorecard
from skillfolio.checks.scorecard.rules import Subject
from skillfolio.contracts.paths import from_text
from skillfolio.skill.model import Skill
from skillfolio.workbench.settings import Settings


def split_fixes(card: Scorecard, settings: Settings) -> Fixes:
    """A fault is automatic only if it is gone once the safe repairs are made, in memory."""
    faults = list({error.id: error for error in (*card.errors, *card.warnings) if _is_confirmed(error)}.values())
    candidates = [result for result in faults if result.failures and tier_of(result.id) == "safe"]
    repaired = _repaired(Path(from_text(card.folder)), settings) if candidates else None
    mended = [
        result
        for result in candidates
        if repaired and not judge(SCORECARD.by_code[result.id], Subject(repaired)).failures
    ]
    return Fixes(mended, [result for result in faults if result not in mended])


def _is_confirmed(result: RuleResult) -> bool:
    return any(finding.confirmed for finding in result.findings)


def _repaired(folder: Path, settings: Settings) -> Skill | None:
    # Few scorecards get this far, and the rest are spared the import.
    from skillfolio.fix.survey import Mirroring, find_subjects, survey

    plan = survey(find_subjects([folder], Mirroring(), settings), settings, lambda _: False).plan
    return plan.repaired[folder].skill if folder in plan.repaired else None
