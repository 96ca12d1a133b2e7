"""A sync of the wiki as JSON."""

from skillfolio.contracts.base import Json
from skillfolio.orchestrator.results import Sync


def sync_json(sync: Sync) -> Json:
    return {
        "staging": sync.staging,
        "pages": len(sync.report.pages),
        "added": sync.changes.added,
        "updated": sync.changes.updated,
        "removed": sync.changes.removed,
        "left_alone": sync.report.left_alone,
        "hidden": sync.hidden,
        "days_dropped": sync.changes.days_dropped,
        "other_roots": [{"root": root, "skills": count} for root, count in sync.other_roots.items()],
    }
