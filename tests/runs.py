"""Looking into a run, and making its workers misbehave."""

import json
import shutil
from contextlib import contextmanager

from support import EXAMPLE
from warm import FAULTS_PATH

ANALYSIS_STAGES = ["inventory", "similarity", "boundary", "verification"]


def by_stage(report, field):
    return {stage["name"]: stage[field] for stage in report["stages"]}


def journal(owner, run=None):
    """Of that run, or of the newest."""
    runs = owner.workbench / "runs"
    folder = runs / run if run else max(runs.iterdir())
    return [json.loads(line) for line in (folder / "journal.jsonl").read_text().splitlines()]


def pointers(owner):
    path = owner.workbench / "current.json"
    return json.loads(path.read_text()) if path.exists() else {}


def artifact_path(owner, run, kind):
    address = json.loads((owner.workbench / "runs" / run / "run.json").read_text())["artifacts"][kind]
    return owner.workbench / "artifacts" / address[:2] / f"{address}.json"


def copy_examples(root, *names):
    for name in names:
        shutil.copytree(EXAMPLE / name, root / name)
    return root


@contextmanager
def edited(path, addition="\nAsk before the last step.\n"):
    before = path.read_bytes()
    path.write_bytes(before + addition.encode())
    try:
        yield
    finally:
        path.write_bytes(before)


class Fault:
    """A function of faults/mishaps.py, which strikes the first `times` jobs of a stage."""

    def __init__(self, owner, stage, name, times=99):
        self._log = owner.home / "jobs.jsonl"
        self.env = {
            "PYTHONPATH": FAULTS_PATH,
            "FAULT": json.dumps({"stage": stage, "name": name, "times": times, "log": str(self._log)}),
        }
        if name == "lose_a_library":
            # A fork may have the library loaded already.
            self.env["SKILLFOLIO_WORKERS"] = "spawn"

    def jobs(self):
        """What the stage's workers were asked, as they themselves logged it."""
        lines = self._log.read_text().split("\n")[:-1] if self._log.exists() else []
        return [json.loads(line) for line in lines]
