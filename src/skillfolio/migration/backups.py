"""A backup in the workbench: the files as they were, laid out as in their roots, and the record of the change."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from skillfolio.contracts.base import Contract, describe_errors
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.paths import to_text
from skillfolio.migration.changes import ABSENT, ChangeSet, PathState, observe, unspell
from skillfolio.migration.unfinished import BACKUPS
from skillfolio.migration.writing import copy_durably, sync_folders
from skillfolio.workbench.files import write_atomically

C = TypeVar("C", bound=Contract)

RECORD = "record.json"
ID_PATTERN = r"^[\w-]{1,80}$"
_PRIVATE = 0o700

# `conflicted`: a recovery restored all but the paths under `left`.
Status = Literal["applying", "applied", "rolling-back", "rolled-back", "conflicted"]


class BackupRecord(Contract):
    format_version: Literal[1] = 1
    id: str
    # The command that made it, and what that command calls the change, such as a plan's id.
    command: str
    subject: str
    made: str
    status: Status
    change: ChangeSet
    left: tuple[str, ...] = ()
    # For each hard-linked file that the change removes, its names in the roots. A rollback joins them again.
    hard_links: tuple[tuple[str, ...], ...] = ()

    @property
    def title(self) -> str:
        """The name that the owner knows it by."""
        return self.subject or self.id

    @property
    def undo_command(self) -> str:
        words = f"fix --undo {self.id}" if self.command == "fix" else f"migrate rollback {self.subject}"
        return f"skillfolio {words}"


@dataclass(frozen=True)
class Backup:
    folder: Path
    record: BackupRecord

    @cached_property
    def _lookup(self) -> list[tuple[Path, Path]]:
        roots = enumerate(self.record.change.root_folders, 1)
        return [(root, self.folder / "files" / str(number) / root.name) for number, root in roots]

    def copy_of(self, path: Path) -> Path:
        return next(shelf / path.relative_to(root) for root, shelf in self._lookup if path.is_relative_to(root))

    @cached_property
    def hard_links(self) -> dict[Path, tuple[Path, ...]]:
        """Map each name of a hard-linked file to all its names."""
        groups = [tuple(Path(unspell(name)) for name in group) for group in self.record.hard_links]
        return {path: group for group in groups for path in group}

    def fill(self, *, with_sources: bool) -> None:
        saved = dict(self._befores())
        for source in self.record.change.sources if with_sources else ():
            if source.state.kind == "file" and any(source.location.is_relative_to(root) for root, _ in self._lookup):
                saved[source.location] = source.state
        self.folder.mkdir(_PRIVATE)
        for path, state in sorted(saved.items()):
            _save(path, state, self.copy_of(path))
        sync_folders([Path(folder) for folder, _, _ in os.walk(self.folder)])
        if wrong := [path for path, state in saved.items() if not _holds(self.copy_of(path), state)]:
            cause = f"The backup of {to_text(wrong[0])} does not read back as it was written."
            raise StageFailure(
                Failure.PARTIAL_OUTPUT, cause, "Check the workbench's disk, or pass another --workbench."
            )

    def damaged(self) -> list[Path]:
        """The files that it can no longer restore. The record alone restores links and folders."""
        return [path for path, state in self._befores() if state.sha256 and not _holds(self.copy_of(path), state)]

    def mark(self, status: Status, left: tuple[str, ...] = ()) -> "Backup":
        marked = Backup(self.folder, self.record.model_copy(update={"status": status, "left": left}))
        store(self.folder / RECORD, marked.record)
        return marked

    def _befores(self) -> Iterator[tuple[Path, PathState]]:
        return ((write.location, write.before) for write in self.record.change.writes if write.before != ABSENT)


def _save(path: Path, state: PathState, copy: Path) -> None:
    (copy if state.kind == "folder" else copy.parent).mkdir(_PRIVATE, parents=True, exist_ok=True)
    if state.kind == "link":
        os.symlink(unspell(state.target or ""), copy)
    elif state.kind == "file":
        with path.open("rb") as content:
            copy_durably(content, copy, (state.mode or 0) & _PRIVATE | 0o600)


def _holds(copy: Path, state: PathState) -> bool:
    # The copy is private, so its mode is the record's to keep.
    found = observe(copy)
    return (found.kind, found.sha256, found.target) == (state.kind, state.sha256, state.target)


def store(path: Path, record: Contract) -> None:
    write_atomically(path, record.model_dump_json(indent=1).encode(), durable=True)
    sync_folders([path.parent, path.parent.parent])


def read_stored(path: Path, contract: type[C]) -> C:
    try:
        return contract.model_validate_json(path.read_bytes())
    except ValidationError as error:
        cause = f"{to_text(path)} is damaged, or a later skillfolio wrote it ({describe_errors(error)})."
        remedy = "Upgrade skillfolio, or copy the saved files back by hand and move that file away."
        raise StageFailure(Failure.SCHEMA_MISMATCH, cause, remedy) from None


def backups_folder(workbench_path: Path) -> Path:
    return Path(os.path.realpath(workbench_path / BACKUPS))


def temporary_name(backup_id: str) -> str:
    """Of a file while it is written in a root. A recovery can tell it from the id, and deletes it."""
    return f".skillfolio-{backup_id}.tmp"


def discard(folder: Path) -> None:
    """The record goes first, so that what a crash leaves is never taken for a backup."""
    (folder / RECORD).unlink(missing_ok=True)
    if folder.exists():
        shutil.rmtree(folder)


def load_backup(workbench_path: Path, backup_id: str) -> Backup:
    folder = backups_folder(workbench_path) / backup_id
    if not re.match(ID_PATTERN, backup_id) or not (folder / RECORD).is_file():
        remedy = f"Ids are the folder names in {to_text(folder.parent)}. Pass the --workbench that the change used."
        raise SkillfolioError(f"There is no backup {backup_id}.", remedy)
    return Backup(folder, read_stored(folder / RECORD, BackupRecord))


def applied_after(workbench_path: Path, made: str = "") -> list[BackupRecord]:
    """Return the later changes that are still applied, newest first. Unreadable records are left out."""
    records = []
    for path in backups_folder(workbench_path).glob(f"*/{RECORD}"):
        with suppress(OSError, StageFailure):
            records.append(read_stored(path, BackupRecord))
    later = (record for record in records if record.status == "applied" and record.made > made)
    return sorted(later, key=lambda record: record.made, reverse=True)


def find_backup(workbench_path: Path, reference: str) -> Backup | None:
    """Return the latest backup of the fit, restore or plan with this id, or with the only id that begins so."""
    start = reference.strip().lower()
    subjects = set()
    for path in backups_folder(workbench_path).glob(f"*/{RECORD}") if start.partition("-")[2] else ():
        with suppress(OSError, StageFailure):
            subjects.add(read_stored(path, BackupRecord).subject)
    matches = sorted(subjects & {start} or (subject for subject in subjects if subject.startswith(start)))
    if len(matches) > 1:
        raise SkillfolioError(f"{len(matches)} changes begin with {start}.", f"Give one of {', '.join(matches)}.")
    return latest_backup(workbench_path, "*", matches[0]) if matches else None


def latest_backup(workbench_path: Path, command: str, subject: str) -> Backup | None:
    records = backups_folder(workbench_path).glob(f"{command}-*/{RECORD}")
    backups = (Backup(path.parent, read_stored(path, BackupRecord)) for path in records)
    return max(
        (backup for backup in backups if backup.record.subject == subject),
        key=lambda backup: backup.record.made,
        default=None,
    )
