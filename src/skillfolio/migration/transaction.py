"""Applying a change set and rolling it back. What is cut short is for `recovery` to end."""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.paths import to_text
from skillfolio.migration import backups, guards
from skillfolio.migration.backups import Backup, Record
from skillfolio.migration.changes import ChangeSet
from skillfolio.migration.hard_links import find_hard_links
from skillfolio.migration.recovery import Tell, open_journal, recover_under_lock, silent, write_failure
from skillfolio.migration.unfinished import journal_path
from skillfolio.migration.writing import Step, take_steps
from skillfolio.orchestrator.layout import check_workbench_apart
from skillfolio.text.display import listed
from skillfolio.workbench.files import is_hard_linked
from skillfolio.workbench.workbench import Workbench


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
        record = Record(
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
            raise guards.Edited(edited, f"{backup.record.title} was applied", _way_past(backup, min(edited)))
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


def _way_past(backup: Backup, edited: Path) -> str:
    """The text that a change wrote is kept nowhere, so an edit to it cannot simply be undone."""
    write = next((one for one in backup.record.change.writes if one.location == edited), None)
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
