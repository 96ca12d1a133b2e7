"""The five states stay apart, and the workbench guards its format."""

import pytest
from runs import ANALYSIS_STAGES, Fault, by_stage, journal, pointers
from support import snapshot, write_skill

from skillfolio.audit.journal import Journal
from skillfolio.contracts.run import State
from skillfolio.workbench.workbench import FORMAT_VERSION, Workbench


def steps(entries):
    return [(entry["stage"], entry["event"], entry["actor"]) for entry in entries]


def work_of(stage):
    return [(stage, "worker_completed", "worker"), (stage, "artifact_exists", "store")]


def test_each_state_has_its_own_entry_and_actor(first_audit):
    entries = journal(first_audit.owner)
    # A claim on the border may go back once, which repeats two stages.
    assert [step for step in dict.fromkeys(steps(entries)) if step[1] != "returned"] == [
        *(step for stage in ANALYSIS_STAGES for step in work_of(stage)),
        ("boundary", "verified", "verifier"),
        ("run", "accepted", "orchestrator"),
        *work_of("wiki"),
    ]
    verified, accepted = (
        next(entry for entry in entries if entry["event"] == event) for event in ("verified", "accepted")
    )
    assert verified["artifacts"]["analysis"] == accepted["artifacts"]["analysis"]
    assert {entry["stage"]: entry["pid"] for entry in entries if "pid" in entry} == by_stage(first_audit.report, "pid")
    assert {proposal["decision"] for proposal in first_audit.report["proposals"]} == {None}


def test_a_completed_worker_need_not_have_an_artifact(owner, root):
    owner.run("stage", "inventory", root, env=Fault(owner, "inventory", "write_nothing").env, code=3)
    assert [entry["event"] for entry in journal(owner)] == ["worker_completed", "failed"] * 2


def test_a_verified_run_need_not_be_accepted(owner, root, tmp_path):
    write_skill(root / "notes")
    (root / "linked").symlink_to(write_skill(tmp_path / "elsewhere"))
    report = owner.json("audit", root, "--wiki", tmp_path / "wiki", code=1)

    assert report["status"] == "incomplete"
    assert steps(journal(owner))[-1] == ("boundary", "verified", "verifier")
    assert pointers(owner) == {}
    assert not (tmp_path / "wiki").exists()
    assert "only an accepted" in owner.run("stage", "wiki", report["run"], "--wiki", tmp_path / "wiki", code=2).stderr


def test_a_run_cannot_decide(tmp_path):
    with pytest.raises(ValueError, match="Only the owner"):
        Journal(tmp_path).reached("run", State.DECIDED)
    assert not any(tmp_path.iterdir())


def test_a_newer_workbench_is_refused_and_left_alone(returning, first_audit):
    marker = returning.workbench / "workbench.json"
    assert marker.read_text() == f'{{"format_version": {FORMAT_VERSION}}}'
    marker.write_text(f'{{"format_version": {FORMAT_VERSION + 1}}}')
    before = snapshot(returning.workbench)
    assert "Upgrade skillfolio" in returning.run("audit", first_audit.root, code=2).stderr
    assert snapshot(returning.workbench) == before


def test_a_second_writer_waits_for_the_first(tmp_path):
    class Waited(Exception):
        pass

    def give_up(message):
        raise Waited

    with Workbench(tmp_path).writing(give_up), pytest.raises(Waited), Workbench(tmp_path).writing(give_up):
        pass
    with Workbench(tmp_path).writing(give_up):
        pass
