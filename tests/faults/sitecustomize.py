"""Python imports this at start, which lets a test reach into a real worker process."""

import importlib
import json
import os
import sys
from pathlib import Path


def _install(stage, name, times, log):
    import mishaps

    def is_struck(**facts):
        with open(log, "a") as file:
            file.write(json.dumps({"pid": os.getpid(), **facts}) + "\n")
        return len(Path(log).read_text().splitlines()) <= times

    if name == "lose_a_library":
        if is_struck():
            sys.modules["yaml"] = None
        return

    module = importlib.import_module(f"skillfolio.stages.{stage}.stage")
    honest = module.run

    def run(job):
        struck = is_struck(narrow=job.narrow, fresh=job.fresh, inputs=job.inputs)
        return getattr(mishaps, name)(honest, job) if struck else honest(job)

    module.run = run


_fault = json.loads(os.environ["FAULT"])
if sys.orig_argv[-2:] == ["skillfolio.stages", _fault["stage"]]:
    _install(**_fault)
