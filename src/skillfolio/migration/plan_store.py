"""Plans in the workbench. Whether one is applied is read from its backup, so no crash can leave that wrong."""

import re
import shlex
from pathlib import Path
from typing import Literal, NamedTuple

from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.migration.backups import Backup, latest_backup, read_stored, store
from skillfolio.migration.plan import StoredPlan
from skillfolio.workbench.plans import PLANS, plan_files
from skillfolio.workbench.workbench import Workbench

COMMAND = "migrate"

Status = Literal["planned", "blocked", "rejected", "draft", "manual", "applied", "rolled-back", "conflicted"]


class PlanEntry(NamedTuple):
    filed: StoredPlan
    path: Path
    backup: Backup | None

    @property
    def status(self) -> Status:
        filed = self.filed
        state = self.backup and self.backup.record.status
        # A plan that was made anew after its rollback starts afresh.
        if self.backup and not (state == "rolled-back" and self.backup.record.made < filed.made):
            return state if state == "applied" or state == "rolled-back" else "conflicted"
        if not (filed.review.approved and filed.is_as_reviewed):
            return "rejected"
        if not filed.plan.change.writes:
            return "draft" if filed.plan.drafts else "blocked" if filed.plan.left_out else "manual"
        return "blocked" if filed.regressions else "planned"


def path_of(workbench: Workbench, plan_id: str) -> Path:
    return workbench.path / PLANS / f"{plan_id}.json"


def save(workbench: Workbench, filed: StoredPlan) -> PlanEntry:
    store(path := path_of(workbench, filed.id), filed)
    return PlanEntry(filed, path, latest_backup(workbench.path, COMMAND, filed.id))


def load(workbench: Workbench, path: Path) -> PlanEntry:
    try:
        filed = read_stored(path, StoredPlan)
    except StageFailure as error:
        remedy = "Upgrade skillfolio, or delete that file and plan again."
        if backup := latest_backup(workbench.path, COMMAND, path.stem):
            remedy += f" `skillfolio migrate rollback {backup.record.subject}` works without it."
        raise StageFailure(error.failure, error.cause, remedy) from None
    return PlanEntry(filed, path, latest_backup(workbench.path, COMMAND, path.stem))


def find(workbench: Workbench, reference: str) -> PlanEntry:
    """By its id, a beginning of it that no other has, or its file."""
    start = "m-" + re.sub(r"^m-|\.json$", "", Path(reference.strip()).name.lower())
    matches = [path for path in plan_files(workbench.path) if path.stem.startswith(start) and start != "m-"]
    if not matches and reference.startswith(("d-", "p-")):
        remedy = f"Give the id that `skillfolio migrate plan {shlex.quote(reference)}` prints, which begins with m-."
        raise SkillfolioError(f"{reference} is no plan.", remedy)
    if len(matches) != 1:
        fault = f"{len(matches)} plans begin with {start}" if matches else f"There is no plan {reference}"
        raise SkillfolioError(f"{fault}.", "`skillfolio migrate list` lists them.")
    return load(workbench, matches[0])


def everything(workbench: Workbench) -> tuple[list[PlanEntry], list[str]]:
    """Oldest first, and a message for each that cannot be read."""
    found, faults = [], []
    for path in plan_files(workbench.path):
        try:
            found.append(load(workbench, path))
        except StageFailure as error:
            faults.append(str(error))
    return sorted(found, key=lambda entry: entry.filed.made), faults
