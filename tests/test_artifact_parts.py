"""Artifacts that are stored in parts give what plain ones give, and two runs share their parts."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from runs import artifact_path, by_stage
from support import EXAMPLE, Owner
from warm import FAULTS_PATH

LARGE = {"PYTHONPATH": FAULTS_PATH, "SURROUNDINGS": "large_portfolio"}


@pytest.fixture
def skills(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "skills")


def edit(skills, number=0):
    with (skills / "csv-cleanup/SKILL.md").open("a") as file:
        file.write(f"\nKeep the original file for {number} days.\n")


def parts_of(owner, run, kind):
    index = json.loads(artifact_path(owner, run, kind).read_text())
    return {
        owner.workbench / "artifacts" / part[:2] / f"{part}.part" for parts in index["parts"].values() for part in parts
    }


def test_a_daily_run_says_the_same_and_writes_only_the_parts_that_changed(owner, skills, tmp_path):
    plain = Owner(tmp_path / "plain")
    first, _ = owner.json("audit", skills, env=LARGE), plain.json("audit", skills)
    before = {path: path.stat().st_ino for path in parts_of(owner, first["run"], "analysis")}
    edit(skills)
    second, expected = owner.json("audit", skills, env=LARGE), plain.json("audit", skills)

    assert by_stage(second, "sha256") == by_stage(expected, "sha256")
    assert (second["pairs"], second["proposals"]) == (expected["pairs"], expected["proposals"])
    after = parts_of(owner, second["run"], "analysis")
    assert 0 < len(after - before.keys()) < len(after) / 3
    assert all(path.stat().st_ino == before[path] for path in after & before.keys())
    assert owner.json("verify")["valid"]
    assert owner.json("vet", skills / "csv-cleanup", "--root", skills, code=(0, 1))["skills"]


@pytest.mark.parametrize("kind", ["manifest", "candidates", "analysis"])
@pytest.mark.parametrize("damage", ["lost", "garbled", "swapped"])
def test_a_damaged_part_is_found_and_the_next_audit_recovers(owner, skills, kind, damage):
    first = owner.json("audit", skills, env=LARGE)
    part, *others = sorted(parts_of(owner, first["run"], kind))
    if damage == "lost":
        part.unlink()
    else:
        part.write_bytes(others[0].read_bytes() if damage == "swapped" else b"not compressed")

    assert not owner.json("verify", code=1)["valid"]
    again = owner.json("audit", skills, env=LARGE)
    assert (again["status"], again["delta"]["added"], again["proposals"]) == ("accepted", [], first["proposals"])
    assert owner.json("verify")["valid"]


def test_pruning_keeps_the_parts_of_every_run_that_stays_and_no_others(owner, skills):
    (owner.cwd / "skillfolio.toml").write_text("keep_runs = 1\n")
    runs = []
    for number in range(4):
        edit(skills, number)
        runs.append(owner.json("audit", skills, env=LARGE)["run"])

    needed = [parts_of(owner, run, kind) for run in runs[-2:] for kind in ("manifest", "candidates", "analysis")]
    assert {*owner.workbench.glob("artifacts/*/*.part")} == set().union(*needed)
    assert owner.json("show", "--run", runs[-2])["proposals"]


def test_a_stage_that_is_run_by_hand_gives_the_whole_artifact(owner, skills):
    printed = owner.run("stage", "inventory", skills, "--json", env=LARGE).stdout.strip()
    address = hashlib.sha256(printed.encode()).hexdigest()
    path = Path(owner.workbench, "artifacts", address[:2], f"{address}.json")
    assert "parts" in json.loads(path.read_text())

    assert address in "".join(owner.run("stage", "inventory", skills, env=LARGE).stdout.split())
    assert path.read_text() == printed
