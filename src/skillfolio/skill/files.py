"""Reading and hashing the files of a package."""

import errno
import hashlib
import os
import stat
import unicodedata
from collections.abc import Iterable
from io import BufferedReader
from pathlib import Path

from skillfolio.contracts.hashing import digest, sha256
from skillfolio.contracts.inventory import FileRecord
from skillfolio.contracts.limits import in_force, past
from skillfolio.contracts.paths import to_text

# A file that became a pipe since it was listed must not block the read.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
# Such a file takes seconds, so a process hashes it once for as long as it stays untouched.
_HUGE_BYTES = 100_000_000
_huge_files: dict[tuple[int, ...], tuple[str, int]] = {}


def read_file(name: str, path: str) -> tuple[FileRecord, bytes | None]:
    """A file's record, and its bytes unless it is too large to hold. Then it is hashed as a stream."""
    limits = in_force()
    # Plain descriptors, since a file object costs as much as reading and hashing a small file.
    descriptor = os.open(path, _FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "not a regular file", path)
        if status.st_size > limits.skill_bytes:
            raise OSError(errno.EFBIG, past("skill_bytes"), path)
        name = name if name.isascii() else unicodedata.normalize("NFC", to_text(name))
        executable = bool(status.st_mode & stat.S_IXUSR)
        data = os.read(descriptor, status.st_size + 1) if status.st_size <= limits.file_bytes else b""
        if len(data) != status.st_size:
            with open(descriptor, "rb", closefd=False) as file:
                if status.st_size > limits.file_bytes:
                    return FileRecord(name, *_streamed(file, status), executable, None), None
                # A read may fall short, and a file may grow.
                while len(data) <= limits.file_bytes and (more := file.read(1 << 20)):
                    data += more
                if len(data) > limits.file_bytes:
                    return FileRecord(name, *_streamed(file, status), executable, None), None
    finally:
        os.close(descriptor)
    with_lf = sha256(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")) if b"\r" in data else None
    return FileRecord(name, sha256(data), len(data), executable, with_lf), data


def _streamed(file: BufferedReader, status: os.stat_result) -> tuple[str, int]:
    """The hash and the size."""
    state = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if not (known := _huge_files.get(state)):
        file.seek(0)
        known = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
        if status.st_size > _HUGE_BYTES:
            _huge_files[state] = known
    return known


def read_text_file(path: str | Path) -> bytes:
    """For a file whose hash is not needed. One that is too large is an OSError, and is not read at all."""
    data = read_file("", str(path))[1] if os.stat(path).st_size <= in_force().file_bytes else None
    if data is None:
        raise OSError(errno.EFBIG, past("file_bytes"), str(path))
    return data


def package_hash(files: Iterable[FileRecord]) -> str:
    return digest(sorted([file.path, file.executable, file.sha256] for file in files))
