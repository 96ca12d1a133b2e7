"""The lifecycle audit of one project, on one day."""

from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from skillfolio.checks.lifecycle.catalog import DECLARED, FOLDER, PARITY, ROOT
from skillfolio.checks.lifecycle.drift import mirror_drift
from skillfolio.checks.lifecycle.project import Project
from skillfolio.checks.lifecycle.rules import Audited, Mirrors
from skillfolio.checks.lifecycle.schema import MAX_REVIEW_AGE_DAYS
from skillfolio.checks.rule import Hit, Rule, Severity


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
    return Audit(project, tuple(issues), max_review_age_days, any(one.copies for one in drift))
