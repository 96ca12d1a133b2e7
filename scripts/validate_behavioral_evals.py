#!/usr/bin/env python3
"""Validate the behavioural cases, and run those that can run here: validate_behavioral_evals.py evals/evals.json"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
# A checkout has it; a bundle does not.
RUNNER = PROJECT / "evals" / "behavioral.py"
# Whether the skill should answer a case of each kind. None leaves that to the case.
KINDS = {"should_trigger": True, "should_not_trigger": False, "ambiguous": None, "non_goal": None}
NON_GOALS = ("no-automatic-change", "no-single-signal", "completion-is-not-acceptance", "no-self-scan", "no-secrets")


def is_text(value):
    return isinstance(value, str) and bool(value.strip())


def case_faults(case):
    for field in ("id", "prompt", "expected_output"):
        if not is_text(case.get(field)):
            yield f"`{field}` must be text."
    kind = case.get("kind")
    if not is_text(kind) or kind not in KINDS:
        yield f"`kind` must be one of {', '.join(KINDS)}."
    elif KINDS[kind] is not None and case.get("should_trigger") is not KINDS[kind]:
        yield f"`should_trigger` must be {json.dumps(KINDS[kind])} in a case of this kind."
    elif kind == "non_goal" and case.get("non_goal") not in NON_GOALS:
        yield f"`non_goal` must be one of {', '.join(NON_GOALS)}."
    if ("probe" in case) == ("needs_agent" in case) or not is_text(case.get("probe", case.get("needs_agent"))):
        yield "It needs either a `probe` that runs it, or `needs_agent` with the reason why none can."


def faults_of(document):
    cases = document.get("evals") if isinstance(document, dict) else None
    if not isinstance(cases, list) or not all(isinstance(case, dict) for case in cases):
        return ["The file must be an object, with a list of objects under `evals`."]
    faults = [] if is_text(document.get("skill_name")) else ["`skill_name` must be text."]
    for number, case in enumerate(cases, 1):
        faults += [f"Case {case.get('id') or number}: {fault}" for fault in case_faults(case)]
    for field in ("id", "prompt"):
        counts = Counter(case[field].strip().lower() for case in cases if is_text(case.get(field)))
        faults += [f"{count} cases have the {field} {value!r}." for value, count in counts.items() if count > 1]
    faults += [f"No case is of the kind {kind}." for kind in KINDS if all(case.get("kind") != kind for case in cases)]
    probed = [case.get("non_goal") for case in cases if case.get("kind") == "non_goal" and "probe" in case]
    return faults + [f"No case with a probe covers the non-goal {goal}." for goal in NON_GOALS if goal not in probed]


def outcomes_of(path, cases, *, run):
    if run and RUNNER.is_file():
        done = subprocess.run([sys.executable, str(RUNNER), str(path)], stdout=subprocess.PIPE, check=False)
        if done.returncode:
            sys.exit("The runner broke off. Repair what its message above names, and run again.")
        return json.loads(done.stdout)
    reason = "The runner is only in skillfolio's repository." if run else "--no-run was given."
    return [{"id": case["id"], "outcome": "not-run", "reason": case.get("needs_agent", reason)} for case in cases]


def print_outcomes(outcomes):
    unusual = {}
    for other in outcomes:
        if other["outcome"] != "passed":
            unusual.setdefault((other["outcome"], other["reason"]), []).append(other["id"])
    for (outcome, reason), ids in unusual.items():
        print(f"{outcome}: {', '.join(ids) if len(ids) < 6 or outcome == 'failed' else f'{len(ids)} cases'}. {reason}")
    tally = Counter(outcome["outcome"] for outcome in outcomes)
    print(f"{len(outcomes)} valid cases: {tally['passed']} passed, {tally['failed']} failed,", end=" ")
    print(f"{tally['not-run']} not run.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=PROJECT / "evals" / "evals.json")
    parser.add_argument("--no-run", action="store_true", help="only validate")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    options = parser.parse_args()
    try:
        document = json.loads(options.file.read_bytes())
        faults = faults_of(document)
    except OSError as error:
        parser.error(f"Cannot read {options.file}: {error.strerror}. Check the path.")
    except ValueError as error:
        faults = [f"{options.file} is not JSON: {error}. Correct it, and save it as UTF-8."]
    outcomes = [] if faults else outcomes_of(options.file, document["evals"], run=not options.no_run)
    if options.json:
        print(json.dumps({"schema_version": 1, "valid": not faults, "faults": faults, "cases": outcomes}))
    elif faults:
        print(*faults, sep="\n", file=sys.stderr)
    else:
        print_outcomes(outcomes)
    return int(bool(faults) or any(outcome["outcome"] == "failed" for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
