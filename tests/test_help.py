"""--help and shell completion."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer

from skillfolio.cli.app import build_app
from skillfolio.cli.catalog import COMMANDS, ENTRIES, FIRST_STEPS


def resolve(words):
    """The command that the words call, its context, and the words that are left."""
    command = typer.main.get_command(build_app(words))
    context = command.make_context("skillfolio", [], resilient_parsing=True)
    while words and hasattr(command, "commands"):
        name, *words = words
        command = command.commands[name]
        context = command.make_context(name, [], parent=context, resilient_parsing=True)
    return command, context, words


def assert_parses(line):
    command, context, words = resolve(shlex.split(line))
    command.make_context(context.info_name, words, parent=context.parent)


def test_the_first_page_lists_the_commands_and_shows_the_three_jobs(owner):
    page = owner.run("--help").stdout
    assert [name for name, entry in COMMANDS.items() if not re.search(f"{name} +{entry.summary}", page)] == []
    for line in (line for lines in FIRST_STEPS.values() for line in lines):
        assert f"  skillfolio {line}\n" in page
        assert_parses(line)


@pytest.mark.parametrize("words", ENTRIES)
def test_a_page_ends_with_examples_that_parse(words, owner, monkeypatch):
    monkeypatch.chdir(owner.cwd)
    examples = owner.run(*words.split(), "--help").stdout.split("Examples:")[1]
    lines = re.findall(r"^ +skillfolio (.*)", examples, re.MULTILINE)
    assert len(lines) == len(ENTRIES[words].examples) > 0
    for line in lines:
        assert_parses(line)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("de", ["decide", "decisions"]),
        ("migrate r", ["rollback"]),
        ("audit --pa", ["--pair-budget", "--packets"]),
        ("audit --mode ", ["daily", "weekly", "manual"]),
        ("audit --json --provider codex --provider claude-c", ["claude-code"]),
        ("migrate plan d-1 --kind de", ["deprecate"]),
        ("rules broken_l", ["broken_link"]),
        # The shell then offers files.
        ("check sk", []),
    ],
)
def test_completion(owner, typed, offered):
    line = f"skillfolio {typed}"
    env = {"_SKILLFOLIO_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    assert owner.run(env=env).stdout.split() == offered


@pytest.mark.skipif(not shutil.which("bash"), reason="It needs bash.")
def test_bash_installs_completion_and_uses_it(owner):
    launcher = owner.cwd / "skillfolio"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m skillfolio "$@"\n')
    launcher.chmod(0o755)
    script = f"""{shlex.quote(sys.executable)} -P -m skillfolio --install-completion >&2 && . ~/.bashrc
        COMP_WORDS=(skillfolio sc) COMP_CWORD=1
        _skillfolio_completion ./skillfolio
        echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run(["bash", "-c", script], cwd=owner.cwd, env=owner.env, capture_output=True, text=True)
    assert done.stdout == "scorecard\n", done.stderr
