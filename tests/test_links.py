import os
import shlex
from types import SimpleNamespace

import pytest
from inventories import by_id, inventory, link, problems
from support import Owner, write_skill


@pytest.fixture(scope="module")
def inside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    root, owner = folder / "skills", Owner(folder)
    write_skill(root / "pack/real")
    link(root / "alias", "pack/real")
    link(root / "alias-of-alias", "alias")
    link(root / "file-by-file/SKILL.md", "../pack/real/SKILL.md")
    link(root / "nowhere", "gone")
    link(root / "itself", "itself")
    (root / "common").mkdir()
    (root / "common/style.md").write_text("Style")
    link(write_skill(root / "borrower") / "references", "../common")
    link(root / "borrower/up", "..")
    manifest = inventory(owner, root, root, root / "pack", link(folder / "other-name", root))
    return SimpleNamespace(root=root, manifest=manifest, skills=by_id(manifest))


def test_a_duplicate_takes_two_physical_folders(inside):
    assert list(inside.skills) == ["skills:borrower", "skills:pack/real"]
    assert [root["label"] for root in inside.manifest["scope"]["roots"]] == ["pack", "skills"]


def test_a_skill_lists_every_way_to_it(inside):
    locations = [os.path.relpath(path, inside.root.parent) for path in inside.skills["skills:pack/real"]["locations"]]
    ways = ["pack/real", "alias", "alias-of-alias", "file-by-file"]
    assert locations == [f"{root}/{way}" for root in ("skills", "other-name") for way in ways]


def test_linked_files_count_and_a_loop_does_not(inside):
    assert [file[0] for file in inside.skills["skills:borrower"]["files"]] == ["SKILL.md", "references/style.md"]


def test_a_link_that_never_led_to_a_skill_is_only_a_problem(inside):
    expected = [("itself", "dangling-link", False), ("nowhere", "dangling-link", False)]
    assert problems(inside.manifest, inside.root) == expected


def test_a_link_out_is_followed_only_once_its_remedy_is_taken(owner, root, tmp_path):
    link(root / "away", write_skill(tmp_path / "my work/away", body="Words from outside.\n"))
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text("Notes")
    link(write_skill(root / "leaky") / "a.md", tmp_path / "notes/a.md")
    link(root / "round", ".")

    refused = inventory(owner, root, code=1)
    assert problems(refused, root) == [("away", "link-escapes", True), ("leaky/a.md", "link-escapes", True)]
    assert [(skill["id"], skill["state"], len(skill["files"])) for skill in refused["skills"]] == [
        ("skills:leaky", "partial", 1)
    ]
    assert not any(b"Words from outside" in path.read_bytes() for path in owner.workbench.rglob("*.json"))

    remedies = [problem["message"].split("Pass ")[1].split(", or")[0] for problem in refused["problems"]]
    allowed = inventory(owner, root, *shlex.split(" ".join(remedies)))
    assert [(skill["id"], len(skill["files"])) for skill in allowed["skills"]] == [("away:.", 1), ("skills:leaky", 2)]


def test_no_link_leads_past_an_exclusion(owner, root, tmp_path):
    write_skill(root / "kept")
    link(root / "shortcut", write_skill(root / "private/deep/diary"))
    link(root / "away [old]", write_skill(tmp_path / "away"))
    (owner.cwd / "skillfolio.toml").write_text(f"exclude = ['private', '{root / 'away [old]'}']")
    manifest = inventory(owner, root)
    assert list(by_id(manifest)) == ["skills:kept"]
    assert manifest["skipped"] == [
        {"path": str(root / name), "reason": "excluded"} for name in ("away [old]", "private", "shortcut")
    ]
