"""What a workbench keeps over many runs, and who can read it."""

import json
import os
import shutil
import sqlite3
import stat
from contextlib import closing
from types import SimpleNamespace

import pytest
from runs import artifact_path, copy_examples
from support import Owner, write_skill
from year import disk_use

from skillfolio.audit.recheck import _broken_links
from skillfolio.audit.retention import prune
from skillfolio.decisions.records import Records
from skillfolio.workbench.workbench import Workbench

DAYS = 10
REJECT = ("--decision", "reject", "--rationale", "Both stay.", "--owner", "owner")


def runs_in(owner):
    return sorted(os.listdir(owner.workbench / "runs"))


def is_whole(owner, run):
    workbench = Workbench(owner.workbench)
    return not list(_broken_links(workbench.read_run(run), workbench.store))


def prune_all(owner):
    workbench = Workbench(owner.workbench)
    prune(workbench, workbench.pointers().last_accepted, Records(), 0)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """An edit a day, with the default settings. The first day's decision is then moved out of sight."""
    folder = tmp_path_factory.mktemp("days")
    owner, runs, sizes = Owner(folder), [], []
    root = copy_examples(folder / "skills", "release-notes", "release-notes-v2", "csv-cleanup", "code-review")
    for day in range(DAYS):
        write_skill(root / "diary", body=" ".join(f"Note entry{at} of day {day}." for at in range(150)))
        report = owner.json("audit", root)
        runs.append(report["run"])
        sizes.append(disk_use(owner.workbench))
        if day == 0:
            owner.run("decide", report["proposals"][0]["id"], *REJECT)
            (owner.workbench / "decisions").rename(folder / "records")
            (owner.workbench / "cache" / "features-0.0.9.sqlite").write_bytes(b"old")
    return SimpleNamespace(owner=owner, root=root, runs=runs, sizes=sizes, records=folder / "records")


@pytest.fixture
def veteran(story, owner):
    shutil.copytree(story.owner.workbench, owner.workbench)
    return owner


def test_a_week_of_runs_and_the_cited_one_stay_within_three_times_the_first(story):
    assert runs_in(story.owner) == [story.runs[0], *story.runs[-8:]]
    assert max(story.sizes) <= 3 * story.sizes[0]
    assert all(is_whole(story.owner, run) for run in runs_in(story.owner))
    assert "keep_runs" in story.owner.run("show", "--run", story.runs[1], code=2).stderr
    assert list(json.loads((story.owner.workbench / "changelog.json").read_text())["runs"]) == story.runs


def test_stale_cache_entries_and_the_caches_of_other_versions_go(story):
    assert not list(story.owner.workbench.glob("cache/*0.0.9*"))
    [features] = story.owner.workbench.glob("cache/features-*")
    with closing(sqlite3.connect(features)) as database:
        assert 5 <= database.execute("SELECT count(*) FROM entries").fetchone()[0] < 4 + DAYS


def test_a_packed_run_serves_every_command(story, veteran):
    first = story.runs[0]
    assert not artifact_path(veteran, first, "manifest").exists()
    assert json.loads(artifact_path(veteran, story.runs[-1], "analysis").read_text())["kind"] == "analysis"
    assert veteran.json("show", "--run", first)["proposals"]
    assert {fault["code"] for fault in veteran.json("verify", first, code=1)["faults"]} == {"stale-source"}
    assert veteran.json("stage", "similarity", first)["kind"] == "candidates"
    assert veteran.json("audit", story.root, "--previous", first)["delta"]["changed"] == ["skills:diary"]


def test_a_damaged_pack_breaks_the_chain_of_its_run_alone(story, veteran):
    manifest = artifact_path(veteran, story.runs[0], "manifest").stem
    pack = veteran.workbench / "packs" / f"{manifest}.pack"
    pack.write_bytes(pack.read_bytes()[:-20])
    assert {fault["code"] for fault in veteran.json("verify", story.runs[0], code=1)["faults"]} == {"broken-chain"}
    assert all(is_whole(veteran, run) for run in story.runs[-8:])


def test_other_baselines_plans_handwork_and_strangers_files_are_kept(story, veteran, root):
    other = veteran.json("audit", write_skill(root / "elsewhere").parent)["run"]
    last = veteran.json("audit", story.root)["run"]
    write_skill(root / "unaudited")
    veteran.run("stage", "inventory", root)
    (veteran.workbench / "plans").mkdir()
    (veteran.workbench / "plans/m-1.json").write_text(json.dumps({"plan": {"run": story.runs[-3]}}))
    strangers = [veteran.workbench / name for name in ("runs/notes/a.txt", "artifacts/ab/a.json", "cache/a.sqlite")]
    for path in strangers:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    prune_all(veteran)
    assert runs_in(veteran) == [story.runs[0], story.runs[-3], other, last, "notes"]
    assert all(is_whole(veteran, run) for run in runs_in(veteran)[:-1])
    assert all(path.exists() for path in strangers)
    assert veteran.json("stage", "analysis")["kind"] == "analysis"


def test_no_run_goes_while_a_record_is_broken_and_a_teammates_record_keeps_one(story, veteran):
    # As if the decision had been made in another workbench.
    shutil.rmtree(veteran.workbench / "runs" / story.runs[0])
    records = shutil.copytree(story.records, veteran.cwd / "records")
    (veteran.cwd / "skillfolio.toml").write_text("keep_runs = 0\ndecisions_dir = 'records'\n")
    (records / "d-broken.md").write_text("---\nid: [\n")
    veteran.run("audit", story.root, code=1)
    assert runs_in(veteran)[:-1] == story.runs[-8:]
    (records / "d-broken.md").unlink()
    for _ in range(2):
        last = veteran.json("audit", story.root)["run"]
        assert runs_in(veteran) == [story.runs[-2], last]
    assert is_whole(veteran, story.runs[-2])


def test_a_run_stays_while_it_is_being_read(story, veteran):
    reader = Workbench(veteran.workbench)
    reader.load_run(story.runs[-5])
    (veteran.cwd / "skillfolio.toml").write_text("keep_runs = 0\n")
    last = veteran.json("audit", story.root)["run"]
    assert runs_in(veteran) == [story.runs[0], story.runs[-5], last]
    assert not list(_broken_links(reader.load_run(story.runs[-5]), reader.store))
    reader.leases.release()
    prune_all(veteran)
    assert runs_in(veteran) == [story.runs[0], last]


class Crash(BaseException):
    pass


def test_pruning_that_is_cut_short_at_any_step_loses_nothing_and_is_finished_later(story, owner, monkeypatch):
    def files():
        return {path.relative_to(owner.workbench) for path in owner.workbench.rglob("*")}

    def crash_after(steps):
        def counted(honest):
            return lambda *given, **named: honest(*given, **named) if next(allowed, False) else crash()

        def crash():
            raise Crash

        allowed = iter([True] * steps)
        with monkeypatch.context() as patch, pytest.raises(Crash):  # noqa: PT012
            for name in ("unlink", "replace", "rmdir"):
                patch.setattr(os, name, counted(getattr(os, name)))
            prune_all(owner)

    shutil.copytree(story.owner.workbench, owner.workbench)
    prune_all(owner)
    expected = files()
    for steps in range(0, 36, 5):
        shutil.rmtree(owner.workbench)
        shutil.copytree(story.owner.workbench, owner.workbench)
        crash_after(steps)
        assert all(is_whole(owner, path.parent.name) for path in owner.workbench.glob("runs/*/run.json"))
        prune_all(owner)
        assert files() == expected


def modes_in(folder):
    return {stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*")}


def test_all_that_is_written_is_private(story):
    assert modes_in(story.owner.workbench) | modes_in(story.records) == {0o600, 0o700}


@pytest.mark.parametrize(("holds", "mode"), [(None, 0o700), (".gitignore", 0o700), ("README.md", 0o755), ("~", 0o755)])
def test_a_folder_is_closed_to_others_only_if_it_is_the_workbench_alone(tmp_path, monkeypatch, holds, mode):
    tmp_path.chmod(0o755)
    if holds == "~":
        monkeypatch.setenv("HOME", str(tmp_path))
    elif holds:
        (tmp_path / holds).touch()
    with Workbench(tmp_path).writing(print):
        assert stat.S_IMODE(tmp_path.stat().st_mode) == mode
        assert stat.S_IMODE((tmp_path / "workbench.json").stat().st_mode) == 0o600
