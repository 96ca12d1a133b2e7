"""`bundle`. The release gates put what it writes through check, scorecard and skills-ref."""

import json
import os
import re
import subprocess
import sys

import pytest
from skills_ref import validate
from support import Owner, snapshot, write_skill

from skillfolio.bundle.contents import unlinked
from skillfolio.bundle.writing import RECEIPT, write_bundle
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.hashing import sha256


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("bundle"))
    folder = owner.home / "my skills é" / "skill-audit"
    return owner, folder, owner.json("bundle", folder)


@pytest.fixture
def earlier(root):
    write_bundle(root / "skillfolio")
    return root / "skillfolio"


def script(made, *words, path="", flags=("-S",)):
    """Without its site, this Python cannot import skillfolio."""
    owner, folder, _ = made
    command = [sys.executable, *flags, folder / "scripts" / words[0], *words[1:]]
    before = snapshot(owner.home)
    done = subprocess.run(command, cwd=owner.cwd, env=owner.env | {"PATH": path}, capture_output=True, text=True)
    assert snapshot(owner.home) == before
    return done


def test_the_folder_becomes_a_valid_skill_of_its_own_name(made):
    owner, folder, answer = made
    assert (answer["path"], answer["name"], validate(folder)) == (str(folder), "skill-audit", [])
    assert answer["files"] == sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    assert os.access(folder / "scripts" / "wiki_sync.py", os.X_OK)
    assert not owner.workbench.exists()


def test_no_link_dangles_and_every_file_is_reached_from_the_first_page(made):
    _, folder, answer = made
    for page in folder.rglob("*.md"):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
            assert (page.parent / target).is_file(), (page.name, target)
    unnamed = [name for name in answer["files"] if name not in (folder / "SKILL.md").read_text()]
    assert unnamed == [RECEIPT, "scripts/_environment.py"]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("[a](here.md#x) [b](#y) [c](https://example.com/z)", None),
        ("`[a](gone.md)`\n```\n[b](gone.md)\n```", None),
        ("[`a`\nb](gone.md#x), ![c](c.png), [d](../e)", "`a`\nb, c, d"),
    ],
)
def test_a_link_to_what_stays_behind_becomes_words(text, result):
    assert unlinked(text, ["here.md"]) == (result or text)


def test_the_bytes_repeat_and_a_second_run_writes_nothing(made, root):
    owner, folder, answer = made
    write_bundle(root / folder.name)
    assert all((root / folder.name / name).read_bytes() == (folder / name).read_bytes() for name in answer["files"])
    assert "is up to date" in owner.run("bundle", ".", cwd=folder).stdout


def test_an_earlier_version_is_updated_and_the_owners_files_stay(earlier, root):
    whole, receipt = snapshot(earlier), json.loads((earlier / RECEIPT).read_text())
    for name in ("SKILL.md", "references/dropped.md", "../outside.md"):
        (earlier / name).write_bytes(b"As it was.\r\n")
        receipt["files"][name] = sha256(b"As it was.\n")
    (earlier / RECEIPT).write_text(json.dumps(receipt))
    (earlier / "notes.md").write_text("Mine.")
    result = write_bundle(earlier)
    assert (result.written, result.removed) == (["SKILL.md", RECEIPT], ["references/dropped.md"])
    assert result.left_alone == ["notes.md"]
    (earlier / "notes.md").unlink()
    assert snapshot(earlier) == whole
    assert (root / "outside.md").exists()


def test_a_run_that_was_cut_short_is_finished(earlier):
    for name in (RECEIPT, "SKILL.md"):
        (earlier / name).unlink()
    assert write_bundle(earlier).written == ["SKILL.md", RECEIPT]


@pytest.mark.parametrize("name", ["SKILL.md", "scripts/wiki_sync.py", "references"])
@pytest.mark.parametrize("becomes", ["edited", "link", "folder"])
def test_nothing_edited_or_linked_is_written_over(earlier, root, name, becomes):
    path = earlier / name
    moved = path.rename(root / "moved")
    if becomes == "link":
        path.symlink_to(moved)
    else:
        path = path / "commands.md" if becomes == "folder" else path
        path.parent.mkdir(exist_ok=True)
        path.write_text("Mine.")
    before = snapshot(root)
    with pytest.raises(SkillfolioError, match=f"has been edited: {name}"):
        write_bundle(earlier)
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (".", "folder for skills.*bundle .*skills/skillfolio"),
        (".claude/skills", "folder for skills"),
        ("mine", "not a bundle's: SKILL.md"),
        ("mine/notes", "not a bundle's: today.md"),
        ("mine/SKILL.md", "not a folder"),
        *((name, "no valid name") for name in ("My Skill", "a_b", "a--b", "x" * 65, "claude-audit", "caf\udce9")),
    ],
    ids=ascii,
)
def test_a_folder_that_cannot_be_the_skill_is_refused(root, name, words):
    write_skill(root / "mine", files={"notes/today.md": "Mine."})
    before = snapshot(root)
    with pytest.raises(SkillfolioError, match=words):
        write_bundle(root / name)
    assert snapshot(root) == before


def test_a_destination_with_no_skills_name_gets_the_skill_inside(owner, root):
    for written in (True, False):
        made = owner.json("bundle", owner.cwd / "tmp.X_1")
        assert (made["path"], bool(made["written"])) == (str(owner.cwd / "tmp.X_1/skillfolio"), written)
    write_skill(root / "mine")
    assert "no valid name" in owner.run("bundle", root / "my_audit", code=2).stderr


@pytest.mark.parametrize("name", ["skillfolio", "provider_adapter.py"])
def test_without_skillfolio_a_script_installs_nothing_and_never_starts_itself(made, name):
    done = script(made, name, "--json", path=str(made[1] / "scripts"))
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (3, "tool_unavailable")
    assert re.match("tool_unavailable: .*pipx install", done.stderr)


def test_a_script_uses_the_skillfolio_on_the_path(made, tmp_path):
    (tmp_path / "skillfolio").write_text('#!/bin/sh\necho "$@"; exit 1\n')
    (tmp_path / "skillfolio").chmod(0o755)
    done = script(made, "wiki_sync.py", "--wiki", "w", path=str(tmp_path))
    assert (done.returncode, done.stdout) == (1, "stage wiki --wiki w\n")


def test_the_bundle_validates_its_own_cases_with_a_bare_python(made):
    done = script(made, "validate_behavioral_evals.py", "--json")
    assert (done.returncode, {case["outcome"] for case in json.loads(done.stdout)["cases"]}) == (0, {"not-run"})


@pytest.mark.slow
def test_the_bundle_passes_its_own_test(made):
    done = script(made, "test_entry_scripts.py", flags=())
    assert done.returncode == 0, done.stderr
