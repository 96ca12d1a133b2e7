"""The orchestrator's side of one worker process."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress

from pydantic import ValidationError

from skillfolio.contracts.base import Contract, describe_errors
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import canonical_json
from skillfolio.contracts.jobs import Reply
from skillfolio.secrets.redaction import redact
from skillfolio.workers.launch import launch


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

    def ask(self, job: Contract, timeout: float) -> dict[str, str]:
        """The addresses that the worker says it wrote."""
        try:
            self._send(job)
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
