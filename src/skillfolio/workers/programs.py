"""Running a program that the owner named: no shell, a time limit, and a cap on what is kept of its output."""

import os
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple

from skillfolio.contracts.failures import SkillfolioError

MAX_OUTPUT_BYTES = 1_000_000
# A program that writes this many times the cap is ended, so that it cannot fill the disk.
_FLOOD = 20
_LOOK_SECONDS = 0.1


class Finished(NamedTuple):
    ending: Literal["exited", "not-started", "timeout", "flood"]
    # None unless it exited by itself. Negative for a signal.
    status: int | None = None
    # Neither is redacted.
    stdout: str = ""
    stderr: str = ""
    truncated: bool = False
    # Why there is no status, as words that can follow the program's name.
    fault: str = ""

    @property
    def ok(self) -> bool:
        return self.status == 0


def argv_of(command: str | Sequence[str], flag: str = "The command") -> list[str]:
    """Text is split as a shell would split it, but only a leading `~` is expanded."""
    try:
        words = shlex.split(command, posix=os.name != "nt") if isinstance(command, str) else list(command)
    except ValueError as error:
        raise SkillfolioError(f"{flag} cannot be split into words ({error}).", "Close its quotes.") from None
    if os.name == "nt":
        words = [word.strip('"') for word in words]
    if not words or not words[0]:
        raise SkillfolioError(f"{flag} is empty.", "Name a program, then its arguments.")
    program = os.path.expanduser(words[0])
    # A relative path means the owner's folder, wherever the program is then started.
    return [os.path.abspath(program) if os.path.dirname(program) else program, *words[1:]]


def run_program(
    argv: Sequence[str],
    *,
    timeout: float,
    stdin: str | bytes = b"",
    cwd: str | Path | None = None,
    env: Mapping[str, str] | None = None,
    limit: int = MAX_OUTPUT_BYTES,
    stop: threading.Event | None = None,
) -> Finished:
    """`env` replaces the environment. Whatever the program started ends with it.

    Ctrl-C reaches only the main thread, so another thread passes `stop`, which then interrupts it.
    """
    # Files, unlike pipes, cannot block either side, and a child that keeps one open delays nothing.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        given.write(stdin.encode(errors="replace") if isinstance(stdin, str) else stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                argv, stdin=given, stdout=out, stderr=errors, cwd=cwd, env=env, start_new_session=True
            )
        except (OSError, ValueError) as error:
            return Finished("not-started", fault=f"could not be started ({getattr(error, 'strerror', error)})")
        try:
            finished = _wait(process, timeout, (out, errors), limit * _FLOOD, stop)
        finally:
            _end(process)
        truncated = max(map(_size, (out, errors))) > limit
        return finished._replace(stdout=_start(out, limit), stderr=_start(errors, limit), truncated=truncated)


def _wait(
    process: subprocess.Popen[bytes],
    timeout: float,
    outputs: Sequence[IO[bytes]],
    most: int,
    stop: threading.Event | None,
) -> Finished:
    deadline = time.monotonic() + timeout
    while (left := deadline - time.monotonic()) > 0:
        if stop and stop.is_set():
            raise KeyboardInterrupt
        with suppress(subprocess.TimeoutExpired):
            return Finished("exited", process.wait(min(left, _LOOK_SECONDS)))
        if max(map(_size, outputs)) > most:
            return Finished("flood", fault=f"wrote more than {most:,} bytes")
    return Finished("timeout", fault=f"took more than {timeout:g} s")


def _end(process: subprocess.Popen[bytes]) -> None:
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _start(file: IO[bytes], limit: int) -> str:
    file.seek(0)
    return file.read(limit).decode(errors="replace")
