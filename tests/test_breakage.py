"""What would stop working after a plan, each case beside one that goes through."""

import json

import pytest
from homes import write
from migrating import EXTRA, SCRIPT, accepted, invoices, losses, planned
from support import commit_all, git, snapshot, write_skill

BOM = b"\xef\xbb\xbf"


@pytest.fixture
def project(owner):
    for name in ("invoice-export", "old-invoices"):
        invoices(owner.cwd / ".claude/skills" / name)
    return commit_all(owner.cwd)


def hook(command):
    return json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}, indent=1)


REFERENCES = {
    "hook": (".claude/settings.json", hook('python "$CLAUDE_PROJECT_DIR"/.claude/skills/NAME/scripts/export.py')),
    "local-hook": (".claude/settings.local.json", hook("python .claude/skills/NAME/scripts/export.py")),
    "users-hook": ("../home/.claude/settings.json", hook("$CLAUDE_PROJECT_DIR/.claude/skills/NAME/scripts/export.py")),
    "windows-hook": (".claude/settings.json", hook(r"python .claude\skills\NAME\scripts\export.py")),
    "import": ("CLAUDE.md", "@.claude/skills/NAME/SKILL.md\n"),
    "nested-import": ("web/AGENTS.md", "Read @../.claude/skills/NAME/SKILL.md first.\n"),
    "instruction": ("AGENTS.md", "Close the month with /NAME.\n"),
    "agent": (".claude/agents/clerk.md", "---\nname: clerk\nskills:\n  - NAME\n---\nYou keep the books.\n"),
    "agent-inline": (".claude/agents/clerk.md", "---\nname: clerk\nskills: pdf, NAME\n---\nYou keep the books.\n"),
    "plugin": (".claude-plugin/plugin.json", '{"skills": ["./.claude/skills/NAME"]}'),
    "variable": ("tools/close.sh", 'python "$SKILLS/NAME/scripts/export.py"\n'),
    "joined": ("tools/close.py", 'run(os.path.join(".claude", "skills", "NAME", "scripts", "export.py"))\n'),
    "git-hook": (".git/hooks/pre-push", "python .claude/skills/NAME/scripts/export.py\n"),
    "permission": (".claude/settings.json", '{"permissions": {"allow": ["Skill(NAME)"]}}'),
    "chained-import": ("docs/more/notes.md", "@../../.claude/skills/NAME/SKILL.md\n"),
    "makefile": ("tools/Makefile", "export:\n\tpython ../.claude/skills/NAME/scripts/export.py\n"),
}


@pytest.mark.parametrize(("file", "text"), REFERENCES.values(), ids=REFERENCES)
def test_a_reference_from_outside_the_skills_blocks(owner, project, file, text):
    path = write(project / file, text.replace("NAME", "invoice-export"))
    plan = planned(owner)
    path.write_text(text.replace("NAME", "old-invoices"))
    assert "new regression" in owner.run("migrate", "apply", plan["id"], "--yes", code=3).stderr
    ((kind, what),) = losses(owner.json("migrate", "plan", plan["decision"], code=1))
    assert (kind, what.rpartition(":")[0]) == ("reference", str(path.resolve()))


def test_a_link_keeps_a_hook_working(owner, project):
    write(project / ".claude/settings.json", hook("python .claude/skills/old-invoices/scripts/export.py"))
    assert planned(owner, kind="link")["status"] == "planned"


def test_a_manifest_blocks_and_a_readme_is_listed(owner, tmp_path):
    for name in ("invoice-export", "old-invoices"):
        invoices(tmp_path / "pack/skills" / name)
    readme = write(tmp_path / "pack/README.md", "[old](skills/old-invoices/SKILL.md)\n")
    manifest = write(tmp_path / "pack/.claude-plugin/marketplace.json", '{"skills": ["./skills/old-invoices"]}')
    plan = planned(owner, tmp_path / "pack/skills", blocked=True)
    assert losses(plan) == {("reference", f"{manifest}:1")}
    assert losses(plan, blocking=False) == {("reference", f"{readme}:1")}


@pytest.mark.parametrize(
    ("name", "line", "afterwards"),
    [
        ("old-invoices", "Then run /old-invoices.", "Then run /invoice-export."),
        ("invoice-export", "Then run /old-invoices.", "Then run /invoice-export."),
        ("old-invoices", "Finish with /old-invoices.", None),
        ("old-invoices", "```\n/old-invoices march\n```", None),
        ("old-invoices", "```\nGET /old-invoices\n```", "```\nGET /old-invoices\n```"),
    ],
)
def test_a_slash_command_is_renamed_or_blocks(owner, root, name, line, afterwards):
    invoices(root / "invoice-export")
    invoices(root / "old-invoices", name)
    caller = write_skill(root / "month-end", body=f"# Month end\n\nClose the books.\n{line}\n")
    plan = planned(owner, root, keep="skills:invoice-export", blocked=afterwards is None)
    if afterwards:
        owner.run("migrate", "apply", plan["id"], "--yes")
        assert (caller / "SKILL.md").read_text().endswith(f"{afterwards}\n")


def with_bom(skill):
    (skill / "SKILL.md").write_bytes(BOM + (skill / "SKILL.md").read_bytes())


@pytest.mark.parametrize(("folder", "lost"), [(".codex", {("agent", "codex")}), (".claude", set())])
def test_a_keeper_that_the_agent_cannot_load_blocks(owner, folder, lost):
    with_bom(invoices(owner.home / folder / "skills/invoice-export"))
    invoices(owner.home / folder / "skills/old-invoices")
    assert {loss for loss in losses(planned(owner, blocked=bool(lost))) if loss[0] == "agent"} == lost


@pytest.mark.parametrize("has_bom", [True, False])
def test_a_sync_to_a_copy_that_the_agent_cannot_load_blocks(owner, has_bom):
    keeper = invoices(owner.home / ".claude/skills/invoice-export", extra=EXTRA)
    invoices(owner.home / ".codex/skills/invoice-export")
    if has_bom:
        with_bom(keeper)
    plan = planned(owner, kind="sync", keep="claude-code-user:invoice-export", blocked=has_bom)
    assert losses(plan) == ({("agent", "codex")} if has_bom else set())


@pytest.mark.parametrize(("disabled", "code"), [("invoice-export", 3), ("another", 0)])
def test_a_keeper_that_is_disabled_after_the_plan_stops_it(owner, project, disabled, code):
    plan = planned(owner)
    write(owner.home / ".claude/settings.json", {"skillOverrides": {disabled: "off"}})
    owner.run("migrate", "apply", plan["id"], "--yes", code=code)
    assert (project / ".claude/skills/old-invoices").exists() is bool(code)


def test_an_agent_that_was_not_audited_keeps_its_skill(owner):
    (owner.home / ".gemini").mkdir()
    invoices(owner.home / ".codex/skills/invoice-export")
    invoices(owner.home / ".agents/skills/old-invoices")
    assert losses(planned(owner, "--provider", "codex", blocked=True)) == {("agent", "gemini")}
    assert planned(owner, "--provider", "codex", kind="link")["status"] == "planned"


@pytest.mark.parametrize("kept", ["web", "."])
def test_a_packages_copy_cannot_stand_for_the_whole_repository(owner, tmp_path, kept):
    repository = tmp_path / "repository"
    invoices(repository / kept / ".kiro/skills/invoice-export")
    invoices(repository / {"web": ".", ".": "web"}[kept] / ".kiro/skills/old-invoices")
    plan = planned(owner, repository, blocked=kept == "web")
    assert losses(plan) == ({("agent", "other folders")} if kept == "web" else set())


@pytest.mark.parametrize("kind", ["retire", "link", "absorb"])
@pytest.mark.parametrize("keeper", ["personal", "ignored", "script-ignored", "tracked"])
def test_the_team_keeps_a_tracked_skill(owner, keeper, kind):
    invoices(owner.cwd / ".claude/skills/old-invoices")
    invoices((owner.home if keeper == "personal" else owner.cwd) / ".claude/skills/invoice-export")
    ignored = {"ignored": "invoice-export/", "script-ignored": "**/invoice-export/**/*.py"}
    write(owner.cwd / ".gitignore", ignored.get(keeper, ""))
    commit_all(owner.cwd)
    plan = planned(owner, kind=kind, blocked=keeper != "tracked")
    assert losses(plan) == (set() if keeper == "tracked" else {("agent", "teammates")})


@pytest.mark.parametrize("kind", ["sync", "absorb"])
@pytest.mark.parametrize(
    ("ignore_file", "pattern", "refused"),
    [(".gitignore", "/SOURCE/.env", True), (".gitignore", ".env", False), ("SOURCE/.gitignore", ".env", False)],
)
def test_an_ignored_file_is_not_copied_into_git(owner, kind, ignore_file, pattern, refused):
    source = ".claude/skills/invoice-export" if kind == "sync" else ".claude/skills/old-invoices"
    invoices(owner.cwd / source, files={**SCRIPT, ".env": "LEDGER=internal\n"})
    invoices(owner.cwd / (".codex" if kind == "sync" else ".claude") / "skills/invoice-export")
    write(owner.cwd / ignore_file.replace("SOURCE", source), pattern.replace("SOURCE", source))
    decision = accepted(owner, cwd=commit_all(owner.cwd), keep="claude-code-project:invoice-export")
    before = snapshot(owner.cwd)
    plan = owner.json("migrate", "plan", decision, "--kind", kind, code=2 * refused)
    if refused:
        assert ("kept out of git" in plan["error"]["message"], snapshot(owner.cwd)) == (True, before)
    else:
        owner.run("migrate", "apply", plan["id"], "--yes")
        assert b".env" not in git(owner.cwd, "status", "--porcelain", "--untracked-files=all")


@pytest.mark.parametrize(
    ("command", "afterwards"),
    [
        ("python refund.py", "python references/old-invoices/refund.py"),
        ("cd scripts && sh go.sh", "cd references/old-invoices/scripts && sh go.sh"),
        ("sh scripts/$TOOL.sh", "sh references/old-invoices/scripts/$TOOL.sh"),
        ("sh ${CLAUDE_SKILL_DIR}/scripts/go.sh", "sh ${CLAUDE_SKILL_DIR}/references/old-invoices/scripts/go.sh"),
        ('sh "$SKILL_DIR"/scripts/go.sh', 'sh "$SKILL_DIR"/references/old-invoices/scripts/go.sh'),
        ("sh <skill-dir>/scripts/go.sh", "sh <skill-dir>/references/old-invoices/scripts/go.sh"),
        ("sh skills/old-invoices/scripts/go.sh", "sh skills/invoice-export/references/old-invoices/scripts/go.sh"),
        ("python -m scripts.tool", None),
    ],
)
def test_absorbing_points_commands_at_the_scripts(owner, root, command, afterwards):
    keeper, files = invoices(root / "invoice-export"), {"refund.py": "print(1)\n", "scripts/go.sh": "true\n"}
    invoices(root / "old-invoices", extra=f"\n```sh\n{command}\n```\n", files=files)
    plan = planned(owner, root, kind="absorb", blocked=afterwards is None)
    if afterwards:
        owner.run("migrate", "apply", plan["id"], "--yes")
        assert f"\n{afterwards}\n" in (keeper / "references/old-invoices/old-invoices.md").read_text()


@pytest.mark.parametrize(
    ("line", "blocks"),
    [
        ("cat data/rates.csv", True),
        ("cat skills/old-invoices/data/rates.csv", True),
        ('cat "$(dirname "$0")/../../month-end/SKILL.md"', True),
        ('cat "$(dirname "$0")/../data/rates.csv"', False),
    ],
)
def test_a_script_whose_paths_would_die_blocks_absorbing(owner, root, line, blocks):
    invoices(root / "invoice-export")
    write_skill(root / "month-end")
    invoices(root / "old-invoices", files={"scripts/go.sh": f"{line}\n", "data/rates.csv": "21\n"})
    plan = planned(owner, root, kind="absorb", blocked=blocks)
    assert losses(plan) == ({("reference", "skills:old-invoices/scripts/go.sh:1")} if blocks else set())


@pytest.mark.parametrize("link", ["../home/.claude/hooks/export.py", "tools/deep/export"])
@pytest.mark.parametrize(("target", "blocks"), [("old-invoices", True), ("invoice-export", False)])
def test_a_link_from_outside_the_roots_blocks(owner, project, link, target, blocks):
    (project / link).parent.mkdir(parents=True)
    (project / link).symlink_to(project / ".claude/skills" / target / "scripts/export.py")
    git(project, "add", "-A")
    assert [kind for kind, _ in losses(planned(owner, blocked=blocks))] == ["reference"] * blocks


def test_comments_and_ignore_files_do_not_block(owner, project):
    write(project / ".prettierignore", ".claude/skills/old-invoices/SKILL.md\n")
    write(project / "close.sh", "# It was .claude/skills/old-invoices/scripts/export.py, or /old-invoices.\n")
    assert [kind for kind, _ in losses(planned(owner), blocking=False)] == ["reference"] * 2


def test_a_keeper_that_permissions_deny_blocks(owner, project):
    write(project / ".claude/settings.json", {"permissions": {"deny": ["Skill(invoice-export)"]}})
    assert losses(planned(owner, blocked=True)) == {("agent", "claude-code")}


@pytest.mark.parametrize("staged", [False, True])
def test_the_team_needs_the_keepers_edit_in_git(owner, project, staged):
    invoices(project / ".claude/skills/old-invoices", extra=EXTRA)
    commit_all(project)
    invoices(project / ".claude/skills/invoice-export", extra=EXTRA)
    if staged:
        git(project, "add", "-A")
    assert losses(planned(owner, blocked=not staged)) == (set() if staged else {("agent", "teammates")})


@pytest.mark.parametrize("name", ["invoice-export", "billing"])
def test_a_sync_takes_the_newer_mirror_and_renames_nothing(owner, name):
    invoices(owner.home / ".claude/skills/invoice-export", extra=EXTRA, fields="version: 2.0.0\n")
    invoices(owner.home / ".codex/skills" / name, fields="version: 1.0.0\n")
    plan = owner.json("migrate", "plan", accepted(owner), code=int(name == "billing"))
    assert (plan["kind"], losses(plan)) == ("sync", {("field", "name")} if name == "billing" else set())
