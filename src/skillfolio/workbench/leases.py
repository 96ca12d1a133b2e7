"""Keeping a run from being pruned while another process reads it.

A lease is a shared lock on the run's folder, so taking one writes nothing, and it ends with its process. Windows has no
such lock; there a reader has only the time that the run is kept anyway.
"""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

# A command that walks through every run must not use up its open files.
_MOST = 32


class Leases:
    def __init__(self) -> None:
        self._held: dict[Path, int] = {}
        weakref.finalize(self, _release, self._held)

    def take(self, folder: Path) -> None:
        if sys.platform == "win32" or folder in self._held:
            return
        if len(self._held) == _MOST:
            os.close(self._held.popitem()[1])
        with suppress(OSError):
            self._held[folder] = os.open(folder, os.O_RDONLY)
            fcntl.flock(self._held[folder], fcntl.LOCK_SH)

    def release(self) -> None:
        _release(self._held)


def _release(held: dict[Path, int]) -> None:
    while held:
        os.close(held.popitem()[1])


@contextmanager
def unless_leased(folder: Path) -> Iterator[bool]:
    """Whether no one reads that run. If so, no one can begin to until the block ends."""
    with ExitStack() as stack:
        is_free = True
        if sys.platform != "win32":
            try:
                stack.callback(os.close, handle := os.open(folder, os.O_RDONLY))
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                # Any other error means that this disk has no such locks.
                is_free = not isinstance(error, BlockingIOError)
        yield is_free
