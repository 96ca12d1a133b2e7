"""`audit --base`: a pull request against its base, on a runner with no stored state."""

import shutil

import pyromark
import pytest
from runs import copy_examples
from support import commit_all, git, snapshot, write_skill

GATE = ("audit", "--base", "HEAD", "--fail-on", "risk", "--fail-on", "new")


@pytest.fixture
def skills(owner):
    """A repository with an old proposal and an old error, which no pull request should hear of."""
    (owner.cwd / "skillfolio.toml").write_text('decisions_dir = "decisions"\n[roots]\nteam = "skills"\n')
    folder = owner.cwd / "skills"
    copy_examples(folder, "commit-messages", "commit-messages.backup-20260101")
    write_skill(folder / "torn", body="Read [the guide](guide.md).\n")
    write_skill(folder / "shared-setup")
    write_skill(folder / "tidy", description='Formats tables. Use when the user says "align this markdown table".')
    for name in ("first", "second"):
        write_skill(folder / name, body=f"For the {name} step, run the `shared-setup` skill.\n")
    commit_all(owner.cwd)
    return folder


def test_an_ordinary_edit_passes_and_nothing_is_written(owner, skills):
    for name in ("torn", "commit-messages"):
        with (skills / name / "SKILL.md").open("a") as file:
            file.write("One more line.\n")
    before = snapshot(owner.cwd)
    report = owner.json(*GATE)
    assert (report["alerts"], report["proposals"]) == ([], [])
    assert report["delta"]["changed"] == ["team:commit-messages", "team:torn"]
    assert snapshot(owner.cwd) == before
    assert not owner.workbench.exists()


def test_the_comment_names_what_the_change_brings_and_a_committed_answer_holds(owner, skills, tmp_path):
    shutil.rmtree(skills / "shared-setup")
    greedy = "Align a markdown table. Use to align this markdown table or any table."
    write_skill(skills / "torn", description=greedy, fields="allowed-tools: Bash(*)\n")
    comment = owner.run(*GATE, "--format", "markdown", code=1).stdout
    assert "**Names a skill that is gone** in `team:first` and `team:second`: `shared-setup`" in comment
    assert "`“align this markdown table” from team:tidy` goes to `team:torn`" in comment
    assert "The skill list: 6 skills" in comment
    assert "commit-messages" not in comment

    alerts = owner.json(*GATE, code=1)["alerts"]
    assert [alert["kind"] for alert in alerts] == ["wider-tools", "dangling-name", "dangling-name", "takes-requests"]
    for alert in alerts:
        owner.run("decide", alert["id"], "--decision", "accept", "--rationale", "Meant.")
    commit_all(owner.cwd)
    git(tmp_path, "clone", "-q", owner.cwd, "runner")
    flags = ("--base", "HEAD~1", "--fail-on", "risk", "--format", "markdown", "--workbench", tmp_path / "fresh")
    assert "### Answered" in owner.run("audit", *flags, cwd=tmp_path / "runner").stdout


def test_skill_text_stays_text_in_the_comment(owner, skills):
    hostile = "`` ` <img src=x> [a](https://b.io) @team #1\n# Head"
    write_skill(skills / "tidy", fields=f"hooks:\n  Stop:\n    - command: {hostile!r}\n", files={"<b>`@x.sh": "ls\n"})
    html = pyromark.html(owner.run(*GATE, "--format", "markdown", code=1).stdout)
    assert "@team #1" in html
    outside = "".join(part.rpartition("</code>")[2] for part in html.split("<code>"))
    assert not any(active in outside for active in ("<img", "<a ", "<b>", "<h1", "@"))


def test_a_renamed_skill_is_compared_with_its_old_self(owner, skills):
    entry = (skills / "torn").rename(skills / "mended") / "SKILL.md"
    entry.write_text(entry.read_text().replace("name: torn", "name: mended\nallowed-tools: Write"))
    assert [alert["kind"] for alert in owner.json(*GATE, code=1)["alerts"]] == ["wider-tools"]


def test_a_new_root_and_a_new_copy(owner, skills):
    shutil.copytree(skills / "commit-messages", owner.cwd / "more" / "commit-style")
    report = owner.json("audit", "skills", "more", "--base", "HEAD")
    assert report["delta"]["added"] == ["more:commit-style"]
    assert [alert["kind"] for alert in report["alerts"]] == ["near-duplicate"]


def test_an_agents_project_folder_is_audited_without_the_home(owner):
    write_skill(owner.home / ".claude" / "skills" / "private")
    write_skill(owner.cwd / ".claude" / "skills" / "pdf")
    commit_all(owner.cwd)
    write_skill(owner.cwd / ".claude" / "skills" / "docx", body="Other.\n")
    report = owner.json("audit", "--provider", "claude-code", "--base", "HEAD")
    assert [skill["name"] for skill in report["skills"]] == ["docx", "pdf"]
    [own] = report["lists"]
    assert (own["agent"], own["skills"] - own["skills_before"]) == ("claude-code", 1)


def test_a_base_that_cannot_be_read_is_refused(owner, skills, root):
    assert "fetch-depth: 0" in owner.run("audit", "--base", "origin/main", code=2).stderr
    assert "one git checkout" in owner.run("audit", root, "--base", "HEAD", code=2).stderr
