"""The lifecycle audit as JSON, field for field as `gz skill audit --json` gives it."""

from typing import Any

from skillfolio.checks.lifecycle.audit import Audit
from skillfolio.checks.lifecycle.review_rules import review_stale


def lifecycle_json(audit: Audit, *, strict: bool) -> dict[str, Any]:
    project = audit.project
    return {
        "valid": not audit.errors,
        "checked_skills": len(project.members),
        "checked_roots": [project.shown(root) for root in (project.canonical, *project.mirrors)],
        "issues": [
            {
                "severity": issue.severity.value,
                "code": issue.code,
                "path": issue.path,
                "message": issue.message,
                "blocking": issue.blocking,
            }
            for issue in audit.issues
        ],
        "strict": strict,
        "success": audit.passes(strict=strict),
        "error_count": audit.errors,
        "warning_count": audit.warnings,
        "blocking_error_count": audit.errors,
        "non_blocking_warning_count": audit.warnings,
        "max_review_age_days": audit.max_review_age_days,
        "stale_review_count": sum(issue.code == review_stale.code for issue in audit.issues),
    }
