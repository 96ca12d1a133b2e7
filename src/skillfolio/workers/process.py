"""Start a worker, as a fork where that is safe, talk to it, and spend its retry budget.

A fork has pydantic and the contracts loaded already, which is most of what a small stage costs.
"""

import gc
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NoReturn

from pydantic import ValidationError

from skillfolio.contracts.base import Contract, describe_errors
from skillfolio.contracts.failures import POLICIES, Failure, StageFailure
from skillfolio.contracts.hashing import canonical_json
from skillfolio.contracts.jobs import Reply
from skillfolio.secrets.redaction import redact
from skillfolio.workers.serve import serve

# Parallel work is done by processes; a BLAS thread pool would only slow their start.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_RECHECK_MILLISECONDS = 100


def launch(stage: str, output: IO[bytes], errors: IO[bytes]) -> "Fork | subprocess.Popen[bytes]":
    """The worker leads a session of its own, and reads its job from a pipe."""
    if _can_fork():
        return Fork(stage, output, errors)
    # -P keeps the working directory, which may be a skill, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "skillfolio.stages", stage],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=errors,
        env=os.environ | _ENVIRONMENT,
        start_new_session=True,
    )


def _can_fork() -> bool:
    # macOS's own libraries do not survive a fork, and neither does a lock that another thread holds.
    # The timer that shows progress holds none but that of standard error, which a worker opens anew.
    others = set(threading.enumerate()) - {threading.main_thread()}
    is_alone = all(isinstance(thread, threading.Timer) for thread in others)
    return sys.platform == "linux" and is_alone and os.environ.get("SKILLFOLIO_WORKERS") != "spawn"


class Fork:
    """As much of `subprocess.Popen` as a worker needs."""

    def __init__(self, stage: str, output: IO[bytes], errors: IO[bytes]) -> None:
        self.returncode: int | None = None
        reading, writing = os.pipe()
        self.stdin = os.fdopen(writing, "wb")
        # Our handlers end the command by an exception, which must never unwind the child's copy of the stack.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            self.pid = os.fork()
            if not self.pid:
                _become_worker(stage, (reading, output.fileno(), errors.fileno()))
        finally:
            os.close(reading)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def wait(self, timeout: float | None = None) -> None:
        if timeout is not None:
            self._await_end(timeout)
        self._reap(0)

    def kill(self) -> None:
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def _await_end(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        # The pipe breaks as the worker ends, unless a pool that it left behind still holds it.
        pipe = select.poll()
        pipe.register(self.stdin, select.POLLERR)
        while not pipe.poll(_RECHECK_MILLISECONDS) and not self._reap(os.WNOHANG):
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("worker", timeout)

    def _reap(self, flags: int) -> bool:
        if self.returncode is None:
            try:
                pid, status = os.waitpid(self.pid, flags)
            except ChildProcessError:
                # Whoever started us ignores SIGCHLD, so no status is kept. The reply still tells.
                pid, status = self.pid, 0
            if pid:
                self.returncode = os.waitstatus_to_exitcode(status)
        return self.returncode is not None


def _become_worker(stage: str, streams: tuple[int, int, int]) -> NoReturn:
    try:
        gc.disable()
        os.setsid()
        _keep_only(streams)
        # The old stream objects stay referenced as sys.__stdout__ and so on, and so are never flushed.
        sys.stdin = os.fdopen(0, closefd=False)
        sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        os.environ.update(_ENVIRONMENT)
        serve(f"skillfolio.stages.{stage}.stage")
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _keep_only(streams: tuple[int, int, int]) -> None:
    """The workbench's lock and the other workers' pipes must close when the orchestrator ends."""
    import fcntl

    # A command that was started with a standard stream closed has given that number to another file.
    spare = [fcntl.fcntl(stream, fcntl.F_DUPFD, 3) for stream in streams]
    for number, stream in enumerate(spare):
        os.dup2(stream, number)
    try:
        highest = max(map(int, os.listdir("/proc/self/fd")))
    except OSError:
        highest = os.sysconf("SC_OPEN_MAX")
    os.closerange(3, highest + 1)


class Worker:
    """Starts at once, so that its imports overlap other work, and then waits for its job."""

    def __init__(self, stage: str) -> None:
        self.stage = stage
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = launch(stage, self._output, self._errors)
        except OSError as error:
            raise StageFailure(Failure.TOOL_UNAVAILABLE, f"Python could not be started: {error}.") from None
        self.pid = self._process.pid

    def ask(self, job: Contract, timeout: float, meanwhile: Callable[[], object] = lambda: None) -> dict[str, str]:
        """The addresses that the worker says it wrote. `meanwhile` is called while it works."""
        try:
            self._send(job)
            meanwhile()
            self._wait(timeout)
            reply = self._reply()
        finally:
            self.stop()
        if reply.failure:
            raise StageFailure(reply.failure, redact(reply.cause), reply.remedy)
        return reply.outputs

    def _send(self, job: Contract) -> None:
        assert self._process.stdin is not None
        # A worker that has already ended left its reason in its output.
        with suppress(BrokenPipeError):
            self._process.stdin.write(canonical_json(job) + b"\n")
            self._process.stdin.flush()

    def _wait(self, timeout: float) -> None:
        try:
            self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise StageFailure(Failure.TIMEOUT, f"The {self.stage} worker took more than {timeout:g} s.") from None

    def _reply(self) -> Reply:
        self._output.seek(0)
        answer = self._output.read()
        if self._process.returncode or not answer:
            self._errors.seek(0)
            last_line = redact(self._errors.read().decode(errors="replace")).strip().rpartition("\n")[2][:300]
            cause = f"The {self.stage} worker ended with status {self._process.returncode} before it answered."
            is_bug = self._process.returncode == 1 and "MemoryError" not in last_line
            remedy = "This looks like a fault in skillfolio. Report it with this message." if is_bug else ""
            raise StageFailure(Failure.PARTIAL_OUTPUT, f"{cause} {last_line}".strip(), remedy)
        try:
            return Reply.model_validate_json(answer)
        except ValidationError as error:
            cause = f"The {self.stage} worker's answer breaks its contract: {describe_errors(error)}."
            raise StageFailure(Failure.SCHEMA_MISMATCH, cause) from None

    def stop(self) -> None:
        # The whole group goes: a worker that crashed may have left its pool behind.
        if hasattr(os, "killpg") and self._process.returncode != 0:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        for stream in (self._process.stdin, self._output, self._errors):
            if stream:
                with suppress(BrokenPipeError):
                    stream.close()


class RetryBudget:
    """What one stage has left in one run."""

    def __init__(self) -> None:
        self._failures: Counter[Failure] = Counter()

    def allows_retry_after(self, failure: Failure) -> bool:
        self._failures[failure] += 1
        return self._failures[failure] <= POLICIES[failure].retries
