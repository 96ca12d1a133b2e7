"""Standard streams that never interrupt a command: a reader who leaves changes neither its work nor its exit code."""

import errno
import io
import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# Windows reports a pipe with no reader as EINVAL.
_READER_LEFT = {errno.EPIPE, errno.ECONNRESET, errno.EINVAL}


class _Outlet(io.FileIO):
    """After its first fault, it drops what it is given."""

    fault: OSError | None = None

    def write(self, data: "ReadableBuffer", /) -> int:
        while self.fault is None:
            try:
                written: int | None = super().write(data)
                if written is not None:
                    return written
                # A parent may hand down a pipe that does not block.
                select.select([], [self], [])
            except OSError as error:
                self.fault = error
        return memoryview(data).nbytes


@contextmanager
def steady_streams() -> Iterator[None]:
    """Output that was lost, and not merely unread, raises its OSError at the end."""
    _fill_closed_descriptors()
    if not _can_be_read(sys.stdin):
        sys.stdin = io.TextIOWrapper(io.FileIO(os.devnull), "utf-8")
    out, errors = _Outlet(1, "w", closefd=False), _Outlet(2, "w", closefd=False)
    sys.stdout, sys.stderr = streams = _text(sys.stdout, out), _text(sys.stderr, errors)
    try:
        yield
    finally:
        for stream in streams:
            if not stream.isatty():
                stream.flush()
        if out.fault and out.fault.errno not in _READER_LEFT:
            raise OSError(out.fault.errno, out.fault.strerror, "standard output")


def _fill_closed_descriptors() -> None:
    """Or the next file to be opened would take the number of one, and receive what is printed."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _can_be_read(given: TextIO | None) -> bool:
    """nohup leaves a standard input that is open only for writing."""
    try:
        return given is not None and (given.isatty() or os.read(0, 0) == b"")
    except OSError:
        return False


def _text(given: TextIO | None, outlet: _Outlet) -> TextIO:
    if isinstance(given, io.TextIOWrapper) and given.isatty():
        given.reconfigure(errors="backslashreplace")
        return given
    # Windows would write a file or a pipe in a code page, which lacks most characters.
    is_chosen = sys.platform != "win32" or "PYTHONIOENCODING" in os.environ
    encoding = given.encoding if given and is_chosen else "utf-8"
    return io.TextIOWrapper(io.BufferedWriter(outlet), encoding, "backslashreplace", line_buffering=True)
