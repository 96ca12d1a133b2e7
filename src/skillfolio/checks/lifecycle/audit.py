"""Apply every lifecycle rule to one project, on one day."""

from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from skillfolio.checks.lifecycle import (
    content_rules,  # noqa: F401  # noqa: F401  # noqa: F401
    field_rules,  # noqa: F401
    mirror_rules,  # noqa: F401
    state_rules,  # noqa: F401  # noqa: F401
)
from skillfolio.checks.lifecycle.drift import mirror_drift
from skillfolio.checks.lifecycle.project import Project
from skillfolio.checks.lifecycle.rules import DECLARED, FOLDER, PARITY, ROOT, Audited, Mirrors
from skillfolio.checks.lifecycle.schema import MAX_REVIEW_AGE_DAYS
from skillfolio.checks.rule import Hit, Rule, Severity

__all__ = ["DECLARED", "FOLDER", "LIFECYCLE", "PARITY", "ROOT"]

# The order of the manual and of `skillfolio rules`.
_ORDER = """
    SKA-CANONICAL-ROOT-EMPTY SKA-CANONICAL-DIR-NOT-KEBAB SKA-CANONICAL-SKILL-FILE-MISSING
    SKA-CANONICAL-FRONTMATTER-MISSING SKA-CANONICAL-CHECKOUT-BROKEN
    SKA-BODY-OVERSIZED SKA-BODY-UNFINISHED
    SKA-NAME-MISSING SKA-NAME-MISMATCH SKA-NAME-NOT-KEBAB SKA-REQUIRED-FIELD-MISSING SKA-DESCRIPTION-TOO-LONG
    SKA-CAPABILITY-FIELD-EMPTY SKA-METADATA-SKILL-VERSION-EMPTY SKA-METADATA-SKILL-VERSION-INVALID
    SKA-METADATA-FRAMEWORK-VERSION-EMPTY SKA-METADATA-FRAMEWORK-VERSION-INVALID SKA-METADATA-AUTHOR-EMPTY
    SKA-METADATA-LAYER-INVALID
    SKA-MANPAGE-MISSING SKA-MANPAGE-HEADING SKA-MANPAGE-INDEX-MISSING
    SKA-LAST-REVIEWED-INVALID SKA-LAST-REVIEWED-STALE SKA-LAST-REVIEWED-AGING
    SKA-LIFECYCLE-STATE-INVALID SKA-LIFECYCLE-TRANSITION-FIELDS-INCOMPLETE SKA-LIFECYCLE-TRANSITION-FROM-INVALID
    SKA-LIFECYCLE-TRANSITION-DATE-INVALID SKA-LIFECYCLE-TRANSITION-NOOP SKA-LIFECYCLE-TRANSITION-UNSUPPORTED
    SKA-DEPRECATION-FIELD-FORBIDDEN SKA-DEPRECATION-FIELD-MISSING SKA-DEPRECATION-DATE-INVALID
    SKA-RETIREMENT-DATE-INVALID
    SKA-MIRROR-DIR-MISSING SKA-MIRROR-DIR-UNEXPECTED SKA-MIRROR-DIR-NOT-KEBAB SKA-MIRROR-SKILL-FILE-MISSING
    SKA-MIRROR-FRONTMATTER-MISSING SKA-MIRROR-NAME-MISSING SKA-MIRROR-NAME-MISMATCH SKA-MIRROR-FIELD-DRIFT
    SKA-MIRROR-BODY-DRIFT SKA-MIRROR-ASSET-MISSING SKA-MIRROR-ASSET-DRIFT SKA-MIRROR-ASSET-UNEXPECTED
    SKA-MIRROR-RUN-BIT-DRIFT
"""

for _rules in (ROOT, FOLDER, DECLARED, PARITY):
    _rules.sort(_ORDER.split())
LIFECYCLE: tuple[Rule[Any], ...] = (*ROOT, *FOLDER, *DECLARED, *PARITY)


class Issue(NamedTuple):
    """Issues sort by their fields, in this order."""

    path: str
    code: str
    message: str
    severity: Severity

    @property
    def blocking(self) -> bool:
        return self.severity is Severity.ERROR


@dataclass(frozen=True)
class Audit:
    project: Project
    issues: tuple[Issue, ...]
    max_review_age_days: int
    # Whether copying canonical files would end some of the issues.
    repairable: bool

    @property
    def errors(self) -> int:
        return sum(issue.blocking for issue in self.issues)

    @property
    def warnings(self) -> int:
        return len(self.issues) - self.errors

    def passes(self, *, strict: bool) -> bool:
        return not (self.issues if strict else self.errors)


def audit_lifecycle(project: Project, today: date, max_review_age_days: int = MAX_REVIEW_AGE_DAYS) -> Audit:
    drift = mirror_drift(project)
    hits: list[tuple[Rule[Any], Hit]] = [*ROOT.apply(project), *PARITY.apply(Mirrors(project, drift))]
    for member in project.members.values():
        audited = Audited(project, member, today, max_review_age_days)
        hits += FOLDER.apply(audited)
        if member.fields:
            hits += DECLARED.apply(audited)
    issues = sorted(
        Issue(hit.place.file, rule.code, f"{hit.message} {hit.fix}", hit.severity or rule.severity)
        for rule, hit in hits
    )
    return Audit(project, tuple(issues), max_review_age_days, any(other.copies for other in drift))
