"""Apply a change set, roll it back, and finish one that was interrupted.

The journal names the one backup in use, and that backup's record says how far things got. No record: no root was
touched. `applying` or `rolling-back`: the roots go back to the state before. Anything else: the work was done.
"""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import StringConstraints

from skillfolio.audit.layout import check_workbench_apart
from skillfolio.contracts.base import Contract
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.paths import to_text
from skillfolio.migration import backups, guards
from skillfolio.migration.backups import Backup, BackupRecord
from skillfolio.migration.changes import ChangeSet, spell
from skillfolio.migration.guards import find_hard_links
from skillfolio.migration.unfinished import has_unfinished, journal_path
from skillfolio.migration.writing import Step, take_steps
from skillfolio.text.display import listed
from skillfolio.workbench.files import is_hard_linked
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


def apply(
    workbench: Workbench,
    change: ChangeSet,
    contents: Mapping[str, bytes],
    *,
    command: str,
    subject: str = "",
    save_sources: bool = False,
    tell: Tell = silent,
    on_backup: Callable[[Backup], None] = silent,
) -> Backup:
    """All of the change, or none. `contents` holds each new file's bytes by their SHA-256."""
    for folder in (workbench.path, backups.backups_folder(workbench.path)):
        check_workbench_apart(folder, change.root_folders)
    _require_contents(change, contents)
    with _locked(workbench, tell):
        guards.require_allowed(change)
        _require_as_planned(guards.changed_since_planned(change))
        now = datetime.now(UTC)
        name = f"{command}-{now:%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"
        made = now.isoformat(timespec="microseconds")
        record = BackupRecord(
            id=name,
            command=command,
            subject=subject,
            made=made,
            status="applying",
            change=change,
            hard_links=find_hard_links(change),
        )
        backup = Backup(backups.backups_folder(workbench.path) / name, record)
        try:
            open_journal(workbench, backup)
            backup.fill(with_sources=save_sources)
            backup.mark("applying")
            on_backup(backup)
            missed = _write(_forward(change), contents, name)
            _require_as_planned([*missed, *guards.changed_sources(change)])
            backup = backup.mark("applied")
        except BaseException as error:
            _abandon(workbench, backup, error)
            raise
        journal_path(workbench.path).unlink()
        return backup


def rollback(workbench: Workbench, backup_id: str, *, tell: Tell = silent) -> Backup:
    """Every listed path as it was, each read again to prove it. A second call changes nothing."""
    backups.load_backup(workbench.path, backup_id)
    with _locked(workbench, tell):
        backup = backups.load_backup(workbench.path, backup_id)
        if backup.record.status == "rolled-back":
            return backup
        if edited := guards.edited_since_applied(backup.record.change):
            remedy = _later_changes_first(workbench, backup, set(edited)) or _way_past(backup, min(edited))
            raise guards.Edited(edited, f"{backup.record.title} was applied", remedy)
        if damaged := backup.damaged():
            cause = f"The backup of {listed([to_text(path) for path in damaged])} is damaged, so nothing was written."
            raise StageFailure(Failure.PARTIAL_OUTPUT, cause, f"Copy what is whole from {to_text(backup.folder)}.")
        guards.require_allowed(backup.record.change)
        try:
            for folder in guards.tidied_away(backup.record.change):
                folder.mkdir()
            open_journal(workbench, backup)
            backup.mark("rolling-back")
        except OSError as error:
            raise write_failure(error, "Once that is mended, run the command again.") from None
        recovery = recover_under_lock(workbench)
        if recovery and recovery.left:
            raise StageFailure(Failure.REGRESSION_DETECTED, str(recovery), "Compare them by hand.")
        _report_separated(backup, tell)
        return backups.load_backup(workbench.path, backup_id)


def _report_separated(backup: Backup, tell: Tell) -> None:
    restored = (write.location for write in backup.record.change.writes)
    if separated := [to_text(path) for path in restored if path in backup.hard_links and not is_hard_linked(path)]:
        tell(
            f"Restored as a copy, no longer a hard link: {listed(separated)}. "
            "The file that it was linked to has changed since, or lies outside the roots."
        )


def _later_changes_first(workbench: Workbench, backup: Backup, edited: set[Path]) -> str:
    """Return how to roll back the later plans and fixes that wrote the edited paths. Empty if none did."""
    later = [
        record
        for record in backups.applied_after(workbench.path, backup.record.made)
        if any(write.location in edited for write in record.change.writes)
    ]
    if not later:
        return ""
    titles, which = listed([record.title for record in later]), "that" if len(later) == 1 else "those"
    return (
        f"{titles} wrote there later. Roll {which} back first: {' && '.join(record.undo_command for record in later)}"
    )


def _way_past(backup: Backup, edited: Path) -> str:
    """The text that a change wrote is kept nowhere, so an edit to it cannot simply be undone."""
    write = next((change for change in backup.record.change.writes if change.location == edited), None)
    if write and write.before.kind == write.after.kind == "file":
        original = to_text(backup.copy_of(edited))
        return f"To go on, save your version elsewhere, copy {original} in its place, and roll back again."
    step = "move that away" if os.path.lexists(edited) else "put that back"
    return f"To go on, {step} and roll back again. The originals are in {to_text(backup.folder)}."


def rehearse(change: ChangeSet, contents: Mapping[str, bytes], copies: Mapping[Path, Path]) -> list[Path]:
    """Make the change in scratch copies, given by the folder that each stands for. Returns what did not fit."""
    _require_contents(change, contents)
    steps = [
        step._replace(path=Path(os.path.realpath(copies[folder])) / step.path.relative_to(folder))
        for step in _forward(change)
        if (folder := next((folder for folder in (step.path, *step.path.parents) if folder in copies), None))
    ]
    return _write(steps, contents, "rehearsal")


@contextmanager
def _locked(workbench: Workbench, tell: Tell) -> Iterator[None]:
    with workbench.writing(tell):
        if recovery := recover_under_lock(workbench):
            tell(str(recovery))
        yield


def _forward(change: ChangeSet) -> list[Step]:
    return [Step(write.location, write.before, write.after) for write in change.writes]


def _write(steps: list[Step], contents: Mapping[str, bytes], backup_id: str) -> list[Path]:
    return take_steps(
        steps, lambda step: io.BytesIO(contents[step.goal.sha256 or ""]), backups.temporary_name(backup_id)
    )


def _require_contents(change: ChangeSet, contents: Mapping[str, bytes]) -> None:
    for write in change.writes:
        if (wanted := write.after.sha256) and (wanted not in contents or sha256(contents[wanted]) != wanted):
            _require_as_planned([write.location])


def _require_as_planned(changed: list[Path]) -> None:
    if changed:
        raise guards.Edited(changed, "the change was planned", "Plan it again while no skill is being edited.")


def _abandon(workbench: Workbench, backup: Backup, error: BaseException) -> None:
    """Undo a failed apply at once, and say in what state that leaves the roots."""
    recovery = recover_under_lock(workbench)
    if recovery and recovery.outcome == "finished" and isinstance(error, OSError):
        raise write_failure(
            error, f"The change was made all the same; its backup is {to_text(backup.folder)}."
        ) from None
    if recovery and recovery.left and isinstance(error, OSError | SkillfolioError):
        raise StageFailure(Failure.REGRESSION_DETECTED, str(recovery), "Compare them by hand.") from None
    if isinstance(error, OSError):
        raise write_failure(error, "No skill was changed. Once that is mended, run the command again.") from None
