"""Code that deletes the home folder or the root folder."""

import posixpath
import re
from collections.abc import Iterator

from skillfolio.checks.facts.harm.action import Action
from skillfolio.checks.facts.harm.commands import Command, commands
from skillfolio.checks.facts.harm.programs import Program
from skillfolio.checks.facts.harm.values import method_of, texts_of
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node

_HOME = re.compile(r"~|/root|/(?:home|Users)(?:/%\w*%)?")
_EVERYTHING_IN = re.compile(r"/(?:\.?\*|\.\[[!^]\.\]\*|\{[.*,]+\}\*?)$")
_FIND_WITHOUT_FILTER = r"-(?:delete|depth|xdev|mindepth|maxdepth|type|exec|r?f|rf?|fr)"


def wipes(programs: list[Program]) -> Iterator[Action]:
    for program in programs:
        script = program.script
        for node, paths in _shell_deletions(script) if script.is_shell else _call_deletions(script):
            # A variable may hold one of several paths. It counts only if each of them is such a folder.
            if all(folders := [_folder(path) for path in paths]):
                yield Action(program, node, f"deletes {folders[0]}")


def _folder(path: str) -> str:
    path = posixpath.normpath(_EVERYTHING_IN.sub("/", path)) if path else ""
    if path in {"/", "//"}:
        return "the root folder"
    return "the home folder" if _HOME.fullmatch(path) and path != "/home/%%" else ""


def _shell_deletions(script: Script) -> Iterator[tuple[Node, list[str]]]:
    previous: Command | None = None
    for command in commands(script).values():
        for operand in _deleted_operands(command):
            paths = texts_of(script, operand)
            if previous and previous.program == "cd" and operand.text in {"*", "./*", "."}:
                paths = texts_of(script, previous.operands()[0]) if previous.operands() else ["~"]
            yield command.node, paths
        previous = command


def _deleted_operands(command: Command) -> list[Node]:
    if command.program == "rm" and command.has_option(r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive"):
        return command.operands()
    if command.program == "find" and command.has_option("-delete|rm") and not command.has_option("l|d"):
        options = [word for word in command.words if word.startswith("-")]
        return command.arguments[:1] if all(re.fullmatch(_FIND_WITHOUT_FILTER, word) for word in options) else []
    return []


def _call_deletions(script: Script) -> Iterator[tuple[Node, list[str]]]:
    for call in script.calls.values():
        is_recursive = "recursive" in call.options and re.fullmatch(r"rm(?:dir)?(?:Sync)?|remove", method_of(call))
        if call.arguments and (is_recursive or re.search(r"rmtree$|^rimraf|^fs-extra\.remove", call.name)):
            yield call.node, texts_of(script, call.arguments[0])
