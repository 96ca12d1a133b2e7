"""Plans as JSON."""

from skillfolio.contracts.base import Json
from skillfolio.contracts.paths import to_text
from skillfolio.migration.plans.shelf import Shelved


def summary_json(stored: Shelved) -> Json:
    filed, plan = stored.filed, stored.filed.plan
    return {
        "id": filed.id,
        "status": stored.status,
        "kind": plan.kind,
        "decision": plan.decision,
        "run": plan.run,
        "title": plan.title,
        "made": filed.made,
        "path": to_text(stored.path),
        "backup": stored.backup and to_text(stored.backup.folder),
    }


def plan_json(stored: Shelved, next_command: str | None) -> Json:
    filed, plan = stored.filed, stored.filed.plan
    accepted = set(filed.accepted)
    return summary_json(stored) | {
        "moves": plan.moves,
        "writes": plan.change.writes,
        "references": plan.edits,
        "losses": [vars(loss) | {"accepted": loss.name in accepted} for loss in plan.losses],
        "regressions": [loss.name for loss in filed.regressions],
        "trials": plan.trials,
        "review": vars(filed.review) | {"approved": filed.review.approved and filed.is_as_reviewed},
        "drafts": plan.drafts,
        "by_hand": plan.by_hand,
        "notes": plan.notes,
        "next": next_command,
    }
