"""`lifecycle --json`, field for field as `gz skill audit --json` gives it."""

from pydantic import Field

from skillfolio.checks.lifecycle.audit import Audit
from skillfolio.checks.lifecycle.state_rules import review_stale
from skillfolio.checks.rule import Severity
from skillfolio.output.models import JsonModel, Output


class IssueJson(JsonModel):
    severity: Severity
    code: str
    path: str
    message: str
    blocking: bool


class LifecycleOutput(Output):
    valid: bool = Field(description="Whether there is no error.")
    checked_skills: int
    checked_roots: list[str]
    issues: list[IssueJson]
    strict: bool
    success: bool = Field(description="Whether it is valid and, with --strict, has no warning.")
    error_count: int
    warning_count: int
    blocking_error_count: int
    non_blocking_warning_count: int
    max_review_age_days: int
    stale_review_count: int


def lifecycle_json(audit: Audit, *, strict: bool) -> LifecycleOutput:
    project = audit.project
    return LifecycleOutput.of(
        audit,
        valid=not audit.errors,
        checked_skills=len(project.members),
        checked_roots=[project.shown(root) for root in (project.canonical, *project.mirrors)],
        strict=strict,
        success=audit.passes(strict=strict),
        error_count=audit.errors,
        warning_count=audit.warnings,
        blocking_error_count=audit.errors,
        non_blocking_warning_count=audit.warnings,
        stale_review_count=sum(issue.code == review_stale.code for issue in audit.issues),
    )
