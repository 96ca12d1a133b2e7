"""What can go wrong in a worker. Each takes the stage's own `run` and the job."""

import errno
import os
import signal
from pathlib import Path

import forgery

from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.workbench.store import Store

SECRET = "ghp_" + "4eK9xQ2mZ7vB1nT8cW5rY3uL6pD0"


def be_denied(run, job):
    # File modes do not bind the superuser, whom tests often run as.
    raise PermissionError(errno.EACCES, "Permission denied", job.folder)


def hang(run, job):
    signal.pause()


def report_a_timeout(run, job):
    raise StageFailure(Failure.TIMEOUT, "Out of time.")


def be_killed(run, job):
    os.kill(os.getpid(), signal.SIGKILL)


def be_killed_beside_a_pool(run, job):
    if not (pid := os.fork()):
        signal.pause()
    (Path.home() / "pool.pid").write_text(str(pid))
    be_killed(run, job)


def crash_with_a_secret(run, job):
    raise ValueError(f"cannot parse {SECRET}")


def write_nothing(run, job):
    return {"manifest": "0" * 64, "delta": "0" * 64}


def break_the_contract(run, job):
    outputs = run(job)
    return outputs | {"manifest": outputs["delta"]}


def chatter(run, job):
    print("A library's warning", flush=True)
    return run(job)


def edit_a_skill_afterwards(run, job):
    outputs = run(job)
    with min(Path(job.options.scope.roots[0].path).glob("*/SKILL.md")).open("a") as file:
        file.write("\nOne more step.\n")
    return outputs


def _altering(change):
    def mishap(run, job):
        store = Store(job.folder)
        return {"analysis": store.put(change(store.get(run(job)["analysis"], Analysis)), job.inputs, job.options)}

    return mishap


invent_a_quote = _altering(forgery.with_invented_quote)
drop_the_quotes = _altering(forgery.with_thin_variants)


def find_nothing_to_quote(run, job):
    from skillfolio.stages.boundary import claims

    claims.compare_dimensions = lambda *_: forgery.NO_LINES
    return run(job)
