"""Writes that leave either the old file or the new one, and that nobody else can read if they are in a workbench."""

import os
import re
import stat
from pathlib import Path

MARKER = "workbench.json"
PRIVATE_FOLDER = 0o700
PRIVATE_FILE = 0o600
# What a write leaves behind if its process is killed.
TEMPORARY = re.compile(r"\.[0-9a-f]{16}\.tmp")

_DEEPEST = 4


def write_atomically(path: Path, data: bytes, *, durable: bool = False, private: bool = False) -> None:
    """`durable` also survives a power cut, for the few files that cannot be computed again.

    A file in a workbench is private whether or not that is asked for.
    Outside one, a file with hard links is written in place, which keeps its names joined.
    """
    private = private or any(os.path.isfile(folder / MARKER) for folder in path.parents[:_DEEPEST])
    if not private and is_hard_linked(path):
        path.write_bytes(data)
        return
    if private:
        make_private_folder(path.parent)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=open_privately if private else None) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def is_hard_linked(path: Path) -> bool:
    """Return whether a path is one of several names of an ordinary file."""
    try:
        status = path.lstat()
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_nlink > 1


def discard_unfinished(folder: str | Path) -> None:
    """Only under the workbench's lock, or a write that is still going on would be taken for one."""
    for name in filter(TEMPORARY.fullmatch, names_in(folder)):
        os.unlink(os.path.join(folder, name))


def open_privately(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, PRIVATE_FILE)


def make_private_folder(folder: Path) -> None:
    """With the missing folders above it, to which `mkdir(parents=True)` would give the umask's mode."""
    try:
        folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
    except FileNotFoundError:
        if folder.parent == folder:
            raise
        make_private_folder(folder.parent)
        folder.mkdir(PRIVATE_FOLDER, exist_ok=True)


def names_in(folder: str | Path) -> list[str]:
    """Sorted. None if the folder is not there yet."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
