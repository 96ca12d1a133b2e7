"""Baselines, decisions and plans belong to their project, and copies that serve different places are mirrors."""

import re
import shutil

import pytest
from migrating import EXTRA, accepted, invoices
from support import commit_all, git, snapshot, write_skill

KEEP = {"keep": "deploy"}


def project(folder, in_git=True):
    """Two of these have the same files and even the same first commit."""
    for name in ("deploy", "deploy-old"):
        invoices(folder / ".claude/skills" / name)
    return commit_all(folder) if in_git else folder


def skills_in(folder):
    return sorted(path.name for path in (folder / ".claude/skills").iterdir())


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("roots", [(), (".claude/skills",)], ids=["by-agent", "by-path"])
def test_a_plan_changes_its_own_project_alone(owner, tmp_path, in_git, roots):
    a, b = project(tmp_path / "a", in_git), project(tmp_path / "b", in_git)
    decision = accepted(owner, *roots, cwd=a, **KEEP)
    assert [proposal["decision"] for proposal in owner.json("audit", *roots, cwd=b)["proposals"]] == [None]
    before = snapshot(b)
    assert "belongs to another project" in owner.run("migrate", "plan", decision, cwd=b, code=2).stderr
    plan = owner.json("migrate", "plan", decision, cwd=a)["id"]
    assert "not this project" in owner.run("migrate", "apply", plan, "--yes", cwd=b, code=2).stderr
    owner.run("migrate", "apply", plan, "--yes", cwd=a)
    assert (skills_in(a), snapshot(b)) == (["deploy"], before)


def test_from_outside_any_project_a_plan_finds_its_own(owner, tmp_path):
    a, b = project(tmp_path / "a"), project(tmp_path / "b")
    decision = accepted(owner, a / ".claude/skills", **KEEP)
    owner.run("audit", b / ".claude/skills")
    assert [found["id"] for found in owner.json("decisions")["decisions"]] == [decision]
    owner.run("migrate", "apply", owner.json("migrate", "plan", decision)["id"], "--yes")
    assert (skills_in(a), skills_in(b)) == (["deploy"], ["deploy", "deploy-old"])


def test_a_plan_does_not_change_a_copy_of_the_folder_that_was_decided_on(owner, tmp_path):
    for name in ("deploy", "deploy-old"):
        invoices(tmp_path / "a/skills" / name)
    decision = accepted(owner, tmp_path / "a/skills", **KEEP)
    owner.run("audit", shutil.copytree(tmp_path / "a/skills", tmp_path / "b/skills"))
    assert f"was decided on {tmp_path}/a/skills" in owner.run("migrate", "plan", decision, code=2).stderr
    shutil.rmtree(tmp_path / "a")
    assert owner.json("migrate", "plan", decision)["status"] == "planned"


@pytest.mark.parametrize("has_owners", [True, False], ids=["new-record", "record-of-0.2.0"])
def test_a_rejection_stays_in_its_project(owner, tmp_path, has_owners):
    a, b = project(tmp_path / "a"), project(tmp_path / "b")
    decision = accepted(owner, cwd=a, answer="reject")
    if not has_owners:
        (record,) = (owner.workbench / "decisions").iterdir()
        record.write_text(re.sub(r"belongs_to:\n(?:  .*\n)+", "", record.read_text()))
        assert "belongs_to" not in record.read_text()
    assert owner.json("audit", "--fail-on", "new", "--wiki", tmp_path / "wiki", cwd=b, code=1)["decisions"] == []
    owner.run("wiki", tmp_path / "wiki", cwd=b)
    assert not [page for page in (tmp_path / "wiki").rglob("*.md") if decision in page.read_text()]
    assert owner.json("decisions", cwd=b)["decisions"] == []
    assert [found["standing"] for found in owner.json("decisions", cwd=a)["decisions"]] == ["current"]
    owner.run("audit", "--fail-on", "new", cwd=a)


def test_a_project_without_an_audit_does_not_read_anothers(owner, tmp_path):
    a, b = project(tmp_path / "a"), project(tmp_path / "b")
    owner.run("audit", cwd=a)
    assert "another project" in owner.run("review", cwd=b, code=2).stderr
    owner.run("review", cwd=a / ".claude")


@pytest.mark.parametrize("how", ["clone", "shallow-clone-of-a-remote", "move", "worktree"])
def test_baselines_and_decisions_hold_in_a_clone(owner, tmp_path, how):
    a, other = project(tmp_path / "a"), tmp_path / "elsewhere"
    if how == "shallow-clone-of-a-remote":
        git(a, "remote", "add", "origin", "git@example.org:team/shop.git")
    decision = accepted(owner, cwd=a, **KEEP)
    if how == "move":
        a.rename(other)
    elif how == "worktree":
        git(a, "worktree", "add", other)
    else:
        git(a, "clone", *(["--depth=1", a.as_uri()] if "shallow" in how else [a]), other)
    if "remote" in how:
        git(other, "remote", "set-url", "origin", "https://example.org/team/shop")
    write_skill(other / ".claude/skills/fresh")
    report = owner.json("audit", cwd=other)
    assert report["delta"]["added"] == ["claude-code-project:fresh"]
    assert [found["standing"] for found in report["decisions"]] == ["current"]
    owner.run("migrate", "apply", owner.json("migrate", "plan", decision, cwd=other)["id"], "--yes", cwd=other)
    assert skills_in(other) == ["deploy", "fresh"]
    if how != "move":
        assert skills_in(a) == ["deploy", "deploy-old"]
        assert [found["standing"] for found in owner.json("audit", cwd=a)["decisions"]] == ["current"]


def test_committed_records_hold_in_a_copy_without_git(owner, tmp_path):
    a = project(tmp_path / "a")
    (a / "skillfolio.toml").write_text("decisions_dir = 'decisions'\n")
    accepted(owner, cwd=a, answer="reject")
    export = shutil.copytree(a, tmp_path / "export", ignore=shutil.ignore_patterns(".git"))
    owner.run("audit", "--fail-on", "new", cwd=export)


def merges(report):
    return [proposal["skills"] for proposal in report["proposals"] if proposal["action"] == "merge-evaluate"]


@pytest.mark.parametrize(
    ("first", "second", "are_mirrors"),
    [
        ("packages/web/.claude/skills", "packages/api/.claude/skills", True),
        ("packages/web/skills", "packages/api/skills", True),
        (".claude/skills", ".codex/skills", True),
        (".claude/skills", ".agents/skills", True),
        ("skills", ".claude/skills", True),
        (".claude/skills", ".claude/skills/more", False),
        (".claude/skills", "packages/web/.claude/skills", False),
        ("skills/ours", "skills/theirs", False),
        ("one-pack/skills", "another-pack/skills", False),
    ],
)
@pytest.mark.parametrize("extra", ["", EXTRA], ids=["identical", "drifted"])
def test_copies_that_serve_different_places_are_mirrors(owner, root, first, second, are_mirrors, extra):
    repository = root.parent / "repository"
    invoices(repository / first / "invoices")
    invoices(repository / second / "invoices", extra=extra)
    report = owner.json("audit", commit_all(repository))
    assert bool(merges(report)) is not are_mirrors
    assert ("mirror-drift" in [proposal["kind"] for proposal in report["proposals"]]) is (are_mirrors and bool(extra))


@pytest.mark.parametrize("folder", [".claude/skills", "skills", "library"])
def test_a_worktree_inside_the_repository_is_a_mirror(owner, tmp_path, folder):
    repository = tmp_path / "repository"
    invoices(repository / folder / "invoices")
    git(commit_all(repository), "worktree", "add", ".worktrees/feature")
    report = owner.json("audit", repository)
    assert (len(report["skills"]), merges(report)) == (2, [])


def test_each_agents_folder_has_its_own_merge_and_no_drift(owner, tmp_path):
    for agent in (".claude", ".codex"):
        invoices(tmp_path / "repository" / agent / "skills/deploy", extra=EXTRA)
        invoices(tmp_path / "repository" / agent / "skills/deploy-old")
    report = owner.json("audit", tmp_path / "repository")
    assert sorted(proposal["skills"] for proposal in report["proposals"]) == [
        [f"repository:{agent}/skills/deploy", f"repository:{agent}/skills/deploy-old"]
        for agent in (".claude", ".codex")
    ]
