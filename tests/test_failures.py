"""Each failure, provoked in a real worker process, gets exactly its retries."""

import os
import re
import subprocess
import sys
import time

import psutil
import pytest
from runs import Fault, by_stage, copy_examples, edited, journal, pointers
from support import PROJECT, write_skill

from skillfolio.contracts.failures import POLICIES, Failure

PROVOCATIONS = {
    Failure.TOOL_UNAVAILABLE: ("inventory", "lose_a_library"),
    Failure.PERMISSION_BLOCKED: ("inventory", "be_denied"),
    Failure.TIMEOUT: ("inventory", "hang"),
    Failure.PARTIAL_OUTPUT: ("inventory", "be_killed"),
    Failure.SCHEMA_MISMATCH: ("inventory", "break_the_contract"),
    Failure.REGRESSION_DETECTED: ("boundary", "invent_a_quote"),
}


@pytest.fixture
def one_skill(root):
    return write_skill(root / "notes").parent


@pytest.fixture
def two_versions(root):
    return copy_examples(root, "release-notes", "release-notes-v2")


def failures(owner):
    return [(entry["stage"], entry["failure"]) for entry in journal(owner) if entry["event"] == "failed"]


def test_the_manual_gives_the_budgets_of_the_table():
    page = (PROJECT / "references" / "failure-modes.md").read_text()
    documented = {name: int(retries) for name, retries in re.findall(r"^\| `(\w+)` \| (\d) \|", page, re.MULTILINE)}
    assert documented == {failure: POLICIES[failure].retries for failure in Failure}


@pytest.mark.parametrize("failure", [failure for failure in Failure if failure is not Failure.SECURITY_BLOCKED])
def test_a_lasting_failure_spends_its_budget_and_blocks(owner, one_skill, failure):
    stage, mishap = PROVOCATIONS[failure]
    if failure is Failure.TIMEOUT:
        (owner.cwd / "skillfolio.toml").write_text("stage_timeout_seconds = 0.3")
    report = owner.json("audit", one_skill, env=Fault(owner, stage, mishap).env, code=3)

    attempts = POLICIES[failure].retries + 1
    assert (report["status"], report["blocked"]["stage"], report["blocked"]["failure"]) == ("blocked", stage, failure)
    assert report["blocked"]["remedy"] == POLICIES[failure].remedy
    assert (by_stage(report, "attempts")[stage], by_stage(report, "sha256")[stage]) == (attempts, None)
    assert failures(owner) == [(stage, failure)] * attempts
    pids = {entry["pid"] for entry in journal(owner) if entry["event"] == "failed"}
    assert len(pids) == attempts
    assert not any(map(psutil.pid_exists, pids))
    assert (report["proposals"], pointers(owner)) == ([], {})


def test_a_security_block_spends_its_budget_and_in_the_wiki_does_not_undo_acceptance(returning, first_audit, tmp_path):
    (tmp_path / "wiki" / "_staging").mkdir(parents=True)
    (tmp_path / "outside").mkdir()
    (tmp_path / "wiki" / "_staging" / "skills").symlink_to(tmp_path / "outside")
    report = returning.json("audit", first_audit.root, "--wiki", tmp_path / "wiki", code=3)

    attempts = POLICIES[Failure.SECURITY_BLOCKED].retries + 1
    assert failures(returning) == [("wiki", Failure.SECURITY_BLOCKED)] * attempts
    assert (report["blocked"]["stage"], by_stage(report, "attempts")["wiki"]) == ("wiki", attempts)
    assert (report["status"], pointers(returning)["last_accepted"]) == ("accepted", report["run"])
    assert [*(tmp_path / "wiki").rglob("*.md"), *(tmp_path / "outside").iterdir()] == []


@pytest.mark.parametrize(
    ("mishap", "failure", "retry"),
    [
        ("report_a_timeout", Failure.TIMEOUT, {"narrow": True, "fresh": False}),
        ("break_the_contract", Failure.SCHEMA_MISMATCH, {"narrow": False, "fresh": True}),
    ],
)
def test_the_last_retry_can_succeed(owner, one_skill, mishap, failure, retry):
    retries = POLICIES[failure].retries
    fault = Fault(owner, "inventory", mishap, times=retries)
    manifest = owner.json("stage", "inventory", one_skill, env=fault.env)

    assert [skill["name"] for skill in manifest["payload"]["skills"]] == ["notes"]
    assert failures(owner) == [("inventory", failure)] * retries
    asked = [{key: job[key] for key in retry} for job in fault.jobs()]
    assert asked == [{"narrow": False, "fresh": False}] + [retry] * retries


def test_judging_that_runs_out_of_time_gets_half_the_pairs(returning, first_audit):
    fault = Fault(returning, "boundary", "report_a_timeout", times=1)
    report = returning.json("audit", first_audit.root, "--mode", "weekly", env=fault.env)

    before, now = first_audit.report["coverage"]["pairs_judged"], report["coverage"]
    assert (now["pairs_judged"], now["cut_by_budget"]) == (before // 2, before - before // 2)
    assert len({job["inputs"]["candidates"] for job in fault.jobs()}) == 2


def test_a_crash_is_reported_without_its_secret(owner, one_skill):
    done = owner.run("stage", "inventory", one_skill, env=Fault(owner, "inventory", "crash_with_a_secret").env, code=3)
    assert "cannot parse [redacted] This looks like a fault in skillfolio" in done.stderr
    assert "ghp_" not in done.stderr + str(journal(owner))


def test_what_a_worker_prints_is_not_its_answer(owner, one_skill):
    owner.run("stage", "inventory", one_skill, env=Fault(owner, "inventory", "chatter").env)
    assert failures(owner) == []


def test_a_skill_edited_during_the_run_reopens_the_inventory(owner, one_skill):
    report = owner.json("audit", one_skill, env=Fault(owner, "inventory", "edit_a_skill_afterwards", times=1).env)
    assert (report["status"], by_stage(report, "attempts")["inventory"]) == ("accepted", 2)
    assert failures(owner) == [("inventory", Failure.REGRESSION_DETECTED)]


def test_a_rejected_daily_analysis_is_made_again_in_full(returning, first_audit):
    fault = Fault(returning, "boundary", "invent_a_quote", times=1)
    with edited(first_audit.root / "csv-cleanup" / "SKILL.md"):
        report = returning.json("audit", first_audit.root, env=fault.env)

    assert ["earlier_analysis" in job["inputs"] for job in fault.jobs()] == [True, False]
    assert (report["status"], report["coverage"]["examined"]) == ("accepted", None)
    [evidence] = [entry["artifacts"] for entry in journal(returning) if entry["event"] == "failed"]
    [rejected] = returning.workbench.glob(f"artifacts/*/{evidence['analysis']}.json")
    assert "Words that no skill holds." in rejected.read_text()


@pytest.mark.parametrize(
    ("mishap", "verification"),
    [
        pytest.param("find_nothing_to_quote", "accepted", id="the-producer-concedes"),
        pytest.param("drop_the_quotes", "returned", id="the-producer-insists"),
    ],
)
def test_a_returned_claim_goes_back_once_and_ends_as_defer(owner, two_versions, mishap, verification):
    fault = Fault(owner, "boundary", mishap)
    report = owner.json("audit", two_versions, env=fault.env)

    assert ["verdicts" in job["inputs"] for job in fault.jobs()] == [False, True]
    assert [pair["relation"] for pair in report["pairs"]] == ["undetermined"]
    assert [(proposal["action"], proposal["verification"], proposal["keeper"]) for proposal in report["proposals"]] == [
        ("defer", verification, None)
    ]
    events = [entry["event"] for entry in journal(owner)]
    assert (events.count("returned"), events.count("failed"), events[-1]) == (1, 0, "accepted")
    if verification == "returned":
        assert owner.json("verify")["valid"]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_worker_neither_holds_the_lock_nor_outlives_its_orchestrator(owner, one_skill, start):
    fault = Fault(owner, "inventory", "hang")
    command = [sys.executable, "-P", "-m", "skillfolio", "stage", "inventory", one_skill]
    env = owner.env | fault.env | {"SKILLFOLIO_WORKERS": start}
    with subprocess.Popen(command, cwd=owner.cwd, env=env) as orchestrator:
        try:
            [job] = eventually(fault.jobs)
            worker = psutil.Process(job["pid"])
            assert (worker.ppid(), os.getpgid(worker.pid)) == (orchestrator.pid, worker.pid)
            assert ("skillfolio.stages" in worker.cmdline()) == (start == "spawn" or sys.platform != "linux")
            assert (holds_the_lock(orchestrator.pid), holds_the_lock(worker.pid)) == (True, False)
        finally:
            orchestrator.kill()
    eventually(lambda: has_ended(job["pid"]))


def holds_the_lock(pid):
    return any(os.path.basename(file.path) == "lock" for file in psutil.Process(pid).open_files())


def test_a_worker_that_dies_takes_its_pool_along(owner, one_skill):
    fault = Fault(owner, "inventory", "be_killed_beside_a_pool", times=1)
    owner.run("stage", "inventory", one_skill, env=fault.env)
    assert failures(owner) == [("inventory", Failure.PARTIAL_OUTPUT)]
    eventually(lambda: has_ended(int((owner.home / "pool.pid").read_text())))
