"""The documents of `fix --json`."""

from typing import Any

from skillfolio.contracts.paths import to_text
from skillfolio.migration.backups import Backup
from skillfolio.migration.repairs.plan import Item
from skillfolio.migration.repairs.survey import Survey
from skillfolio.report.fix_diff import diff_of, summary_of


def fix_json(survey: Survey, *, applying: bool, backup: Backup | None, undo: str | None) -> dict[str, Any]:
    plan = survey.plan
    return {
        "status": "preview" if not applying else "applied" if backup else "unchanged",
        "id": backup and backup.record.id,
        "backup": backup and to_text(backup.folder),
        "undo": undo,
        "skills": len(survey.subjects.skills),
        "repairs": [
            *(_repair(item, "applied" if applying else "planned") for item in plan.taken),
            *(_repair(item, "left") for item in plan.left),
        ],
        "changed": [write.path for write in backup.record.change.writes] if backup else [],
        "refused": [{"path": to_text(path), "message": str(refusal)} for path, refusal in plan.refused.items()],
        "suppressed": plan.suppressed,
        "unfixable": survey.remainder._asdict(),
        "problems": survey.subjects.problems,
    }


def _repair(item: Item, status: str) -> dict[str, Any]:
    return {
        "id": item.id,
        "repair": item.repair,
        "tier": item.tier,
        "status": status,
        "codes": item.codes,
        "skill": to_text(item.skill),
        "path": to_text(item.path),
        "line": min(item.lines, default=None),
        "summary": summary_of(item),
        "diff": "".join(f"{line}\n" for line in diff_of(item)),
    }


def undo_json(backup: Backup) -> dict[str, Any]:
    return {
        "status": backup.record.status,
        "id": backup.record.id,
        "backup": to_text(backup.folder),
        "restored": [write.path for write in backup.record.change.writes],
    }
