"""What a wiki and a report say after a migration, an undo, a rename or a change of settings."""

import json
import shutil

import pytest
from migrating import accepted, invoices
from support import commit_all, write_skill
from wikis import assert_links_are_whole, everything_in, files

from skillfolio.stages.wiki.markup import page_name


@pytest.fixture
def wiki(tmp_path):
    return tmp_path / "wiki"


def log(wiki):
    lines = files(wiki / "_staging")["changelog.md"].split("\n")
    return [line.partition("](")[0].replace("[", "") for line in lines if line.lstrip().startswith("- ")]


def page(wiki, skill):
    return files(wiki / "_staging")[f"skills/{page_name(skill)}.md"]


@pytest.mark.parametrize("label", ["team", "claude-code-project"])
def test_a_projects_first_audit_is_only_a_count(owner, label):
    write_skill(owner.home / ".claude/skills/diary")
    owner.run("audit")
    write_skill(owner.cwd / ".claude/skills/travel")
    owner.run("audit", cwd=commit_all(owner.cwd))
    write_skill(owner.cwd / ".claude/skills/lunch")
    owner.run("audit")
    if label == "team":
        (owner.cwd / "skillfolio.toml").write_text('[roots]\nteam = ".claude/skills"\n')
    owner.run("audit", "--wiki", "docs")
    assert log(owner.cwd / "docs") == ["- Added lunch", f"- The first audit of {label} found 1 skill."]
    assert ("claude-code-project" in everything_in(owner.cwd / "docs")) == (label != "team")


def test_a_migration_and_its_undo(owner, root, wiki, tmp_path):
    for name in ("invoices", "billing"):
        invoices(root / name)
    plan = owner.json("migrate", "plan", accepted(owner, root, keep="skills:invoices"))["id"]
    owner.run("wiki", wiki)
    owner.run("migrate", "apply", plan, "--yes")
    warning = "1 skill has changed since this audit"
    assert warning in owner.run("wiki", wiki).stdout
    assert "This may be out of date" in files(wiki / "_staging")["index.md"]
    assert owner.json("wiki", wiki, "--check", code=1)["outdated"] == ["skills:billing"]
    assert warning in owner.run("report", "--html", tmp_path / "report.html", "--no-check").stdout
    assert warning in (tmp_path / "report.html").read_text()

    owner.run("audit", root, "--wiki", wiki)
    owner.run("migrate", "rollback", plan, "--yes")
    assert owner.json("wiki", wiki)["outdated"] == ["skills:billing"]
    assert owner.json("audit", root, "--wiki", wiki)["alerts"] == []
    assert log(wiki)[:-1] == ["- Removed billing", "- Added billing"]
    assert "out of date" not in everything_in(wiki)


def test_an_alert_is_marked_when_it_ends_and_listed_again_when_it_returns(owner, root, wiki, tmp_path):
    def audit(tools):
        write_skill(root / "travel", fields=f"allowed-tools: {tools}\n")
        return owner.json("audit", root, "--wiki", wiki)["alerts"]

    def marks():
        return [line.split()[1] for line in log(wiki) if line.split()[1] in {"**Alert**", "Resolved:", "Answered"}]

    audit("Read")
    audit("Read, Bash")
    # A workbench that did not raise it cannot tell whether it has ended.
    owner.run("audit", root, "--wiki", wiki, "--workbench", tmp_path / "another")
    assert marks() == ["**Alert**"]
    audit("Read")
    assert marks() == ["**Alert**", "Resolved:"]
    (alert,) = audit("Read, Bash")
    assert marks() == ["**Alert**", "Resolved:", "**Alert**"]
    owner.run("decide", alert["id"], "--decision", "accept", "--rationale", "Meant.")
    owner.run("wiki", wiki)
    assert marks() == ["**Alert**", "Resolved:", "**Alert**", "Answered"]
    owner.run("wiki", wiki, "--check")


def test_a_renamed_skills_old_page_names_the_new_one(owner, root, wiki):
    invoices(root / "invoices")
    owner.run("audit", root, "--wiki", wiki)
    shutil.rmtree(root / "invoices")
    invoices(root / "billing")
    owner.run("audit", root, "--wiki", wiki)
    assert f"Use this instead:\n\n- [billing]({page_name('skills:billing')}.md)" in page(wiki, "skills:invoices")
    assert log(wiki)[:-1] == ["- Moved billing"]
    assert_links_are_whole(wiki)


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_page_offers_only_calls_that_work_and_a_repository_ignores_personal_settings(owner, wiki, scope):
    top = owner.home if scope == "user" else owner.cwd
    for place in ("plain", "backup/jira", "off", "manual"):
        write_skill(top / ".claude/skills" / place)
    (owner.home / ".claude").mkdir(exist_ok=True)
    switches = {"skillOverrides": {"off": "off", "manual": "user-invocable-only"}}
    (owner.home / ".claude/settings.json").write_text(json.dumps(switches))
    wiki = wiki if scope == "user" else commit_all(owner.cwd) / "docs"
    owner.run("audit", "--wiki", wiki)
    plain, deep, off, manual = (
        page(wiki, f"claude-code-{scope}:{place}") for place in ("plain", "backup/jira", "off", "manual")
    )
    assert "`/plain` in Claude Code" in plain
    assert "`/manual` in Claude Code" in manual
    assert "Claude Code" not in deep
    assert ["no agent loads it" in text for text in (deep, off)] == [scope == "user"] * 2
    assert ["can choose it" in text for text in (plain, off, manual)] == [True, *[scope == "project"] * 2]


def test_a_topic_needs_more_than_a_shared_stem_or_one_general_word(owner, root, wiki):
    expected = {
        ("tenant-profile", "Perform a check of a tenant."): "Other",
        ("heap-profiling", "Finds what fills the heap."): "Debugging and operations",
        ("wine-review", "Review a wine."): "Other",
        ("patch-review", "Review the code of a patch."): "Code review and quality",
        ("hard-conversations", "Prepares a conversation."): "Other",
    }
    for name, description in expected:
        write_skill(root / name, description=description)
    owner.run("audit", root, "--wiki", wiki)
    assert [key for key, topic in expected.items() if f"Topic: [{topic}]" not in page(wiki, f"skills:{key[0]}")] == []


def test_a_record_names_the_home_folder_by_a_tilde(owner, root):
    for name in ("invoices", "billing"):
        invoices(root / name)
    proposal = owner.json("audit", root)["proposals"][0]["id"]
    owner.run("decide", proposal, "--decision", "reject", "--rationale", f"See {owner.home}/notes/x.md")
    (record,) = (owner.workbench / "decisions").iterdir()
    assert record.read_text().endswith("See ~/notes/x.md\n")
