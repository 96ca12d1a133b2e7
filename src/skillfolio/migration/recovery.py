"""Ending a change that was cut short, by the journal.

The journal names the one backup in use, and that backup's record says how far things got. No record: no root was
touched. `applying` or `rolling-back`: the roots go back to the state before. Anything else: the work was done.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import StringConstraints

from skillfolio.contracts.base import Contract
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.paths import to_text
from skillfolio.migration import backups
from skillfolio.migration.backups import Backup
from skillfolio.migration.states import spell
from skillfolio.migration.unfinished import has_unfinished, journal_path
from skillfolio.migration.writing import Step, take_steps
from skillfolio.text.display import listed
from skillfolio.workbench.workbench import Workbench

Tell = Callable[[str], None]

_UNDER_WAY = ("applying", "rolling-back")
_RESUMED = "Once that is mended, the next skillfolio command in this workbench puts every file back."


class _Journal(Contract):
    format_version: Literal[1] = 1
    backup: Annotated[str, StringConstraints(pattern=backups.ID_PATTERN)]


class Recovery(NamedTuple):
    id: str
    folder: Path
    # `restored`: the roots are as before the change. `finished`: only the journal was left to clear.
    outcome: Literal["restored", "finished", "conflicted"]
    left: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.outcome == "finished":
            return f"{self.id} was interrupted after its work was done."
        if self.outcome == "restored":
            return f"{self.id} was interrupted. Its files are as they were before it."
        return (
            f"{self.id} was interrupted, and is undone but for {listed(self.left)}, changed since and left alone. "
            f"The originals are in {to_text(self.folder)}."
        )


def silent(_: object) -> None:
    pass


def open_journal(workbench: Workbench, backup: Backup) -> None:
    backup.folder.parent.mkdir(0o700, exist_ok=True)
    backups.store(journal_path(workbench.path), _Journal(backup=backup.record.id))


def recover(workbench: Workbench, tell: Tell = silent) -> Recovery | None:
    """Ends whatever was cut short. None if nothing was, or if its own process was still at work and has finished."""
    if not has_unfinished(workbench.path):
        return None
    with workbench.writing(tell):
        return recover_under_lock(workbench)


def subject_under_way(workbench_path: Path) -> str | None:
    """That of the change which is being made, or was cut short."""
    try:
        journal = backups.read_stored(journal_path(workbench_path), _Journal)
        return backups.load_backup(workbench_path, journal.backup).record.subject
    except (OSError, SkillfolioError):
        return None


def recover_under_lock(workbench: Workbench) -> Recovery | None:
    if not has_unfinished(workbench.path):
        return None
    journal = journal_path(workbench.path)
    try:
        recovery = _settle(workbench, backups.read_stored(journal, _Journal).backup)
        journal.unlink()
    except OSError as error:
        raise write_failure(error, _RESUMED) from None
    return recovery


def _settle(workbench: Workbench, backup_id: str) -> Recovery:
    folder = backups.backups_folder(workbench.path) / backup_id
    if not (folder / backups.RECORD).exists():
        backups.discard(folder)
        return Recovery(backup_id, folder, "restored")
    backup = backups.load_backup(workbench.path, backup_id)
    if backup.record.status not in _UNDER_WAY:
        return Recovery(backup_id, folder, "conflicted" if backup.record.left else "finished", backup.record.left)
    if left := _restore(backup):
        backup.mark("conflicted", left)
        return Recovery(backup_id, folder, "conflicted", left)
    if backup.record.status == "applying":
        # It now only repeats what is in the roots, and a full disk needs the room.
        backups.discard(folder)
    else:
        backup.mark("rolled-back")
    return Recovery(backup_id, folder, "restored")


def _restore(backup: Backup) -> tuple[str, ...]:
    damaged = set(backup.damaged())
    # A step from its goal to its goal writes nothing, and still reports a path that is not there yet.
    steps = [
        Step(
            write.location,
            write.before if write.location in damaged else write.after,
            write.before,
            backup.hard_links.get(write.location, ()),
        )
        for write in backup.record.change.writes
    ]
    left = take_steps(
        steps, lambda step: backup.copy_of(step.path).open("rb"), backups.temporary_name(backup.record.id)
    )
    return tuple(map(spell, left))


def write_failure(error: OSError, remedy: str) -> StageFailure:
    failure = StageFailure.from_os_error(error)
    return StageFailure(failure.failure, to_text(failure.cause), remedy)
