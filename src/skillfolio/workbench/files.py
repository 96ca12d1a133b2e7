"""Atomic, private writes, and the files that the owner names for input and output."""

import errno
import os
import re
import select
import stat
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.limits import Name, in_force, past
from skillfolio.contracts.paths import to_text
from skillfolio.text.decoding import decode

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


# Opening a named pipe would otherwise wait for a writer that may never come.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_WRITER_SECONDS = 1
_CHUNK_BYTES = 1 << 20


def read_input(path: Path, limit: Name = "input_bytes", *, may_be_pipe: bool = True) -> bytes:
    """A refusal is an OSError, whose `strerror` gives the reason."""
    most = getattr(in_force(), limit)
    descriptor = os.open(path, _FLAGS)
    try:
        status = os.fstat(descriptor)
        if not (may_be_pipe or stat.S_ISREG(status.st_mode)):
            raise OSError(errno.EINVAL, "not a regular file", str(path))
        is_pipe = stat.S_ISFIFO(status.st_mode) and os.name == "posix"
        if is_pipe:
            select.select([descriptor], [], [], _WRITER_SECONDS)
        data = bytearray()
        while max(len(data), status.st_size) <= most and (chunk := _next_chunk(descriptor, path)):
            data += chunk
    finally:
        os.close(descriptor)
    if max(len(data), status.st_size) > most:
        raise OSError(errno.EFBIG, past(limit), str(path))
    if is_pipe and not data:
        raise OSError(errno.EINVAL, "it is a pipe that nothing writes to", str(path))
    return bytes(data)


def _next_chunk(descriptor: int, path: Path) -> bytes:
    while True:
        try:
            return os.read(descriptor, _CHUNK_BYTES)
        except BlockingIOError:
            if not select.select([descriptor], [], [], min(in_force().pipe_seconds, 10**8))[0]:
                raise OSError(errno.EINVAL, past("pipe_seconds"), str(path)) from None


_HEAD_BYTES = 100_000


def require_replaceable(path: Path, start: re.Pattern[str], what: str, flag: str) -> None:
    """Refuse a path unless it is free, an empty file, or an earlier output, whose text matches `start`."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if not head or start.match(decode(head).text):
            return
    raise RefusedLayout(
        f"{to_text(path)} exists, and is not {what}.", f"Choose another file with {flag}, or delete it."
    )
