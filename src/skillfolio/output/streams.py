"""Standard streams for any shell: a reader who leaves changes neither a command's work nor its exit code."""

import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Pipe(io.FileIO):
    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Whatever comes later is dropped, so that the flush at exit does not fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if self.fileno() == 1 and not isinstance(error, BrokenPipeError):
                raise OSError(error.errno, error.strerror, "standard output") from None
            return memoryview(data).nbytes


def prepare_streams() -> None:
    # Or the next file to be opened would take the number of a closed stream, and receive what is printed.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.FileIO(0, closefd=False))
    sys.stdout, sys.stderr = _writer(1, sys.stdout), _writer(2, sys.stderr)


def _writer(descriptor: int, given: TextIO | None) -> TextIO:
    if not (isinstance(given, io.TextIOWrapper) and given.isatty()):
        given = io.TextIOWrapper(io.BufferedWriter(_Pipe(descriptor, "w", closefd=False)), line_buffering=True)
    given.reconfigure(encoding="utf-8", errors="backslashreplace")
    return given
