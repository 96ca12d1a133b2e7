import os
import shutil
from datetime import timedelta

import pytest
from support import Owner, snapshot

from skillfolio.checks.lifecycle.audit import LIFECYCLE, audit_lifecycle
from skillfolio.checks.lifecycle.drift import mirror_drift
from skillfolio.checks.lifecycle.project import CANONICAL, CEILINGS, MIRRORS, open_project
from skillfolio.checks.lifecycle.rules import (
    ACTIVATED,
    BODY,
    DEPRECATED,
    EXECUTABLE,
    MIRROR,
    RETIRED,
    SOURCE,
    TODAY,
    entry,
    metadata,
    mirrored,
    skill,
)
from skillfolio.contracts.failures import SkillfolioError

FIELDS_BY_STATE = {"draft": {}, "active": {}, "deprecated": DEPRECATED, "retired": RETIRED}


def build(folder, files):
    for name, content in files.items():
        path = folder / name.removesuffix(EXECUTABLE)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(0o755 if name.endswith(EXECUTABLE) else 0o644)
    return folder


def project_at(folder):
    return open_project(folder, mirrors=[root for root in MIRRORS if os.path.lexists(folder / root)])


def issues(folder, files=None, ceiling=90):
    return audit_lifecycle(project_at(build(folder, files or {})), TODAY, ceiling).issues


def codes(folder, files=None, ceiling=90):
    """A warning is marked with a question mark."""
    return [issue.code.removeprefix("SKA-") + "?" * (not issue.blocking) for issue in issues(folder, files, ceiling)]


def test_every_rule_explains_itself_and_tells_its_examples_apart(tmp_path):
    assert len({rule.code for rule in LIFECYCLE}) == len(LIFECYCLE) == 48
    for rule in LIFECYCLE:
        assert all(rule.explanation[:2]), rule.code
        found = {(issue.code, issue.severity) for issue in issues(tmp_path / rule.code / "bad", rule.bad)}
        assert (rule.code, rule.severity) in found
        assert issues(tmp_path / rule.code / "good", rule.good) == ()


@pytest.mark.parametrize(
    ("age", "ceiling", "expected"),
    [
        (-30, 90, []),
        (75, 90, []),
        (76, 90, ["LAST-REVIEWED-AGING?"]),
        (90, 90, ["LAST-REVIEWED-AGING?"]),
        (91, 90, ["LAST-REVIEWED-STALE"]),
        (60, 60, []),
        (61, 60, ["LAST-REVIEWED-STALE"]),
        (100, 120, ["LAST-REVIEWED-AGING?"]),
    ],
)
def test_review_age(tmp_path, age, ceiling, expected):
    assert codes(tmp_path, skill(last_reviewed=str(TODAY - timedelta(days=age))), ceiling) == expected


def test_only_four_transitions_pass(tmp_path):
    def outcome(former, state):
        fields = ACTIVATED | FIELDS_BY_STATE[state] | {"lifecycle_transition_from": former, "lifecycle_state": state}
        return codes(tmp_path, skill(**fields))

    pairs = [(former, state) for former in FIELDS_BY_STATE for state in FIELDS_BY_STATE]
    allowed = [("draft", "active"), ("active", "deprecated"), ("deprecated", "active"), ("deprecated", "retired")]
    for former, state in pairs:
        code = "LIFECYCLE-TRANSITION-NOOP" if former == state else "LIFECYCLE-TRANSITION-UNSUPPORTED"
        assert outcome(former, state) == ([] if (former, state) in allowed else [code])


def entry_as(encoding, ending="\n"):
    return entry().replace("\n", ending).encode(encoding)


CASES = {
    "300 lines": (skill(BODY * 300), []),
    "retired body": (skill(BODY * 301 + "TODO\n", **RETIRED), []),
    "draft body": (skill("TBD\n", lifecycle_state="draft"), ["BODY-UNFINISHED?"]),
    "at a listed ceiling": (
        {f"{CANONICAL}/ghi-author/SKILL.md": entry(BODY * 380, name="ghi-author")},
        ["BODY-OVERSIZED?"],
    ),
    "past it": ({f"{CANONICAL}/ghi-author/SKILL.md": entry(BODY * 381, name="ghi-author")}, ["BODY-OVERSIZED"]),
    "no name": (skill(name=None), ["NAME-MISSING", "REQUIRED-FIELD-MISSING"]),
    "unclosed": ({f"{SOURCE}/SKILL.md": "---\nname: demo\n\nTODO\n"}, ["CANONICAL-FRONTMATTER-MISSING"]),
    "lower case": ({f"{SOURCE}/skill.md": entry()}, ["CANONICAL-SKILL-FILE-MISSING"]),
    "clutter is no skill": (skill() | {f"{CANONICAL}/.git/HEAD": "x"}, []),
    "compact date": (skill(last_reviewed="20260520"), ["LAST-REVIEWED-INVALID"]),
    "empty deprecation key": (skill(retired_on=""), ["DEPRECATION-FIELD-FORBIDDEN"]),
    "folded description": (skill(description=">\n" + "  Counts rows.\n" * 80), ["DESCRIPTION-TOO-LONG"]),
    "unquoted colon": (skill(description="Use when: counting"), []),
    "owner as a mapping": (skill(owner="\n  team: data"), []),
    "hyphen in a layer": (metadata("govzero_layer", "Layer 3 - File Sync"), []),
    "windows": ({f"{SOURCE}/SKILL.md": entry_as("utf-16", "\r\n")}, []),
    "mark in a mirror": (skill() | {f"{MIRROR}/SKILL.md": entry_as("utf-8-sig")}, []),
    "quotes in a mirror": (mirrored(owner='"data-team"', model="fast"), []),
    "leading space": (mirrored("\n" + BODY), ["MIRROR-BODY-DRIFT"]),
    "any metadata": (mirrored() | metadata("team", "data"), ["MIRROR-FIELD-DRIFT"]),
    "bytecode": (mirrored() | {f"{SOURCE}/__pycache__/a.pyc": b"\0"}, ["MIRROR-ASSET-MISSING"]),
    "nested SKILL.md": (mirrored() | {f"{SOURCE}/part/SKILL.md": BODY}, ["MIRROR-ASSET-MISSING"]),
    "retired, not mirrored": (skill(**RETIRED) | {f"{MIRRORS[0]}/.keep": ""}, ["MIRROR-DIR-MISSING"]),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_edges(tmp_path, files, expected):
    assert codes(tmp_path, files) == expected


def test_unfinished_lines(tmp_path):
    unfinished = [
        "1. Read.\n2.\n3. Write.",
        "7. Step 7",
        "- Constraint 3",
        "Example output",
        "* FIXME later",
        "Step 1:",
    ]
    finished = [
        *("> TODO: quoted", "```\nTODO\n```", "- ~~~\n  1.\n  ~~~", "1. Step 1 reads.", "TODOs are listed."),
        *("1.\n   Read the file.", "The limit is\n300.", "Step 1:\n\n```\nls\n```", "### Step 1\n\nRead."),
    ]
    assert [body for body in unfinished + finished if codes(tmp_path, skill(body + "\n"))] == unfinished
    assert "lines 8, 10." in issues(tmp_path, skill("TODO\nRead.\nTBD\n"))[0].message


def test_a_difference_names_its_kind(tmp_path):
    def said(files):
        return [issue.message.split(".")[0] for issue in issues(tmp_path, files)]

    two = BODY + "2. Report.\n"
    assert said(skill(two) | {f"{MIRROR}/SKILL.md": entry(two).replace("\n", "\r\n")})[0].endswith("in line endings")
    assert said(skill() | {f"{MIRROR}/SKILL.md": entry_as("utf-16")})[0].endswith("in its encoding")
    assert said(mirrored(two))[0].endswith("from line 9")
    assert said(mirrored() | {f"{SOURCE}/a": "x\n", f"{MIRROR}/a": "x\r\n"})[0].endswith("in line endings")


def test_links(tmp_path):
    project = build(tmp_path / "project", skill() | {"shared/a.md": "a", f"{MIRRORS[2]}/demo/SKILL.md": entry()})
    (project / MIRRORS[0]).parent.mkdir()
    (project / MIRRORS[0]).symlink_to(project / CANONICAL)
    (project / MIRRORS[1]).mkdir(parents=True)
    (project / MIRRORS[1] / "demo").symlink_to(project / SOURCE)
    (project / SOURCE / "loop").symlink_to(project / SOURCE)
    (project / SOURCE / "shared").symlink_to(project / "shared")
    shutil.copytree(project / "shared", project / MIRRORS[2] / "demo" / "shared")
    assert codes(project) == []

    (project / SOURCE / "private").symlink_to(build(tmp_path, {"private": "x"}) / "private")
    assert [(entry.kind, entry.copies) for entry in mirror_drift(project_at(project))] == [("asset-missing", ())]


def test_making_the_copies_ends_the_drift(tmp_path):
    files = mirrored("Other.\n", name="other") | {f"{SOURCE}/a/run{EXECUTABLE}": "x", f"{MIRRORS[1]}/demo/b": "old"}
    project = build(tmp_path, files | {f"{SOURCE}/b": "new"})
    for drift in mirror_drift(open_project(project)):
        for source, target in drift.copies:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
    assert mirror_drift(open_project(project)) == []


def test_the_oversized_list_only_shrinks():
    first = {"ghi-author": 380, "ghi-close": 502, "gz-adr-audit": 366, "gz-adr-closeout-ceremony": 401}
    first |= {"gz-adr-evaluate": 345, "gz-obpi-pipeline": 1710, "gz-obpi-specify": 365, "gz-obpi-sync": 313}
    first |= {"gz-patch-release": 438, "gz-plan-audit": 323, "gz-session-handoff": 497, "gz-tech-debt-review": 367}
    assert {name: ceiling for name, ceiling in CEILINGS.items() if not 300 < ceiling <= first.get(name, 0)} == {}


def test_a_secret_is_not_quoted(tmp_path):
    key = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
    found = issues(tmp_path, mirrored(name=key) | skill(lifecycle_state=key))
    assert found
    assert key[4:20] not in str(found)


def test_a_project_must_be_a_folder(tmp_path):
    with pytest.raises(SkillfolioError, match="not a folder"):
        open_project(tmp_path / "gone")


def test_the_command_stands_in_for_gz(tmp_path):
    owner, aging = Owner(tmp_path), entry(last_reviewed="2026-03-10")
    build(owner.cwd, {f"{root}/demo/SKILL.md": aging for root in (CANONICAL, *MIRRORS)})
    before = snapshot(owner.cwd)
    message = "last_reviewed is 2026-03-10, with 7 days left before it blocks. Review the skill, then set the date."
    issue = {"severity": "warning", "code": "SKA-LAST-REVIEWED-AGING", "path": f"{SOURCE}/SKILL.md", "message": message}
    assert owner.json("lifecycle", "--today", TODAY, "--strict", code=1) == {
        "schema_version": 1,
        "valid": True,
        "checked_skills": 1,
        "checked_roots": [".gzkit/skills", ".agents/skills", ".claude/skills", ".github/skills"],
        "issues": [issue | {"blocking": False}],
        "strict": True,
        "success": False,
        "error_count": 0,
        "warning_count": 1,
        "blocking_error_count": 0,
        "non_blocking_warning_count": 1,
        "max_review_age_days": 90,
        "stale_review_count": 0,
    }
    assert owner.run("lifecycle", "--today", TODAY).stdout.splitlines() == [
        "Skill audit passed.",
        "Checked 1 canonical skills across 4 roots.",
        "Blocking: 0  Non-blocking: 1",
        "Max review age: 90 days",
        "1 warning(s) found (non-blocking).",
        f"  WARNING [SKA-LAST-REVIEWED-AGING] [NON-BLOCKING] {SOURCE}/SKILL.md: {message}",
    ]
    assert snapshot(owner.cwd) == before


def test_other_roots_and_a_failure(owner):
    build(owner.cwd, {"my app/skills/demo/SKILL.md": entry()})
    roots = ("--canonical", "my app/skills", "--mirror", "copy")
    shown = owner.run("lifecycle", "my app", *roots, "--today", TODAY, "--max-review-age-days", 5, code=1).stdout
    assert shown.startswith("Skill audit failed.\nBlocking errors: 2  Non-blocking warnings: 0\n")
    assert shown.index("DIR-MISSING] [BLOCKING] copy/demo:") < shown.index("STALE] [BLOCKING] skills/demo/SKILL.md:")
    assert "fix 'my app' --mirrors --canonical 'my app/skills' --mirror copy" in shown
