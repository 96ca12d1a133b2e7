"""Bringing listed paths from one state to another. It can be cut short anywhere, and run again in either direction."""

import errno
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from skillfolio.migration.changes import ABSENT, PathState, is_real_folder, observe, unspell

_OWNER_ALL = 0o700
_CHUNK_BYTES = 1 << 20


class Step(NamedTuple):
    path: Path
    origin: PathState
    goal: PathState
    # The names of the file that it was a hard link to. It is linked to one that still has the goal's state.
    hard_links: tuple[Path, ...] = ()

    @property
    def needs_clearing(self) -> bool:
        """A file or link replaces another in one move; a folder does not."""
        return self.goal == ABSENT or (self.origin.kind == "folder") != (self.goal.kind == "folder")

    def explains(self, found: PathState) -> bool:
        """Whether this step, or its reverse, could have left that state. Any other is someone's edit."""
        if found in (self.origin, self.goal):
            return True
        modes = [end.mode or 0 for end in (self.origin, self.goal) if end.kind == "folder"]
        if found.kind == "folder":
            return any((found.mode or 0) & 0o777 in {_OWNER_ALL, mode & 0o777 | _OWNER_ALL} for mode in modes)
        return found == ABSENT and self.needs_clearing


def take_steps(steps: Iterable[Step], content_of: Callable[[Step], IO[bytes]], temporary_name: str) -> list[Path]:
    """Returns the paths that are not at their goal. One that holds someone's edit is never touched."""
    ordered = sorted(steps, key=lambda step: step.path)
    parents = {step.path.parent for step in ordered}
    for parent in filter(is_real_folder, parents):
        if os.path.lexists(parent / temporary_name):
            os.unlink(parent / temporary_name)
    folders = [step for step in ordered if "folder" in {step.origin.kind, step.goal.kind}]
    for step in folders:
        _open_folder(step)
    for step in reversed(ordered):
        _clear(step)
    for step in ordered:
        _create(step, content_of, step.path.with_name(temporary_name))
    for step in reversed(folders):
        if step.goal.kind == "folder" and (found := _unfinished(step)) and found.kind == "folder":
            os.chmod(step.path, step.goal.mode or 0)
    sync_folders(sorted(filter(is_real_folder, parents)))
    return [step.path for step in ordered if observe(step.path) != step.goal]


def _unfinished(step: Step) -> PathState | None:
    """What is there now, if the step may still change it."""
    found = observe(step.path)
    return found if found != step.goal and step.explains(found) else None


def _open_folder(step: Step) -> None:
    found = observe(step.path)
    if found.kind == "folder" and step.explains(found) and (mode := found.mode or 0) & _OWNER_ALL != _OWNER_ALL:
        os.chmod(step.path, mode | _OWNER_ALL)


def _clear(step: Step) -> None:
    found = _unfinished(step) if step.needs_clearing else None
    if found is None or found.kind in {"absent", step.goal.kind}:
        return
    if found.kind != "folder":
        os.unlink(step.path)
    elif not os.listdir(step.path):
        os.rmdir(step.path)


def _create(step: Step, content_of: Callable[[Step], IO[bytes]], temporary: Path) -> None:
    found = _unfinished(step) if step.goal != ABSENT and is_real_folder(step.path.parent) else None
    if found is None or found.kind == "folder":
        return
    if found == ABSENT and os.path.lexists(step.path):
        # Another spelling of the name holds the place, on a disk that ignores case.
        return
    owner = (step.path.parent if found == ABSENT else step.path).lstat()
    if step.goal.kind == "folder":
        os.mkdir(step.path, _OWNER_ALL)
        _hand_to(owner, step.path)
        return
    if step.goal.kind == "link":
        os.symlink(unspell(step.goal.target or ""), temporary)
        _hand_to(owner, temporary)
    elif not _link_again(step, temporary):
        with content_of(step) as content:
            copy_durably(content, temporary)
        _hand_to(owner, temporary)
        os.chmod(temporary, step.goal.mode or 0)
    # Writing took time, in which an editor may have saved.
    if observe(step.path) == found:
        os.replace(temporary, step.path)
    else:
        os.unlink(temporary)


def _link_again(step: Step, temporary: Path) -> bool:
    for path in step.hard_links:
        with suppress(OSError):
            if observe(path) == step.goal:
                os.link(path, temporary)
                return True
    return False


def _hand_to(owner: os.stat_result, path: Path) -> None:
    """Keeps the group of a shared folder's files, and their owner under sudo."""
    if hasattr(os, "lchown"):
        with suppress(PermissionError):
            os.lchown(path, owner.st_uid, owner.st_gid)


def copy_durably(content: IO[bytes], path: Path, mode: int = 0o600) -> None:
    """To a new file."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
    try:
        while chunk := content.read(_CHUNK_BYTES):
            while chunk:
                chunk = chunk[os.write(descriptor, chunk) :]
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_folders(folders: Sequence[Path]) -> None:
    """Makes new and removed names survive a power cut, where the system can."""
    for folder in folders if os.name == "posix" else ():
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in {errno.EINVAL, errno.ENOTSUP}:
                raise
        finally:
            os.close(descriptor)
