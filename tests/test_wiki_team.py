"""One wiki, synced from several clones that each have their own workbench."""

import shutil
import subprocess

import pytest
from migrating import EXTRA, accepted, invoices
from support import Owner, commit_all, git, write_skill
from wikis import assert_links_are_whole, everything_in, files

from skillfolio.stages.wiki.markup import page_name


class Clone:
    def __init__(self, folder, origin):
        self.owner = Owner(folder)
        self.path, self.staging = self.owner.cwd, self.owner.cwd / "docs/_staging"
        git(self.path, "clone", "-q", origin, ".")

    def sync(self):
        return self.owner.json("audit", "skills", "--wiki", "docs")["wiki"]

    def add(self, name, **parts):
        write_skill(self.path / "skills" / name, body=f"# {name}\n\nAll about {name}.\n", **parts)

    def pull(self, other, *flags):
        try:
            git(self.path, "pull", "--no-rebase", "--no-edit", *flags, other.path)
        except subprocess.CalledProcessError as error:
            if b"CONFLICT" not in error.stdout:
                raise

    def log(self):
        lines = (self.staging / "changelog.md").read_text().split("\n")
        return [line.partition("](")[0].replace("[", "") for line in lines if line.startswith("- ")]


START = "- The first audit of skills found 3 skills."


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("origin"))
    invoices(owner.cwd / "skills/invoices")
    invoices(owner.cwd / "skills/billing", extra=EXTRA)
    write_skill(owner.cwd / "skills/travel")
    commit_all(owner.cwd)
    owner.run("audit", "skills", "--wiki", "docs")
    return commit_all(owner.cwd)


@pytest.fixture
def ann(origin, tmp_path):
    return Clone(tmp_path / "ann", origin)


@pytest.fixture
def bob(origin, tmp_path):
    return Clone(tmp_path / "bob", origin)


def diverge(ann, bob):
    for clone, name in ((ann, "hiring"), (bob, "lunch")):
        clone.add(name)
        clone.sync()
        commit_all(clone.path)


@pytest.mark.parametrize("ending", ["unresolved", "committed", "ours"])
def test_a_sync_repairs_a_merge_and_every_clone_agrees(ann, bob, tmp_path, ending):
    diverge(ann, bob)
    ann.pull(bob, *["-Xours"] * (ending == "ours"))
    assert ("<<<<<<<" in everything_in(ann.staging)) == (ending != "ours")
    if ending == "committed":
        commit_all(ann.path)
    ann.owner.run("audit", "skills")
    assert "changelog.md" in ann.owner.json("wiki", "docs", "--check", code=1)["updated"]
    assert ann.sync()["left_alone"] == []
    assert "<<<<<<<" not in everything_in(ann.staging)
    assert ann.log() == ["- Added hiring", "- Added lunch", START]

    commit_all(ann.path)
    bob.pull(ann)
    newcomer = Clone(tmp_path / "cat", ann.path)
    write_skill(newcomer.owner.home / ".claude/skills/diary")
    for clone in (bob, newcomer):
        clone.sync()
        assert git(clone.path, "status", "--porcelain") == b""


def test_a_conflict_in_an_edited_page_is_kept_and_fails_the_check(ann, bob):
    diverge(ann, bob)
    index = bob.staging / "index.md"
    index.write_text(index.read_text().replace("\n\n", "\n\nAsk Bob first.\n\n", 1))
    commit_all(bob.path)
    ann.pull(bob)
    assert ann.sync()["conflicted"] == ["index.md"]
    assert "Ask Bob first." in (ann.staging / "index.md").read_text()
    assert "conflict markers" in ann.owner.run("wiki", "docs", "--check", code=1).stdout


def test_a_deleted_line_is_an_edit(ann):
    index = ann.staging / "index.md"
    index.write_text("".join(line for line in index.read_text().splitlines(True) if "Terms" not in line))
    assert ann.sync()["left_alone"] == ["index.md"]


def test_a_change_that_two_clones_record_is_logged_once(ann, bob):
    for clone in (ann, bob):
        clone.sync()
        clone.add("travel", description="Books trains.")
        clone.sync()
        commit_all(clone.path)
    ann.pull(bob)
    ann.sync()
    assert ann.log() == ["- Changed travel", START]


def test_a_fresh_workbench_logs_what_changed_since_the_last_sync(ann):
    ann.add("hiring")
    shutil.rmtree(ann.path / "skills/billing")
    (ann.path / "skills/travel").rename(ann.path / "skills/trips")
    ann.sync()
    assert ann.log() == ["- Added hiring", "- Moved trips", "- Removed billing", START]
    assert_links_are_whole(ann.path / "docs")


def test_an_audit_from_before_a_pull_adds_nothing_to_the_history(ann, bob):
    bob.sync()
    ann.add("hiring")
    ann.add("travel", description="Books trains.")
    ann.sync()
    commit_all(ann.path)
    bob.pull(ann)
    bob.owner.run("wiki", "docs")
    assert bob.log() == ["- Added hiring", "- Changed travel", START]


def test_a_sync_between_a_merge_and_the_next_audit_does_not_log_the_merge_as_undone(ann, bob):
    bob.add("travel", description="Books trains.")
    bob.add("lunch")
    (bob.path / "skills/billing").rename(bob.path / "skills/bills")
    bob.sync()
    commit_all(bob.path)
    ann.add("hiring")
    ann.sync()
    commit_all(ann.path)
    ann.pull(bob)
    check = ann.owner.json("wiki", "docs", "--check", code=1)
    assert check["behind"] == ["skills:billing", "skills:bills", "skills:lunch", "skills:travel"]
    assert "To bring it up to date" not in ann.owner.run("wiki", "docs", "--check", code=1).stdout
    assert "4 skills have changed since this audit" in ann.owner.run("wiki", "docs").stdout
    ann.owner.run("wiki", "docs", "--check", code=1)
    ann.sync()
    assert ann.log() == ["- Added hiring", "- Added lunch", "- Changed travel", "- Moved bills", START]
    assert f"(skills/{page_name('skills:bills')}.md)" in files(ann.staging)["retired.md"]
    assert ann.owner.json("wiki", "docs", "--check")["behind"] == []


def test_a_retired_skill_names_its_successor_in_every_clone(ann, tmp_path):
    (ann.path / "skillfolio.toml").write_text('decisions_dir = "decisions"\n')
    plan = ann.owner.json("migrate", "plan", accepted(ann.owner, "skills", keep="skills:billing"))
    ann.owner.run("migrate", "apply", plan["id"], "--yes")
    ann.sync()
    newcomer = Clone(tmp_path / "cat", commit_all(ann.path))
    newcomer.sync()
    assert files(newcomer.staging) == files(ann.staging)
    for clone in (ann, newcomer):
        page = files(clone.staging)[f"skills/{page_name('skills:invoices')}.md"]
        assert page.startswith("# invoices (retired)")
        assert f"Use this instead:\n\n- [billing]({page_name('skills:billing')}.md)" in page


def test_a_damaged_record_stops_the_sync(ann):
    ann.sync()
    record = next((ann.staging / ".history").iterdir())
    record.write_text("{")
    assert record.name in ann.owner.run("wiki", "docs", code=3).stderr
