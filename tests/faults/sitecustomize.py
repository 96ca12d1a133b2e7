"""Python imports this at start, which lets a test reach into a real worker process."""

import importlib
import json
import os
import sys
from pathlib import Path

from skillfolio.workers import serve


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


def _answer(module_name, honest=serve._answer):
    fault = json.loads(os.environ["FAULT"])
    if module_name == f"skillfolio.stages.{fault['stage']}.stage":
        _install(**fault)
    return honest(module_name)


# Every worker passes through this, be it a fork or a new Python.
if "FAULT" in os.environ:
    serve._answer = _answer
for _name in os.environ.pop("SURROUNDINGS", "").split():
    getattr(importlib.import_module("surroundings"), _name)()

if "CAPS" in os.environ:
    import resource

    for name, most in json.loads(os.environ["CAPS"]).items():
        resource.setrlimit(getattr(resource, name), (most, most))
