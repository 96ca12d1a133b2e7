"""What a write may replace: hard links, a mirror's edits, ignored files, and paths that the user names."""

import os
import subprocess

import pytest
from support import snapshot, write_skill

from skillfolio.migration import transaction
from skillfolio.migration.changes import Draft
from skillfolio.migration.guards import HardLinked
from skillfolio.workbench.workbench import Workbench


def git(owner, folder, *arguments):
    identity = ["-c", "user.name=Kim", "-c", "user.email=kim@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=owner.env, check=True, capture_output=True)


def with_blank_first_line(folder):
    entry = write_skill(folder) / "SKILL.md"
    entry.write_text("\n" + entry.read_text())
    return entry


def test_fix_and_its_undo_split_no_hard_link(owner, root, tmp_path):
    linked, single = with_blank_first_line(root / "linked"), with_blank_first_line(root / "single")
    os.link(linked, tmp_path / "other-name")
    report = owner.json("fix", root, "--apply", code=1)
    assert [refusal["path"] for refusal in report["refused"]] == [str(linked)]
    assert linked.samefile(tmp_path / "other-name")
    assert single.read_text().startswith("---")
    os.link(single, tmp_path / "later-name")
    assert "hard link" in owner.run("fix", "--undo", report["id"], code=2).stderr
    (tmp_path / "later-name").unlink()
    owner.run("fix", "--undo", report["id"])


def test_the_transaction_refuses_to_replace_a_hard_link(root, tmp_path):
    entry = write_skill(root / "demo") / "SKILL.md"
    os.link(entry, tmp_path / "other-name")
    draft = Draft([root])
    draft.write(entry, b"new")
    with pytest.raises(HardLinked):
        transaction.apply(Workbench(tmp_path / "workbench"), draft.change_set(), draft.contents, command="test")


@pytest.mark.parametrize("other_name", ["in the root", "elsewhere"])
def test_a_hard_linked_copy_is_retired_and_joined_again_on_rollback(owner, root, tmp_path, other_name):
    kept = write_skill(root / "demo") / "SKILL.md"
    copy = write_skill(root / "demo-copy", "demo") / "SKILL.md"
    if other_name == "in the root":
        copy.unlink()
        os.link(kept, copy)
    else:
        os.link(copy, tmp_path / "other-name")
    [proposal] = owner.json("audit", root)["proposals"]
    decision = owner.json(
        "decide", proposal["id"], "--decision", "accept", "--keep", "skills:demo", "--rationale", "A copy."
    )
    plan = owner.json("migrate", "plan", decision["id"])["id"]
    owner.run("migrate", "apply", plan, "--yes")
    assert not copy.exists()
    said = owner.run("migrate", "rollback", plan, "--yes").stderr
    assert copy.read_bytes() == kept.read_bytes()
    assert (copy.samefile(kept), "no longer a hard link" in said) == (
        other_name == "in the root",
        other_name == "elsewhere",
    )


@pytest.fixture
def project(owner):
    """Return a canonical skill, its mirror, and a function that runs `fix --apply` on them."""
    skills = [write_skill(owner.cwd / name / "demo", files={"notes.md": "a\nb\n"}) for name in ("skills", "mirror")]
    for skill in skills:
        os.utime(skill / "notes.md", (1000, 1000))

    def fix(*more, code=0):
        return owner.json("fix", ".", "--canonical", "skills", "--mirror", "mirror", "--apply", *more, code=code)

    return *skills, fix


@pytest.mark.parametrize("edit", ["a\nb\nmine\n", "a\nmine\n", "a\n"])
def test_a_mirrors_own_edit_is_replaced_only_if_accepted(project, edit):
    canonical, mirror, fix = project
    (mirror / "notes.md").write_text(edit)
    (mirror / "mine.md").write_text("mine")
    (canonical / "new.md").write_text("new")
    [left] = [repair for repair in fix()["repairs"] if repair["status"] == "left"]
    assert [(mirror / name).read_text() for name in ("notes.md", "new.md")] == [edit, "new"]
    fix("--accept", left["id"])
    assert [(mirror / name).read_text() for name in ("notes.md", "mine.md")] == ["a\nb\n", "mine"]


@pytest.mark.parametrize(
    ("text", "committed", "copied"),
    [("a\nb\nc\n", None, True), ("a\nb\nc\n", "mirror", False), ("c\n", "skills", True), ("c\n", "mirror", False)],
)
def test_a_mirror_that_is_shown_to_be_outdated_is_brought_in_step(owner, project, text, committed, copied):
    canonical, mirror, fix = project
    if committed:
        git(owner, owner.cwd, "init")
        git(owner, owner.cwd, "add", committed)
        git(owner, owner.cwd, "commit", "-m", "Add")
    (canonical / "notes.md").write_text(text)
    fix()
    assert ((mirror / "notes.md").read_text() == text) is copied


@pytest.mark.parametrize(("pattern", "copied"), [("/skills/demo/.env", False), (".env", True), ("other", True)])
def test_an_ignored_file_is_copied_only_to_an_ignored_path(owner, project, pattern, copied):
    canonical, mirror, fix = project
    git(owner, owner.cwd, "init")
    (owner.cwd / ".gitignore").write_text(f"{pattern}\n")
    for name in (".env", "new.md"):
        (canonical / name).write_text("REGION=north\n")
    report = fix(code=0 if copied else 1)
    assert ((mirror / ".env").exists(), (mirror / "new.md").exists()) == (copied, True)
    assert len(report["refused"]) == (not copied)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["report", "--html"], 0),
        (["scorecard", "../skills/demo", "--output"], 0),
        (["rate", "../skills", "--output"], 0),
        (["check", "../skills", "--write-baseline"], 0),
    ],
)
def test_an_output_replaces_only_an_earlier_one(owner, root, command, code):
    write_skill(root / "demo")
    owner.run("audit", root)
    (owner.cwd / "notes.md").write_text("# Skill Audit Report\n\nMy own notes.\n")
    before = snapshot(owner.cwd)
    assert "notes.md" in owner.run(*command, "notes.md", code=2).stderr
    assert snapshot(owner.cwd) == before
    owner.run(*command, "output.md", code=code)
    os.link(owner.cwd / "output.md", owner.cwd / "other-name")
    owner.run(*command, "output.md", code=code)
    assert (owner.cwd / "output.md").samefile(owner.cwd / "other-name")
