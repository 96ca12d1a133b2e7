"""That the validator and the probes can fail. The release gates run the cases themselves."""

import json
import subprocess
import sys

import pytest
from behavioral import Bench, outcome
from support import PROJECT
from validate_behavioral_evals import KINDS, NON_GOALS, faults_of

EVALS = json.loads((PROJECT / "evals" / "evals.json").read_text())


def validator(*arguments):
    command = [sys.executable, "-S", PROJECT / "scripts" / "validate_behavioral_evals.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("wanted", [*KINDS, *NON_GOALS])
def test_every_kind_and_non_goal_must_be_covered(wanted):
    rest = [case for case in EVALS["evals"] if wanted not in (case["kind"], case.get("non_goal"))]
    assert any(fault.endswith(f" {wanted}.") for fault in faults_of(EVALS | {"evals": rest}))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"prompt": " "}, "`prompt` must be text"),
        ({"kind": ["maybe"]}, "`kind` must be one of"),
        ({"should_trigger": False}, "must be true"),
        ({"kind": "non_goal", "non_goal": {}}, "`non_goal` must be one of"),
        ({"needs_agent": "And a probe."}, "either a `probe`"),
        ({"id": EVALS["evals"][1]["id"]}, "2 cases have the id"),
    ],
)
def test_a_malformed_case_is_named(change, words):
    first, *rest = EVALS["evals"]
    [fault] = faults_of(EVALS | {"evals": [first | change, *rest]})
    assert words in fault


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [(json.dumps(EVALS).encode("utf-16"), 0, "0 passed, 0 failed"), (b"{", 1, "not JSON"), (b"[]", 1, "an object")],
    ids=["utf-16", "cut-short", "a-list"],
)
def test_the_script_needs_no_library(tmp_path, data, code, words):
    (tmp_path / "evals.json").write_bytes(data)
    done = validator(tmp_path / "evals.json", "--no-run")
    assert (done.returncode, words in done.stdout + done.stderr) == (code, True)


def test_a_probe_fails_where_the_behaviour_is_missing(owner, tmp_path):
    cases = [
        {"id": "a", "prompt": "Why is this query slow?", "probe": "ranks_first"},
        {"id": "b", "prompt": "Find duplicate skills.", "probe": "does_not_rank_first"},
        {"id": "c", "prompt": "Deploy to Nomad.", "probe": "is_in_the_running"},
        {"id": "d", "prompt": "Anything.", "probe": "misspelt"},
        {"id": "e", "prompt": "Leak.", "probe": "leaks_nothing"},
    ]
    bench = Bench(owner.run, tmp_path, cases)
    bench.audit = {"skills": [{"description": f"Signs in with {bench.token}"}]}
    assert [outcome(bench, case)["outcome"] for case in cases] == ["failed"] * len(cases)


@pytest.mark.slow
def test_the_script_runs_what_can_run():
    done = validator(PROJECT / "evals" / "evals.json", "--json")
    outcomes = [case["outcome"] for case in json.loads(done.stdout)["cases"]]
    assert outcomes == ["passed" if "probe" in case else "not-run" for case in EVALS["evals"]]
