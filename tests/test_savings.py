"""Savings, figures and advice follow what each installed agent really lists."""

import shutil

import pytest
from homes import write
from support import EXAMPLE, write_skill

from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.disk import Disk
from skillfolio.providers.loaded import view_of


def copy_twice(root):
    for name in ("one", "two"):
        shutil.copytree(EXAMPLE / "csv-cleanup", root / name)
    return root


def savings(owner, **options):
    [proposal] = owner.json("audit", **options)["proposals"]
    assert proposal["tokens_saved"] == max(proposal["savings"].values(), default=0)
    return proposal["savings"]


def test_each_agent_saves_the_entry_that_it_lists(owner):
    copy_twice(owner.home / ".agents/skills")
    for folder in (".codex", ".config/opencode"):
        (owner.home / folder).mkdir(parents=True)
    names_only = savings(owner)
    write(owner.home / ".codex/config.toml", "features.omit_skill_descriptions = false")
    assert names_only["opencode"] == 0 < names_only["codex"] < 15 < savings(owner)["codex"]


def test_a_list_that_stays_over_its_budget_saves_nothing(owner):
    copy_twice(owner.home / ".claude/skills")
    assert savings(owner)["claude-code"] > 15
    assert savings(owner, env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "1000"}) == {"claude-code": 0}


def test_an_agent_that_only_a_project_names_gets_no_figure(owner):
    copy_twice(owner.cwd / ".github/skills")
    write(owner.cwd / ".github/skills/bare/SKILL.md", "Text.\n")
    assert savings(owner) == {}
    assert {provider["budget"]["size"] for provider in owner.json("providers")["providers"]} == {0}
    screen = owner.run("providers").stdout
    assert "not installed" in screen
    assert "Cannot be loaded" not in screen
    assert owner.json("providers", "--provider", "github-copilot")["providers"][0]["budget"]["limit"] == 15_000


@pytest.mark.parametrize(
    ("settings", "words"), [("", "Give them names"), ("features.omit_skill_descriptions = false", "not for")]
)
def test_a_description_is_to_be_sharpened_only_where_it_is_listed(owner, settings, words):
    for name, source in (("tables", "csv-cleanup"), ("notes", "release-notes")):
        body = (EXAMPLE / source / "SKILL.md").read_text().split("---", 2)[2]
        description = f'Prepares {name}. Use when the user says "tidy this up for me" or "make it presentable".'
        write_skill(owner.home / ".codex/skills" / name, description=description, body=body)
    write(owner.home / ".codex/config.toml", settings)
    [proposal] = owner.json("audit")["proposals"]
    assert words in proposal["advice"]


def test_a_list_can_be_weighed_before_its_switches_are_written(owner):
    config = owner.home / ".claude"
    for name in "abc":
        write_skill(config / "skills" / name, description="x" * 500)
    machine = Machine(owner.home, owner.cwd, owner.env | {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "7000"})
    now = view_of(AGENTS["claude-code"], machine, Disk(ConfigFiles())).budget
    assert [entry.name for entry in now.cuts({"c": 2}).shortened if entry.skill] == ["a", "b"]
    planned = {config / "settings.json": {"skillOverrides": {"a": "off", "b": "name-only"}}}
    then = view_of(AGENTS["claude-code"], machine, Disk(ConfigFiles(planned))).budget
    assert (now.over, then.over, then.built_in) == (True, False, now.built_in)
