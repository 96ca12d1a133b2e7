"""What each agent loads, in one home where everything that can go wrong does."""

import json

import pytest
from homes import SECRET, furnish, write
from inventories import inventory
from support import Owner, snapshot, write_skill

from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.disk import Disk
from skillfolio.providers.loaded import live_skills, view_of

SHARED = "~/.agents/skills"
CLAUDE = "~/.claude/skills"
CACHE = "~/.claude/plugins/cache/market"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("view"))
    furnish(owner)
    return owner


def shortened(owner, text):
    return text.replace(str(owner.home), "~").replace(str(owner.cwd), ".").replace(f"{owner.home.parent}/system", "")


@pytest.fixture(scope="module")
def report(home):
    before = snapshot(home.home.parent)
    output = home.run("providers", "--json").stdout
    assert snapshot(home.home.parent) == before
    assert SECRET not in output
    return json.loads(shortened(home, output))


@pytest.fixture(scope="module")
def agents(report):
    return {provider["name"]: provider for provider in report["providers"]}


def skill(agents, agent, path):
    [found] = [skill for skill in agents[agent]["skills"] + agents[agent]["single_files"] if skill["path"] == path]
    return found


@pytest.mark.parametrize(
    ("agent", "unloadable"),
    [
        ("codex", ".hidden bare bom mute pointer wide"),
        ("gemini", ".hidden bare mute nameless plain/inner topic/deep"),
        ("github-copilot", ".hidden bare colon plain/inner wide wordy"),
        ("qwen", "bare mute nameless old.backup-1-2 plain/inner spaced topic/deep wide"),
        ("kimi", "bare colon mute nameless plain/inner typed wide"),
        ("zai", "mute nameless plain/inner topic/deep wordy"),
        ("cursor", ""),
        ("opencode", "bare nameless wide"),
    ],
)
def test_one_folder_loads_differently_for_each_agent(agents, agent, unloadable):
    found = [
        skill for skill in agents[agent]["skills"] if skill["state"] == "unloadable" and skill["root"] == "agents-user"
    ]
    assert sorted(entry["path"].removeprefix(f"{SHARED}/") for entry in found) == unloadable.split()
    assert all(entry["reason"] and entry["fix"] for entry in found)


@pytest.mark.parametrize(
    ("agent", "folder", "why", "fix"),
    [
        ("codex", "bom", "byte order mark", "UTF-8"),
        ("codex", "pointer", "is a link", "whole folder"),
        ("gemini", "topic/deep", "1 level", "Move it"),
        ("kimi", "colon", "Line 3", "Quote"),
        ("kimi", "plain/inner", "inside another", "has-sub-skill"),
        ("zai", "wordy", "1,999 characters", "1,024"),
    ],
)
def test_an_unloadable_skill_says_why_and_how_to_mend_it(agents, agent, folder, why, fix):
    found = skill(agents, agent, f"{SHARED}/{folder}")
    assert why in found["reason"]
    assert fix in found["fix"]


@pytest.mark.parametrize(
    ("agent", "losers"),
    [
        ("codex", {}),
        (
            "claude-code",
            {
                f"{CLAUDE}/policy": "/etc/claude-code/.claude/skills/policy",
                "./.claude/skills/review": f"{CLAUDE}/review",
                f"{CLAUDE}/synced/review": f"{CLAUDE}/review",
                f"{CLAUDE}/synced/ship": "~/.claude/commands/ship.md",
                "~/.claude/commands/review.md": f"{CLAUDE}/review",
            },
        ),
        ("gemini", {f"{SHARED}/twice": "./.agents/skills/twice"}),
        ("kimi", {f"{SHARED}/twice": "./.agents/skills/twice", f"{SHARED}/muted": "~/.kimi-code/skills/upper"}),
        ("opencode", {}),
    ],
)
def test_a_shadowed_skill_names_the_winner(agents, agent, losers):
    found = agents[agent]["skills"] + agents[agent]["single_files"]
    assert {entry["path"]: entry["shadowed_by"] for entry in found if entry["state"] == "shadowed"} == losers


@pytest.mark.parametrize(
    ("agent", "disabled"),
    [
        (
            "codex",
            {
                "by-path": "skills.config",
                "muted": "skills.config",
                "idle:act": "plugins",
                "new:act": "its plugin having no entry under plugins",
            },
        ),
        ("claude-code", {"off": "skillOverrides", "idle:nap": "enabledPlugins", "shy:hide": "defaultEnabled"}),
        ("gemini", {"muted": "skills.disabled", "nap": "overrides"}),
        ("github-copilot", {}),
        ("qwen", {"muted": "skills.defaultDisabled"}),
        ("kimi", {"nap": "enabled"}),
        ("zai", {"muted": "skill"}),
        ("opencode", {"muted": "permission.skill"}),
    ],
)
def test_a_disabled_skill_names_the_setting(agents, agent, disabled):
    found = (skill for skill in agents[agent]["skills"] if skill["state"] == "disabled")
    assert {entry["name"]: entry["disabled_by"].partition(" in ")[0] for entry in found} == disabled


def test_only_the_live_version_of_a_plugin_counts(agents):
    def states(agent, name):
        return {
            skill["path"].split("/")[-3]: skill["state"] for skill in agents[agent]["skills"] if skill["name"] == name
        }

    assert states("codex", "tool:act") == {"1.9.0": "stale", "1.10.0": "live"}
    assert states("claude-code", "tool:review") == {"1": "stale", "2": "live"}


@pytest.mark.parametrize(
    ("agent", "path", "name", "listed"),
    [
        ("claude-code", f"{CACHE}/tool/2/skills/area/named", "tool:named", True),
        ("claude-code", f"{CLAUDE}/kit/skills/part", "kit:part", True),
        ("claude-code", f"{CLAUDE}/bare", "bare", True),
        ("claude-code", f"{CLAUDE}/plain", "plain", True),
        ("claude-code", f"{CLAUDE}/synced/cloud", "cloud", True),
        ("claude-code", "~/.claude/commands/ship.md", "ship", True),
        ("codex", "~/.codex/skills/.system/built-in", "built-in", True),
        ("codex", "~/.codex/skills/explicit", "explicit", False),
        ("codex", f"{SHARED}/manual", "manual", True),
        ("qwen", f"{SHARED}/manual", "manual", False),
        ("opencode", f"{SHARED}/mute", "mute", False),
        ("kimi", f"{SHARED}/loose.md", "loose", True),
        *((agent, "~/extra/added", "added", True) for agent in ("github-copilot", "qwen", "kimi", "zai", "opencode")),
        *((agent, "./vendor/listed", "listed", True) for agent in ("qwen", "antigravity")),
    ],
)
def test_live_skills(agents, agent, path, name, listed):
    found = skill(agents, agent, path)
    assert (found["state"], found["name"], found["listed"]) == ("live", name, listed)


@pytest.mark.parametrize(
    ("agent", "names", "words"),
    [
        ("codex", ["twice"], "selects none"),
        ("claude-code", [], ""),
        ("github-copilot", ["same"], "Each is listed"),
        ("zai", ["twice"], "takes the first"),
        ("opencode", ["review", "twice"], "One survives"),
        ("cursor", ["bare", "review", "twice"], "unconfirmed"),
    ],
)
def test_a_shared_name_is_a_conflict(agents, agent, names, words):
    conflicts = agents[agent]["conflicts"]
    assert [conflict["name"] for conflict in conflicts] == names
    assert all(words in conflict["consequence"] and len(conflict["paths"]) == 2 for conflict in conflicts)


@pytest.mark.parametrize(
    ("agent", "path"),
    [
        ("cursor", f"{SHARED}/colon"),
        ("cursor", "~/.cursor/skills/folder"),
    ],
)
def test_what_no_source_confirms_is_said_to_be_unconfirmed(agents, agent, path):
    found = skill(agents, agent, path)
    assert found["state"] == "live"
    assert "unconfirmed" in found["unconfirmed"][0]
    assert skill(agents, agent, f"{SHARED}/typed")["unconfirmed"] == []


def test_the_list_is_weighed_against_the_budget(agents):
    limits = {name: (entry["budget"]["limit"], entry["budget"]["over"]) for name, entry in agents.items()}
    assert [limits[name] for name in ("claude-code", "codex", "qwen", "cursor")] == [
        (3000, True),
        (40_000, False),
        (8000, False),
        (None, None),
    ]
    budget = agents["claude-code"]["budget"]
    sizes = {skill["name"]: skill["size"] for skill in budget["costliest_skills"]}
    assert (budget["estimate"], budget["size"] - budget["built_in"], next(iter(sizes))) == (
        True,
        sum(sizes.values()),
        "tool:review",
    )
    assert (sizes["tool:review"], sizes["terse"]) == (5 + len("tool:review") + 1536, 3 + len("terse"))
    assert budget["costliest_plugins"][0] == {
        "name": "tool@market",
        "skills": 2,
        "size": sizes["tool:review"] + sizes["tool:named"],
    }


def test_broken_files_are_named_and_the_rest_goes_on(report, agents):
    assert {problem["path"]: problem["code"] for problem in report["problems"]} == {
        "./.claude/settings.local.json": "broken-config",
        "~/.copilot/settings.json": "broken-config",
        "~/.agents/.skill-lock.json": "broken-config",
        "./.qwen/settings.json": "root-outside-project",
        f"{CLAUDE}/gone": "dangling-link",
        f"{CACHE}/lost/1": "plugin-missing",
    }
    assert "diary" not in json.dumps(report)
    origin = skill(agents, "claude-code", f"{CLAUDE}/plain")["origin"]
    assert (origin["source"], origin["ref"]) == ("https://example.org/pack.git", "v2")


def test_the_screen_is_short_and_tells_a_shared_fault_once(home):
    write_skill(home.home / ".zcode/skills/loud", name="[red]\x9b2J")
    write_skill(home.home / ".zcode/skills/louder", name="[red]\x9b2J")
    try:
        lines = home.run("providers").stdout.splitlines()
        everything = home.run("providers", "--all", "--provider", "zai", "--provider", "gemini").stdout
    finally:
        for name in ("loud", "louder"):
            (home.home / ".zcode/skills" / name / "SKILL.md").unlink()
    assert len(lines) <= 55
    assert "estimate" in lines[0]
    assert (
        sum(f"{SHARED}/bare (codex, gemini, github-copilot, qwen, kimi, opencode): It has no" in line for line in lines)
        == 1
    )
    assert "Not found here: antigravity." in lines
    assert all(words in everything for words in ("[red]\\x9b2J", "disabled: muted", "live: plain", "taken as trusted"))
    assert SECRET not in everything


@pytest.mark.parametrize(
    ("agent", "file", "content", "environment", "live"),
    [
        ("codex", ".codex/config.toml", "skills.bundled.enabled = false", {}, ["shared"]),
        ("gemini", ".gemini/settings.json", {"admin": {"skills": {"enabled": False}}}, {}, []),
        ("gemini", ".gemini/settings.json", {"skills": {"enabled": True}}, {}, ["shared"]),
        ("qwen", ".qwen/settings.json", {"skills": {"disabledLevels": ["user"]}}, {}, []),
        ("qwen", ".qwen/settings.json", {"skills": {"disabled": ["shared"], "enabled": ["shared"]}}, {}, []),
        ("qwen", ".qwen/settings.json", '{"skills": {"directories": ["\\ud800"]}}', {}, ["shared"]),
        ("opencode", "unused", "", {"OPENCODE_DISABLE_CLAUDE_CODE": "1"}, ["shared"]),
        ("opencode", "unused", "", {"OPENCODE_DISABLE_EXTERNAL_SKILLS": "true"}, []),
        ("opencode", ".opencode/opencode.json", {"permission": {"skill": "deny"}}, {}, []),
        ("claude-code", ".claude/skills/big/SKILL.md", "x" * 1_000_001, {}, ["own"]),
        ("claude-code", ".claude/skills/SKILL.md", "Text", {}, ["own"]),
        ("codex", ".agents/skills/low/skill.md", "---\ndescription: Low\n---\n", {}, ["built-in", "shared"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_file_or_variable_decides_what_is_live(owner, agent, file, content, environment, live):
    for folder in (".agents/skills/shared", ".claude/skills/own", ".codex/skills/.system/built-in"):
        write_skill(owner.home / folder)
    write(owner.home / file, content)
    machine = Machine(owner.home, owner.cwd, owner.env | environment)
    assert [skill.name for skill in live_skills(AGENTS[agent], machine)] == live


@pytest.mark.parametrize(
    ("agent", "settings", "environment", "limit"),
    [
        ("codex", "model_context_window = 400000", {}, 32_000),
        ("codex", "skills.max_context_tokens = 'many'", {}, 21_760),
        ("claude-code", "", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 6000),
        ("claude-code", "", {"ANTHROPIC_MODEL": "claude-opus-4-6"}, 8000),
        ("claude-code", "", {"ANTHROPIC_MODEL": "claude-sonnet-4-20250514"}, 8000),
        ("claude-code", "", {"ANTHROPIC_MODEL": "claude-opus-4-7"}, 30_000),
        ("claude-code", "", {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "1234"}, 1234),
        ("github-copilot", "", {"SKILL_CHAR_BUDGET": "nan"}, 15_000),
    ],
)
def test_a_setting_moves_the_budget(owner, agent, settings, environment, limit):
    write(owner.home / ".codex/config.toml", settings)
    machine = Machine(owner.home, owner.cwd, owner.env | environment)
    assert view_of(AGENTS[agent], machine, Disk(ConfigFiles())).budget.limit == limit


@pytest.mark.parametrize(
    ("agent", "written", "seen", "why"),
    [
        ("claude-code", "Sorts --- and files\ndisable-model-invocation: true", "Sorts", "line 3"),
        ("claude-code", "Sorts\n  and files", "Sorts and files", ""),
        ("zai", "Sorts\n  and files", "Sorts", "first line"),
        ("zai", ">\n  Sorts ---\n  and files", "Sorts --- and files", ""),
    ],
)
def test_an_agent_can_miss_part_of_a_frontmatter(owner, agent, written, seen, why):
    for folder in (".claude", ".zcode"):
        write(owner.home / folder / "skills/sort/SKILL.md", f"---\nname: sort\ndescription: {written}\n---\nText\n")
    [found] = live_skills(AGENTS[agent], Machine(owner.home, owner.cwd, owner.env))
    assert (found.description, bool(found.misread)) == (seen, bool(why))
    assert why in found.misread


def test_the_nearer_project_folder_wins_whatever_its_root(owner):
    (owner.cwd / ".git").mkdir()
    write_skill(owner.cwd / ".github/skills/build")
    near = write_skill(owner.cwd / "web/.claude/skills/build")
    machine = Machine(owner.home, owner.cwd / "web", owner.env)
    assert [skill.path for skill in live_skills(AGENTS["github-copilot"], machine)] == [near]


def test_an_audit_counts_only_the_agents_that_reach_a_skill_and_have_it_on(home):
    chosen = [word for name in ("codex", "gemini", "qwen") for word in ("--provider", name)]
    manifest = inventory(home, *chosen, "--allow-link-root", home.home / "source")
    agents = {skill["id"]: skill["agents"] for skill in manifest["skills"]}
    everyone = ["codex", "gemini", "qwen"]
    expected = {
        "agents-user:muted": [],
        "agents-user:topic/deep": ["codex"],
        "agents-user:.hidden": ["qwen"],
        "agents-user:twice": everyone,
        "agents-project:twice": everyone,
        "agents-user:bom": everyone,
        "codex-user:.system/built-in": ["codex"],
        "idle@market:act": [],
        "qwen-declared/extra:added": ["qwen"],
    }
    assert {name: agents[name] for name in expected} == expected
    assert manifest["scope"]["left_out_by"][str(home.home / ".agents/skills/muted")] == everyone
    origins = {skill["id"]: skill["origin"] and skill["origin"]["source"] for skill in manifest["skills"]}
    assert (origins["tool@market:act"], origins["agents-user:bom"]) == ("tool@market", None)
