"""What a run computes, what it reuses, and that the same inputs give the same bytes."""

import os
import shutil
from contextlib import contextmanager

import pytest
from runs import ANALYSIS_STAGES, artifact_path, by_stage, edited
from support import snapshot

from skillfolio.workbench.cache import Cache
from skillfolio.workers import pool


def started(report):
    return [stage for stage, pid in by_stage(report, "pid").items() if pid]


def payload_hashes(report):
    return [by_stage(report, "sha256")[stage] for stage in ANALYSIS_STAGES]


@contextmanager
def one_core():
    """Processes started meanwhile inherit it."""
    if not hasattr(os, "sched_setaffinity"):
        pytest.skip("This system cannot pin a process to a core.")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def test_a_first_daily_run_is_full_and_each_stage_is_a_process(first_audit):
    report = first_audit.report
    assert (report["mode"], report["status"], report["coverage"]["examined"]) == ("daily", "accepted", None)
    assert started(report) == [*ANALYSIS_STAGES, "wiki"]
    assert len(set(by_stage(report, "pid").values())) == 5
    assert "packets" not in report


def test_the_root_is_untouched(first_audit):
    assert snapshot(first_audit.root) == first_audit.root_before


def test_spawned_workers_on_one_core_with_another_hash_seed_give_the_same_bytes(first_audit, owner, tmp_path):
    env = {"PYTHONHASHSEED": "2", "SKILLFOLIO_WORKERS": "spawn"}
    with one_core():
        report = owner.json("audit", first_audit.root, "--wiki", tmp_path / "wiki", env=env)
    assert report["run"] != first_audit.report["run"]
    assert by_stage(report, "sha256") == by_stage(first_audit.report, "sha256")


def with_pid(batch):
    return os.getpid(), list(batch)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_work_on_several_cores_keeps_its_order(monkeypatch):
    # The example portfolio is too small to fill two batches.
    monkeypatch.setattr(pool, "_cores", lambda: 3)
    pids, batches = zip(*pool.in_batches(with_pid, range(100), 7), strict=True)
    assert os.getpid() not in pids
    assert [item for batch in batches for item in batch] == list(range(100))


def test_a_daily_run_with_nothing_new_starts_only_the_inventory(returning, first_audit):
    report = returning.json("audit", first_audit.root)
    assert started(report) == ["inventory"]
    assert payload_hashes(report) == payload_hashes(first_audit.report)
    assert report["proposals"] == first_audit.report["proposals"]
    assert returning.json("verify")["valid"]


def test_a_daily_run_examines_what_changed_and_carries_the_rest(returning, first_audit):
    skill = "portfolio:commit-messages.backup-20260101"
    with edited(first_audit.root / "commit-messages.backup-20260101" / "SKILL.md"):
        report = returning.json("audit", first_audit.root)
        assert returning.json("verify")["valid"]

    def elsewhere(report):
        return [
            proposal
            for proposal in report["proposals"]
            if not any("commit-messages" in id for id in proposal["skills"])
        ]

    # Its former twin is examined too, since it no longer stands for both.
    assert (report["delta"]["changed"], report["coverage"]["examined"]) == ([skill], 2)
    assert report["coverage"]["pairs_judged"] < first_audit.report["coverage"]["pairs_judged"]
    relations = {(pair["a"], pair["b"]): pair["relation"] for pair in report["pairs"]}
    assert relations["portfolio:commit-messages", skill] == "variant"
    assert elsewhere(report) == elsewhere(first_audit.report) != []


def test_a_weekly_run_recomputes_everything(returning, first_audit):
    report = returning.json("audit", first_audit.root, "--mode", "weekly")
    assert started(report) == ANALYSIS_STAGES
    assert payload_hashes(report) == payload_hashes(first_audit.report)


def test_a_manual_run_has_a_larger_budget_and_packets(returning, first_audit):
    report = returning.json("audit", first_audit.root, "--mode", "manual")
    assert started(report) == ANALYSIS_STAGES
    assert report["coverage"]["pair_budget"] > first_audit.report["coverage"]["pair_budget"]
    open_ids = [proposal["id"] for proposal in report["proposals"] if proposal["gain"]]
    assert [packet["proposal"]["id"] for packet in report["packets"]] == open_ids != []


def test_what_the_budget_cuts_is_counted_and_stays_in_view(returning, first_audit):
    cut = first_audit.report["coverage"]["pairs_judged"] - 2
    coverage = returning.json("audit", first_audit.root, "--pair-budget", 2)["coverage"]
    assert (coverage["pairs_judged"], coverage["cut_by_budget"]) == (2, cut)
    next_day = returning.run("audit", first_audit.root, "--pair-budget", 2).stdout
    assert f"left {cut} candidate pairs unjudged" in next_day


def test_damaged_artifacts_and_caches_are_made_again(returning, first_audit):
    manifest = artifact_path(returning, first_audit.report["run"], "manifest")
    artifacts = sorted(set(returning.workbench.glob("artifacts/*/*")) - {manifest})
    for path in artifacts[::2]:
        path.unlink()
    for path in (*artifacts[1::2], *returning.workbench.glob("cache/*")):
        path.write_bytes(path.read_bytes()[:200])
    report = returning.json("audit", first_audit.root)
    assert (report["status"], len(report["delta"]["unchanged"])) == ("accepted", 26)
    assert payload_hashes(report) == payload_hashes(first_audit.report)


def test_a_baseline_that_is_lost_with_its_spare_is_a_named_problem(returning, first_audit):
    shutil.rmtree(returning.workbench / "spare")
    artifact_path(returning, first_audit.report["run"], "manifest").write_bytes(b"{}")
    problems = returning.json("stage", "inventory", first_audit.root)["payload"]["problems"]
    assert [problem["code"] for problem in problems] == ["baseline-lost"]


def put_a_folder_in_its_place(path):
    path.unlink()
    path.mkdir()


def replacing(old, new):
    return lambda path: path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(replacing(b"SQLite", b"XXXXXX"), id="header"),
        pytest.param(replacing(b"CREATE TABLE", b"CREATE \xff\xfeBLE"), id="schema"),
        pytest.param(replacing(b"stored", b"forged"), id="value"),
        pytest.param(put_a_folder_in_its_place, id="folder"),
    ],
)
def test_a_damaged_cache_is_an_empty_one(tmp_path, damage):
    cache = Cache(tmp_path, "test")
    cache.write({"key": b"stored"})
    assert dict(cache.read(["key"])) == {"key": b"stored"}
    damage(*tmp_path.glob("cache/*"))
    assert dict(cache.read(["key"])) == {}
    cache.write({"key": b"stored"})
