"""Reads a job from standard input, and answers with the plan's hash and its faults."""

import hashlib
import json
import os
import sys

from skillfolio.migration.verifier.checks import (
    PlanCase,
    beyond_the_decision,
    keepers_harmed,
    stray_writes,
    unlisted_losses,
    wrong_hashes,
)

_MOST_FAULTS = 50


def faults_of(case: PlanCase) -> list[str]:
    # Each later check takes the earlier ones for granted.
    for check in (beyond_the_decision, wrong_hashes, stray_writes, keepers_harmed, unlisted_losses):
        if faults := list(check(case)):
            return faults[:_MOST_FAULTS]
    return []


if __name__ == "__main__":
    job = json.load(sys.stdin.buffer)
    canonical = json.dumps(job["plan"], sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()
    answer = {
        "plan_sha256": hashlib.sha256(canonical).hexdigest(),
        "pid": os.getpid(),
        "faults": faults_of(PlanCase(job)),
    }
    json.dump(answer, sys.stdout)
