"""Which copy stays, whose text it takes, and when the audit names neither."""

import hashlib
import os
import shutil
import subprocess

import pytest
from homes import write
from portfolios import Audit, fork
from support import write_skill
from usage_logs import claude_used, write_log

SKILL = "csv-cleanup"
REWORDED = (" the ", " this ")
PACK = ("csv-cleanup", "code-review", "dependency-upgrade", "commit-messages")
COMMAND = "\nRun `csvlint --strict` last.\n"
# What the second copy has over the first, and the words for it.
GROWTH = {
    "file": ({}, {"files": {"notes.md": "Notes\n"}}, "1 more file"),
    "bytes": ({"files": {"notes.md": "Notes\n"}}, {"files": {"notes.md": "Notes\n" * 200}}, "larger bundled files"),
    "field": ({}, {"fields": "compatibility: Any shell\n"}, "1 more frontmatter field"),
    "code": ({}, {"append": COMMAND}, "1 more inline code span"),
    "date": ({"append": "\nAs of 2025.\n"}, {"append": "\nAs of 2026.\n"}, "a later date in its text (2026)"),
}
NO_EVIDENCE = {
    "reworded": ({}, {}),
    "signs-disagree": ({"append": COMMAND}, {"files": {"notes.md": "Notes\n"}}),
    "installer-fields": ({}, {"fields": "metadata:\n  github-repo: acme/pack\n  github-ref: main\n"}),
    "collection-fields": ({}, {"fields": "category: data\nlisted: 2026-02-01\n"}),
    "line-endings": ({"files": {"notes.md": "Notes\n" * 2000}}, {"files": {"notes.md": "Notes\r\n" * 2000}}),
    "more-care": ({}, {"append": "\n## Checklist\n\nLook again.\n"}),
}


def copy(folder, *changes, name=SKILL, fields="", **more):
    return fork(SKILL, folder, (f"name: {SKILL}\n", f"name: {name}\n{fields}"), *changes, **more)


def merge(owner, *arguments, **options):
    report = owner.json("audit", *arguments, **options)
    [proposal] = [proposal for proposal in report["proposals"] if proposal["replacements"]]
    return report, proposal


def choice(proposal):
    return tuple(proposal[field] and proposal[field].rpartition(":")[2] for field in ("keeper", "text_from"))


def git(folder, *arguments, day="2026-01-01"):
    identity = ["-c", "user.name=owner", "-c", "user.email=owner@example.com", "-c", "commit.gpgsign=false"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_AUTHOR_DATE": f"{day}T12:00:00Z"}
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=environment, check=True, capture_output=True)


def commit(folder, day="2026-01-01"):
    git(folder, "init")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change", day=day)


@pytest.mark.parametrize(("old", "new", "words"), GROWTH.values(), ids=GROWTH)
def test_a_sign_of_growth_makes_a_copy_probably_newer(owner, root, old, new, words):
    copy(root / "first", **old)
    copy(root / "second", REWORDED, **new)
    report, proposal = merge(owner, root)
    assert choice(proposal) == ("second", None)
    assert proposal["keeper_because"] == f"it is probably newer, as it has {words}"
    assert Audit(report).pair("first", "second")["newer_by"] == "growth"


@pytest.mark.parametrize(("first", "second"), NO_EVIDENCE.values(), ids=NO_EVIDENCE)
def test_without_evidence_no_keeper_is_named_and_both_sides_are_shown(owner, root, first, second):
    copy(root / "first", **first)
    copy(root / "second", REWORDED, **second)
    _, proposal = merge(owner, root)
    assert choice(proposal) == (None, None)
    assert all(f"that only {side} has" in proposal["advice"] for side in ("first", "second"))


def test_a_stated_version_outweighs_growth(owner, root):
    copy(root / "first", fields="version: 1.1.0\n")
    copy(root / "second", fields="version: 1.0.0\n", append=COMMAND, files={"notes.md": "Notes\n"})
    _, proposal = merge(owner, root)
    assert (choice(proposal), proposal["keeper_because"][:15]) == (("first", None), "it is newer, as")


def two_versions(root):
    copy(root / "tidy-csv", name="tidy-csv", fields="version: 1.0.0\n", append="\n## Tabs\n\nSniff for tabs too.\n")
    copy(root / "neat-csv", name="neat-csv", fields="version: 2.0.0\n", append="\n## Pipes\n\nSniff for pipes.\n")


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        pytest.param("tidy-csv", ("tidy-csv", "neat-csv"), id="older-is-named"),
        pytest.param("neat-csv", ("neat-csv", None), id="newer-is-named"),
        pytest.param("other-tool", ("neat-csv", None), id="neither-is-named"),
    ],
)
def test_a_skill_that_is_referred_to_keeps_its_name(owner, root, named, expected):
    two_versions(root)
    write_skill(root / "monthly-books", body=f"Close the ledger. Then run the `{named}` skill on the export.\n")
    _, proposal = merge(owner, root)
    assert (choice(proposal), proposal["verification"]) == (expected, "accepted")
    assert proposal["replacements"][0]["would_lose"]["sections"] == ["Tabs"]
    assert ("Keep the name tidy-csv" in proposal["advice"]) is bool(expected[1])
    assert ("Take the text of neat-csv" in proposal["advice"]) is bool(expected[1])


@pytest.mark.parametrize(("uses", "expected"), [(5, ("tidy-csv", "neat-csv")), (1, ("neat-csv", None))])
def test_a_skill_in_use_keeps_its_name(owner, uses, expected):
    two_versions(owner.home / ".claude/skills")
    write_log(owner.home / ".claude/projects/-app/s.jsonl", *[claude_used("tidy-csv")] * uses)
    assert choice(merge(owner, "--usage")[1]) == expected


@pytest.mark.parametrize(
    ("day", "expected"),
    [("2026-03-01", ("tidy-csv", "neat-csv")), (None, ("tidy-csv", "neat-csv")), ("2026-01-03", ("neat-csv", None))],
    ids=["months-later", "never-committed", "same-week"],
)
def test_a_skill_that_was_in_git_first_keeps_its_name(owner, root, day, expected):
    two_versions(root)
    fresh = shutil.move(root / "neat-csv", root.parent)
    commit(root)
    shutil.move(fresh, root)
    if day:
        commit(root, day)
    assert choice(merge(owner, root)[1]) == expected


@pytest.mark.parametrize(("version", "text_from"), [("2.0.0", f"{SKILL}-copy"), ("0.9.0", None)])
def test_the_live_skill_takes_the_text_of_a_backup_only_if_that_is_newer(owner, root, version, text_from):
    copy(root / SKILL, fields="version: 1.0.0\n")
    copy(root / f"{SKILL}-copy", REWORDED, fields=f"version: {version}\n")
    assert choice(merge(owner, root)[1]) == (SKILL, text_from)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        pytest.param({"updatedAt": "2026-06-01T09:00:00.000Z"}, ("neat-csv", None), id="fetched-later"),
        pytest.param({"updatedAt": "2026-06-01", "installedAt": "2026-06-01"}, ("tidy-csv", "neat-csv"), id="fresh"),
        pytest.param({"updatedAt": "2026-06-01", "source": "other/pack"}, (None, None), id="another-source"),
        pytest.param({"updatedAt": "2026-01-01T09:05:00.000Z"}, (None, None), id="same-day"),
        pytest.param({"updatedAt": "soon", "installedAt": 7}, (None, None), id="not-dates"),
    ],
)
def test_a_lock_files_dates(owner, second, expected):
    root = owner.home / ".agents/skills"
    copy(root / "tidy-csv", name="tidy-csv")
    copy(root / "neat-csv", REWORDED, name="neat-csv")
    entry = {"source": "acme/pack"} | dict.fromkeys(("installedAt", "updatedAt"), "2026-01-01T09:00:00.000Z")
    write(root.with_name(".skill-lock.json"), {"version": 3, "skills": {"tidy-csv": entry, "neat-csv": entry | second}})
    assert choice(merge(owner, root)[1]) == expected


def test_the_owners_edit_is_not_overwritten_without_a_warning(owner):
    root = owner.cwd / ".agents/skills"
    two_versions(root)
    write_skill(root / "monthly-books", body="Close the ledger. Then run the `tidy-csv` skill on the export.\n")
    entry = {"source": "acme/pack", "computedHash": hashlib.sha256(b"as installed").hexdigest()}
    write(owner.cwd / "skills-lock.json", {"version": 1, "skills": {"tidy-csv": entry}})
    assert "tidy-csv does not match its lock file, and may hold edits" in merge(owner, root)[1]["advice"]
    os.utime(owner.cwd / "skills-lock.json", (0, 0))
    _, proposal = merge(owner, root)
    assert choice(proposal) == ("tidy-csv", "neat-csv")
    assert "tidy-csv was edited since its install" in proposal["advice"]


@pytest.fixture
def trimmed(root):
    """A repository in which the newer copy is the smaller, as only its history shows."""
    copy(root / "first", append=COMMAND)
    copy(root / "second", append=COMMAND)
    commit(root)
    shutil.rmtree(root / "second")
    copy(root / "second")
    commit(root, "2026-02-01")
    return root


def unreadable(report):
    return [problem for problem in report["problems"] if problem["code"] == "history-unreadable"]


def test_a_shallow_clone_decides_nothing_until_it_is_completed(owner, trimmed):
    clone = owner.cwd / "clone"
    git(owner.cwd, "clone", "--depth=1", trimmed.as_uri(), clone)
    report, proposal = merge(owner, clone)
    [problem] = unreadable(report)
    assert (problem["path"], report["complete"]) == (str(clone), True)
    assert "git fetch --unshallow" in problem["message"]
    assert (choice(proposal), report["pairs"][0]["newer"]) == ((None, None), None)

    git(clone, "fetch", "--unshallow")
    report, proposal = merge(owner, clone)
    assert (choice(proposal), unreadable(report)) == (("second", None), [])


@pytest.mark.parametrize("setting", ["log.showroot=false", "log.follow=true", "i18n.logOutputEncoding=UTF-16"])
def test_settings_do_not_hide_the_history(owner, trimmed, setting):
    git(trimmed, "config", *setting.split("="))
    report, proposal = merge(owner, trimmed)
    assert (choice(proposal), unreadable(report)) == (("second", None), [])


@pytest.mark.parametrize(("left_out", "keeper"), [("tree:0", None), ("blob:none", "second")])
def test_a_partial_clone_is_read_if_it_has_its_trees(owner, trimmed, left_out, keeper):
    git(trimmed, "config", "uploadpack.allowFilter", "true")
    git(owner.cwd, "clone", f"--filter={left_out}", trimmed.as_uri(), "clone")
    report, proposal = merge(owner, owner.cwd / "clone")
    assert (choice(proposal), bool(unreadable(report))) == ((keeper, None), keeper is None)


def test_a_repository_that_git_refuses_decides_nothing(owner, trimmed):
    stub = owner.cwd / "git"
    stub.write_text("#!/bin/sh\necho 'fatal: detected dubious ownership in repository' >&2\nexit 128\n")
    stub.chmod(0o755)
    report, proposal = merge(owner, trimmed, env={"PATH": f"{owner.cwd}{os.pathsep}{os.environ['PATH']}"})
    assert "dubious ownership" in unreadable(report)[0]["message"]
    assert choice(proposal) == (None, None)
    assert choice(merge(owner, trimmed)[1]) == ("second", None)


def test_a_repository_without_commits_is_no_problem(owner, root):
    copy(root / "first")
    copy(root / "second", append=COMMAND)
    git(root, "init")
    report, proposal = merge(owner, root)
    assert (choice(proposal), unreadable(report)) == (("second", None), [])


def two_packs(root, grown):
    for name in PACK:
        fork(name, root / "first" / name, files={"notes.md": "Notes\n"} if grown.get(name) == "first" else None)
        fork(name, root / "second" / name, REWORDED, append=COMMAND * (grown.get(name) == "second"))


@pytest.mark.parametrize(
    ("sides", "keeper"),
    [(["second"] * 3, "skills:second"), (["second", "second", "first"], None), ([], None)],
    ids=["most-grew", "mixed", "reworded"],
)
def test_a_pack_is_kept_only_if_its_pairs_agree(owner, root, sides, keeper):
    two_packs(root, dict(zip(PACK, sides, strict=False)))
    _, proposal = merge(owner, root)
    assert (proposal["kind"], proposal["keeper_pack"]) == ("pack", keeper)
    assert ("probably" in proposal["advice"]) is bool(keeper)


def test_no_pack_is_kept_in_a_shallow_clone(owner, root):
    two_packs(root, dict.fromkeys(PACK, "second"))
    commit(root)
    git(root, "commit", "--allow-empty", "-m", "More")
    git(owner.cwd, "clone", "--depth=1", root.as_uri(), "clone")
    assert merge(owner, owner.cwd / "clone")[1]["keeper_pack"] is None


@pytest.mark.parametrize(("named", "in_pack"), [("tidy-csv", False), ("other-tool", True)])
def test_a_newer_pack_does_not_displace_a_name_that_is_referred_to(owner, root, named, in_pack):
    two_packs(root, dict.fromkeys(PACK, "second"))
    shutil.rmtree(root / "first" / SKILL)
    copy(root / "first/tidy-csv", name="tidy-csv")
    write_skill(root / "monthly-books", body=f"Close the ledger. Then run the `{named}` skill on the export.\n")
    proposal = Audit(owner.json("audit", root)).proposal("first/tidy-csv", f"second/{SKILL}")
    assert (proposal["kind"] == "pack") is in_pack
    assert proposal["text_from"] == (None if in_pack else f"skills:second/{SKILL}")
