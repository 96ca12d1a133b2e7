"""The version of an agent's program, and `providers --ask` with stand-ins for the programs."""

import json

import pytest
from homes import SECRET, write
from inventories import link
from support import write_skill


def install(owner, command, path, script=""):
    """Return the variables that put a program, which leaves a mark when it is run, on the PATH."""
    program = write(owner.home / path, f"#!/bin/sh\n: > {owner.home}/ran\n{script}\n")
    program.chmod(0o755)
    link(owner.home / "bin" / command, program)
    return {"PATH": str(owner.home / "bin")}


def provider(owner, name, *flags, env):
    return owner.json("providers", "--provider", name, *flags, env=env)["providers"][0]


@pytest.mark.parametrize(
    ("path", "package", "version", "newer"),
    [
        (
            "node_modules/tool/bin/cli.js",
            {"name": "@anthropic-ai/claude-code", "version": "2.1.1000"},
            "2.1.1000",
            True,
        ),
        ("node_modules/tool/bin/cli.js", {"name": "@anthropic-ai/claude-code", "version": "2.1.40"}, "2.1.40", False),
        ("node_modules/tool/bin/cli.js", {"name": "another", "version": "9.0.0"}, None, False),
        (".local/share/claude/versions/3.0.0", {}, "3.0.0", True),
        ("Caskroom/claude-code/2.1.358/claude", {}, "2.1.358", False),
        (".pyenv/versions/3.11.7/bin/claude", {}, None, False),
    ],
)
def test_the_version_is_read_without_a_run(owner, path, package, version, newer):
    write_skill(owner.home / ".claude/skills/one")
    write(owner.home / "node_modules/tool/package.json", package)
    env = install(owner, "claude", path)
    found = provider(owner, "claude-code", env=env)
    assert (found["installed_version"], found["newer_than_facts"], found["asked"]) == (version, newer, None)
    assert ("is newer than" in owner.run("providers", env=env).stdout) == newer
    assert not (owner.home / "ran").exists()


def test_a_difference_is_shown_both_ways(owner):
    write_skill(owner.home / ".copilot/skills/missed")
    write(owner.home / ".copilot/skills/bare/SKILL.md", "Text.\n")
    env = install(owner, "copilot", "tool", f"echo '{json.dumps([{'name': 'bare', 'enabled': True}])}'")
    answer = provider(owner, "github-copilot", "--ask", env=env)["asked"]
    assert answer["outcome"] == "differs"
    assert [(found["name"], found["agent"], found["predicted"]) for found in answer["differences"]] == [
        ("bare", 1, 0),
        ("missed", 0, 1),
    ]
    assert "missed: it has none, and skillfolio predicts 1." in owner.run("providers", "--ask", env=env).stdout


@pytest.mark.parametrize(
    ("script", "words"),
    [(f"echo 'Bad key {SECRET}' >&2; exit 3", "exited with 3"), ("echo Hello", "form"), ("echo '[1]'", "form")],
    ids=["error", "text", "other-json"],
)
def test_a_program_that_fails_is_no_agreement(owner, script, words):
    answer = provider(owner, "github-copilot", "--ask", env=install(owner, "copilot", "tool", script))["asked"]
    assert (answer["outcome"], answer["skills"]) == ("failed", None)
    assert words in answer["reason"]
    assert SECRET not in answer["reason"]


def test_a_program_in_the_working_directory_is_not_run(owner):
    install(owner, "copilot", "tool")
    asked = owner.json("providers", "--provider", "github-copilot", "--ask", env={"PATH": "."}, cwd=owner.home / "bin")
    assert asked["providers"][0]["asked"]["outcome"] == "not-asked"
    assert not (owner.home / "ran").exists()


def test_only_an_agents_own_folders_can_be_asked_about(owner, root):
    assert "--ask" in owner.run("providers", root, "--ask", code=2).stderr
