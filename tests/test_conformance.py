"""`providers` against the real agents: each is run in a made-up home, and must list what `providers` says it does."""

import json
import re
import shutil
import sys

import pytest
import real_agents
from edge_skills import write_edge_skills
from homes import write
from real_agents import AGENTS, GEMINI_SETTINGS, PINS, listing, set_up
from support import write_skill

from skillfolio.providers.agents import agent_named
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.disk import Disk
from skillfolio.providers.loaded import view_of

pytestmark = pytest.mark.slow

TOLERANCE = 0.05
COMMAND = "---\ndescription: Runs one command.\n---\nText.\n"
ROOMY = {"SKILL_CHAR_BUDGET": "100000"}


@pytest.fixture
def owner(owner):
    return set_up(owner)


def root_of(folder, agent):
    return folder / (".claude" if agent == "claude-code" else ".agents") / "skills"


def predicted(owner, agent, env=None):
    return owner.json("providers", "--provider", agent, env=env)["providers"][0]


def assert_agrees(owner, agent, env=None):
    """Compare the names, which of them have no description, and the size. Return what the agent listed."""
    # Codex unpacks its built-in skills when it starts, so the prediction comes first.
    ours, seen = predicted(owner, agent, env), listing(owner, agent, env=env)
    listed = [skill for skill in (*ours["skills"], *ours["single_files"]) if skill["listed"]]
    names = [skill["name"] for skill in listed]
    # Of several with one name, opencode lists any one.
    names = set(names) if agent == "opencode" else names
    built_in = {skill.name for skill in agent_named(agent).listing.built_ins}
    assert sorted(name for name in names if name not in built_in) == [
        name for name in seen.names if name not in built_in
    ]
    assert [skill["name"] for skill in listed if skill["name_only"] and seen.descriptions[skill["name"]]] == []
    # Codex's table of roots lies outside its list, but part of it counts against the limit.
    table = view_of(agent_named(agent), Machine(owner.home, owner.cwd, owner.env), Disk(ConfigFiles())).budget.overhead
    assert ours["budget"]["size"] == pytest.approx(len(seen.text) + table, rel=TOLERANCE)
    assert not ours["budget"]["over"]
    return ours, seen


def test_the_facts_are_those_of_the_pinned_versions():
    programs = (agent_named(agent).program for agent in AGENTS)
    assert {program.package: program.version for program in programs} == json.loads(PINS.read_text())["dependencies"]


@pytest.mark.parametrize("agent", AGENTS)
def test_edge_cases_load_as_predicted(owner, agent):
    write_edge_skills(root_of(owner.home, agent), owner.home / "elsewhere")
    for folder in (root_of(owner.cwd, agent), root_of(owner.home, agent)):
        write_skill(folder / "in-both-scopes")
    for folder in ("own", ".own-dotted"):
        write_skill(owner.home / ".config/opencode/skills" / folder, name=folder.lstrip("."))
    ours, seen = assert_agrees(owner, agent, ROOMY)
    assert {skill.name for skill in agent_named(agent).listing.built_ins} <= set(seen.names)
    assert not any(skill["unconfirmed"] for skill in ours["skills"])
    if agent == "claude-code":
        garbled = {name for name, text in seen.entries if re.search("^(Heading|Skill|Handles)$|^\\W*- ?- ?-", text)}
        lacking = {"no-description", "empty-description"}
        assert {skill["name"] for skill in ours["skills"] if skill["misread"]} == garbled - lacking
    if agent in {"gemini", "github-copilot"}:
        [winner] = [skill["path"] for skill in ours["skills"] if skill["name"] == "twin" and skill["listed"]]
        assert winner.endswith(seen.descriptions["twin"])


def write_plugin(folder, name):
    write(folder / ".claude-plugin/plugin.json", {"name": name, "version": "1.0.0", "defaultEnabled": True})
    write_skill(folder / f"skills/{name}-skill")
    write_skill(folder / f"skills/{name}-folder", name=f"{name}-label")
    write(folder / f"skills/{name}-mute/SKILL.md", f"---\nname: {name}-mute\n---\nText.\n")
    write_commands(folder / "commands", name)
    return folder


def write_commands(folder, name):
    write(folder / f"{name}-command.md", COMMAND)
    write(folder / f"area/{name}-nested.md", COMMAND)
    write(folder / f"{name}-bare.md", "Text.\n")
    write(folder / f"{name}-named.md", COMMAND.replace("---\n", f"---\nname: {name}-renamed\n", 1))


def write_marketplace(folder):
    """Return the settings that name it, with one plugin on, one off and one not mentioned."""
    plugins = [{"name": name, "source": f"./{name}"} for name in ("on", "off", "unnamed")]
    write(folder / ".claude-plugin/marketplace.json", {"name": "local", "owner": {"name": "Me"}, "plugins": plugins})
    for plugin in plugins:
        write_plugin(folder / plugin["name"], plugin["name"])
    return {
        "extraKnownMarketplaces": {"local": {"source": {"source": "directory", "path": str(folder)}}},
        "enabledPlugins": {"on@local": True, "off@local": False},
    }


def write_skills(root, *names):
    for name in names:
        write_skill(root / name, name=f"{name}-label")


def test_the_switches_and_plugins_of_codex(owner):
    root = root_of(owner.home, "codex")
    write_skills(root, "kept", "by-name", "by-path", "by-folder", "by-project")
    for name in ("on", "off", "unnamed"):
        write_plugin(owner.home / f".codex/plugins/cache/market/{name}/1.0.0", name)
    entries = [("name", "by-name-label"), ("name", "on:on-skill"), ("name", "imagegen")]
    entries += [("path", root / "by-path/SKILL.md"), ("path", root / "by-folder")]
    settings = 'features.omit_skill_descriptions = false\nplugins."on@market".enabled = true\n'
    settings += 'plugins."off@market".enabled = false\n'
    settings += "".join(f'[[skills.config]]\n{key} = "{value}"\nenabled = false\n' for key, value in entries)
    write(owner.home / ".codex/config.toml", settings)
    write(owner.cwd / ".codex/config.toml", '[[skills.config]]\nname = "by-project-label"\nenabled = false\n')
    _, seen = assert_agrees(owner, "codex")
    assert all(seen.descriptions.values())
    # Now with its built-in skills unpacked.
    assert_agrees(owner, "codex")


def test_the_switches_plugins_and_commands_of_claude_code(owner):
    config = owner.home / ".claude"
    write_skills(config / "skills", "kept", "off", "terse", "typed", "by-label", "denied", "by-project", "loop")
    write_commands(config / "commands", "user")
    write_commands(owner.cwd / ".claude/commands", "project")
    write_plugin(config / "skills/kit", "kit")
    write(write_plugin(config / "skills/set", "set") / "more/extra.md", COMMAND)
    write(config / "skills/set/.claude-plugin/plugin.json", {"name": "set", "commands": ["./more/extra.md"]})
    settings = write_marketplace(owner.home / "market")
    settings["skillOverrides"] = {
        "off": "off",
        "terse": "name-only",
        "typed": "user-invocable-only",
        "by-label-label": "off",
        "on:on-skill": "off",
        "dataviz": "off",
        "code-review": "name-only",
        "user-command": "off",
    }
    write(config / "settings.json", settings | {"permissions": {"deny": ["Skill(denied)"]}})
    write(owner.cwd / ".claude/settings.local.json", {"skillOverrides": {"by-project": "off"}})
    assert real_agents.run(owner, ["claude", "plugin", "marketplace", "add", owner.home / "market"]).returncode == 0
    for plugin in ("on@local", "unnamed@local"):
        assert real_agents.run(owner, ["claude", "plugin", "install", plugin]).returncode == 0
    installed = json.loads((config / "settings.json").read_text())
    write(config / "settings.json", installed | {"enabledPlugins": settings["enabledPlugins"]})
    write_skill(owner.home / "market/on/skills/added-later")
    assert "on:added-later" in assert_agrees(owner, "claude-code")[1].names
    write(owner.cwd / ".claude/settings.json", {"disableBundledSkills": True, "skillListingMaxDescChars": 30})
    assert_agrees(owner, "claude-code")


@pytest.mark.parametrize("is_local", [True, False], ids=["local", "cached"])
def test_claude_code_takes_skills_from_a_marketplaces_entries(owner, is_local):
    config, market = owner.home / ".claude", owner.home / "market"
    for folder in ("skills/named", "skills/other", "part/skills/usual", "part/more/added"):
        write_skill(market / folder)
    plugins = [
        {"name": "whole", "source": "./", "strict": False, "skills": ["./skills/named"]},
        {"name": "part", "source": "./part", "strict": False, "skills": ["./more/added"]},
    ]
    write(market / ".claude-plugin/marketplace.json", {"name": "shop", "owner": {"name": "Me"}, "plugins": plugins})
    for words in (["marketplace", "add", market], ["install", "whole@shop"], ["install", "part@shop"]):
        assert real_agents.run(owner, ["claude", "plugin", *words]).returncode == 0
    if not is_local:
        known = json.loads((config / "plugins/known_marketplaces.json").read_text())
        copy = shutil.move(market, config / "plugins/marketplaces/shop")
        known["shop"] |= {"source": {"source": "github", "repo": "example/shop"}, "installLocation": str(copy)}
        write(config / "plugins/known_marketplaces.json", known)
        write(config / "settings.json", {"enabledPlugins": {"whole@shop": True, "part@shop": True}})
    names = assert_agrees(owner, "claude-code")[1].names
    assert [name for name in names if ":" in name] == ["part:added", "part:usual", "whole:named"]


def test_the_switches_and_extensions_of_gemini(owner):
    write_skills(root_of(owner.home, "gemini"), "kept", "off", "by-folder", "by-project")
    write(
        write_skill(owner.home / "source/skills/linked").parents[1] / "gemini-extension.json",
        {"name": "tool", "version": "1"},
    )
    link = {"source": str(owner.home / "source"), "type": "link"}
    write(owner.home / ".gemini/extensions/tool/.gemini-extension-install.json", link)
    disabled = ["OFF-label", "by-folder", "antigravity-support", "skill-creator"]
    write(owner.home / ".gemini/settings.json", GEMINI_SETTINGS | {"skills": {"disabled": disabled}})
    write(owner.cwd / ".gemini/settings.json", {"skills": {"disabled": ["by-project-label"]}})
    assert "linked" in assert_agrees(owner, "gemini")[1].names


def test_the_switches_of_opencode(owner):
    write_skills(root_of(owner.home, "opencode"), "kept", "off", "glob-one", "glob-spared", "by-project")
    rules = {"off-label": "deny", "glob-*": "deny", "glob-spared-label": "allow", "customize-opencode": "deny"}
    write(owner.home / ".config/opencode/opencode.json", {"permission": {"skill": rules}})
    write(owner.cwd / "opencode.json", {"permission": {"skill": {"by-project-label": "deny"}}})
    assert assert_agrees(owner, "opencode")[1].names == ["glob-spared-label", "kept-label"]


def test_the_switches_plugins_and_commands_of_copilot(owner):
    write_skills(root_of(owner.home, "github-copilot"), "kept", "off", "other-case", "by-project")
    write_commands(owner.cwd / ".claude/commands", "project")
    disabled = ["off-label", "OTHER-CASE-label", "on-skill", "github-pr-media"]
    write(
        owner.home / ".copilot/settings.json", write_marketplace(owner.home / "market") | {"disabledSkills": disabled}
    )
    write(owner.cwd / ".github/copilot/settings.json", {"disabledSkills": ["by-project-label"]})
    _, seen = assert_agrees(owner, "github-copilot", {"COPILOT_HOME": str(owner.home / ".copilot")})
    assert {"kept-label", "on-label"} <= set(seen.names)


CODEX, CLAUDE = ".codex/config.toml", ".claude/settings.json"


@pytest.mark.parametrize(
    ("agent", "file", "settings", "limit"),
    [
        pytest.param("codex", CODEX, "", 21_760, id="codex-names-only"),
        pytest.param("codex", CODEX, "features.omit_skill_descriptions = false", 21_760, id="codex-descriptions"),
        pytest.param("codex", CODEX, "skills.max_context_tokens = 1000", 4000, id="codex-small"),
        pytest.param("claude-code", CLAUDE, {}, 30_000, id="claude"),
        pytest.param("claude-code", CLAUDE, {"skillListingBudgetFraction": 0.015}, 45_000, id="claude-fraction"),
        pytest.param("claude-code", CLAUDE, {"model": "claude-sonnet-4-5"}, 8000, id="claude-older-model"),
        pytest.param(
            "claude-code", CLAUDE, {"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "20000"}}, 20_000, id="claude-env"
        ),
        pytest.param("github-copilot", ".copilot/settings.json", {}, 15_000, id="copilot"),
    ],
)
def test_a_long_list_is_cut_as_predicted(owner, agent, file, settings, limit):
    descriptions = {
        f"skill-{number:03}": ("处理一种情况。" if number % 10 == 0 else "Handles one case well. ")
        * (1 + number * 7 % 17)
        + "End."
        for number in range(300)
    }
    for name, description in descriptions.items():
        write_skill(root_of(owner.home, agent) / name, description=description)
    write(owner.home / file, settings)
    budget, seen = predicted(owner, agent)["budget"], listing(owner, agent)
    assert budget["limit"] == limit
    shown = seen.descriptions
    cut = [
        name
        for name, text in descriptions.items()
        if shown.get(name, "" if agent == "github-copilot" else text) != text and budget["has_descriptions"]
    ]
    assert budget["descriptions_cut"] == pytest.approx(len(cut), rel=TOLERANCE)
    # Copilot's list of further names has a cap of its own, but a skill past it can still be called.
    if agent != "github-copilot":
        assert budget["skills_dropped"] == pytest.approx(len(descriptions.keys() - shown.keys()), rel=TOLERANCE)


def test_asking_the_agents_finds_no_difference(owner):
    write_edge_skills(root_of(owner.home, "codex"), owner.home / "elsewhere")
    write(owner.home / ".copilot/settings.json", {"disabledSkills": ["plain"]})
    write(owner.home / ".gemini/settings.json", {"skills": {"disabled": ["plain"]}})
    write(owner.home / ".config/opencode/opencode.json", {"permission": {"skill": {"plain": "deny"}}})
    no_model = dict.fromkeys(
        ("COPILOT_OFFLINE", "COPILOT_PROVIDER_BASE_URL", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"), ""
    )
    done = real_agents.run(owner, [sys.executable, "-m", "skillfolio", "providers", "--ask", "--json"], env=no_model)
    providers = {provider["name"]: provider for provider in json.loads(done.stdout)["providers"] if provider["asked"]}
    answers = {name: (entry["asked"]["outcome"], entry["asked"]["differences"]) for name, entry in providers.items()}
    assert answers == dict.fromkeys(AGENTS, ("agrees", [])) | {"claude-code": ("not-asked", [])}
    assert done.requests == []
    assert providers["codex"]["installed_version"] == providers["codex"]["facts_version"]
