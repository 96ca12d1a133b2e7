"""Reading and hashing the files of a package."""

import errno
import hashlib
import os
import stat
import unicodedata
from collections.abc import Iterable

from skillfolio.contracts.hashing import digest, sha256
from skillfolio.contracts.inventory import FileRecord
from skillfolio.contracts.paths import to_text

# A larger file is hashed as a stream and never held in memory.
MAX_TEXT_BYTES = 2_000_000

# A file that became a pipe since it was listed must not block the read.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_file(name: str, path: str) -> tuple[FileRecord, bytes | None]:
    """A file's record, and its bytes unless it is too large to hold."""
    # Plain descriptors, since a file object costs as much as reading and hashing a small file.
    descriptor = os.open(path, _FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "not a regular file", path)
        name = name if name.isascii() else unicodedata.normalize("NFC", to_text(name))
        executable = bool(status.st_mode & stat.S_IXUSR)
        data = os.read(descriptor, status.st_size + 1) if status.st_size <= MAX_TEXT_BYTES else b""
        if len(data) != status.st_size:
            with open(descriptor, "rb", closefd=False) as file:
                data += file.read(MAX_TEXT_BYTES + 1 - len(data))
                if len(data) > MAX_TEXT_BYTES:
                    streamed = hashlib.file_digest(file, lambda: hashlib.sha256(data)).hexdigest()
                    return FileRecord(name, streamed, file.tell(), executable, None), None
    finally:
        os.close(descriptor)
    with_lf = sha256(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")) if b"\r" in data else None
    return FileRecord(name, sha256(data), len(data), executable, with_lf), data


def package_hash(files: Iterable[FileRecord]) -> str:
    return digest(sorted([file.path, file.executable, file.sha256] for file in files))
