"""No one fault costs the baseline or a decision. evals/faults.py is the long form."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from runs import artifact_path, copy_examples
from support import PROJECT

from skillfolio.contracts.failures import StageFailure
from skillfolio.workers import pool


@pytest.mark.skipif(sys.platform != "linux", reason="The benchmark forks.")
def test_a_seeded_fault_of_each_kind_loses_nothing(root):
    copy_examples(root, "release-notes", "release-notes-v2", "sprint-summary", "weekly-status-report")
    command = [sys.executable, PROJECT / "evals" / "faults.py", root, "--faults", "7"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert (result["losses"], len(result["by_kind"])) == ([], 7)


def misspell_the_root(path):
    path.write_text(path.read_text().replace("/portfolio", "/portfolin"))


@pytest.mark.parametrize(
    ("victim", "damage"),
    [("pointers", os.unlink), ("pointers", misspell_the_root), ("manifest", misspell_the_root), ("record", os.unlink)],
)
def test_the_baseline_is_put_back(returning, first_audit, victim, damage):
    run, workbench = first_audit.report["run"], returning.workbench
    paths = {"pointers": workbench / "current.json", "record": workbench / "runs" / run / "run.json"}
    damage(paths.get(victim) or artifact_path(returning, run, "manifest"))
    report = returning.json("audit", first_audit.root)
    assert (len(report["delta"]["unchanged"]), report["problems"]) == (26, first_audit.report["problems"])
    assert returning.json("show", "--run", run)["proposals"]


def die(batch):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.skipif(sys.platform != "linux", reason="The pool forks.")
def test_a_killed_process_of_a_pool_is_a_named_failure(monkeypatch):
    monkeypatch.setattr(pool, "_cores", lambda: 2)
    with pytest.raises(StageFailure, match="was killed"):
        list(pool.in_batches(die, range(4), 1))


@pytest.mark.skipif(sys.platform != "linux", reason="The pool forks.")
def test_a_pool_ends_with_a_parent_that_is_killed(monkeypatch):
    monkeypatch.setattr(pool, "_cores", lambda: 2)
    if not (pid := os.fork()):
        try:
            list(pool.in_batches(lambda _: time.sleep(60), range(4), 1))
        finally:
            os._exit(0)
    deadline = time.monotonic() + 30
    while len(children := psutil.Process(pid).children()) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    while any(map(is_running, children)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert [is_running(child) for child in children] == [False, False]


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
