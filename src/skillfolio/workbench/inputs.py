"""A file that the owner names, such as a request list or a baseline. It may be a pipe, as `<(command)` is."""

import errno
import os
import select
import stat
from pathlib import Path

from skillfolio.contracts.limits import Name, in_force, past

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
