"""The worker's side: read one job, run it, answer once."""

import importlib
import os
import signal
import sys
import threading
from typing import NoReturn

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import canonical_json
from skillfolio.contracts.jobs import Reply
from skillfolio.contracts.limits import put_in_force


def serve(module_name: str) -> NoReturn:
    """Run the stage in that module, which defines `JOB` (its job's contract) and `run`."""
    with os.fdopen(os.dup(1), "wb") as replies:
        # Whatever a library prints must not end up in the answer.
        os.dup2(2, 1)
        replies.write(canonical_json(_answer(module_name)))
    os._exit(0)


def _answer(module_name: str) -> Reply:
    try:
        stage = importlib.import_module(module_name)
        request = sys.stdin.buffer.readline()
        if not request:
            os._exit(0)
        threading.Thread(target=_exit_with_orchestrator, daemon=True).start()
        job = stage.JOB.model_validate_json(request)
        put_in_force(job.limits)
        return Reply(outputs=stage.run(job))
    except ImportError as error:
        failure = StageFailure(Failure.TOOL_UNAVAILABLE, f"A library could not be loaded: {error}.")
    except OSError as error:
        failure = StageFailure.from_os_error(error)
    except StageFailure as error:
        failure = error
    return Reply(failure=failure.failure, cause=failure.cause, remedy=failure.remedy)


def _exit_with_orchestrator() -> None:
    """The orchestrator holds standard input open for as long as it lives."""
    while os.read(0, 1024):
        pass
    if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
