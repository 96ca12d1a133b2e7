"""The files of skills that a logged shell command read or ran. Nothing here runs one."""

import os
import re
from collections.abc import Iterator
from typing import Any

_READERS = {"cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "type", "get-content", "gc"}
_RUNNERS = {"python", "python3", "uv", "node", "deno", "bun", "ruby", "perl"}
_SHELLS = {"bash", "zsh", "sh", "pwsh", "powershell"}
# Not shlex, which gives up on an open quote and takes the backslashes out of a Windows path.
_TOKEN = re.compile(r"""[;&|\n()]|>+|(?:"[^"]*"|'[^']*'|[^\s;&|()>"'])++""")
_BREAKS = frozenset(";&|\n()")
_INLINE = re.compile(r"-l?c|-command", re.IGNORECASE)
_IN_PLACE = re.compile(r"-[a-zA-Z]?i.*|--in-place.*")
# A longer command is a file being written.
_LONGEST = 20_000


def skill_files_in(command: Any, cwd: str) -> Iterator[str]:
    """`command` is a line for the shell, or a list of arguments."""
    if isinstance(command, list):
        yield from _files_of([word for word in command if isinstance(word, str)], cwd)
    elif isinstance(command, str) and ("SKILL.md" in command or "scripts" in command):
        # What follows `<<` is a document, not commands.
        for words in _simple_commands(command[:_LONGEST].partition("<<")[0]):
            if words[0] == "cd" and len(words) > 1:
                cwd = _located(words[1], cwd)
            yield from _files_of(words, cwd)


def _simple_commands(line: str) -> Iterator[list[str]]:
    """Without the files that they write."""
    words: list[str] = []
    redirected = False
    for token in (*_TOKEN.findall(line), ";"):
        if token in _BREAKS:
            if words:
                yield words
            words = []
        elif not (redirected or token.startswith(">")):
            words.append(token.replace('"', "").replace("'", ""))
        redirected = token.startswith(">")


def _files_of(words: list[str], cwd: str) -> Iterator[str]:
    if not words:
        return
    program, arguments = _slashed(words[0]).rpartition("/")[2].lower().removesuffix(".exe"), words[1:]
    if program in _SHELLS and len(arguments) > 1 and _INLINE.fullmatch(arguments[-2]):
        yield from skill_files_in(arguments[-1], cwd)
    elif program in _READERS:
        if not (program == "sed" and any(map(_IN_PLACE.fullmatch, arguments))):
            yield from (_located(word, cwd) for word in arguments if word.endswith("SKILL.md"))
    else:
        operands = [word for word in arguments if word != "run" and not word.startswith("-")]
        script = operands[0] if operands and program in _RUNNERS | _SHELLS else words[0]
        if "scripts/" in _slashed(script):
            yield _located(script, cwd)


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


def _located(word: str, cwd: str) -> str:
    """The home folder stays as `~`."""
    path = re.sub(r"^\$(HOME|\{HOME\})(?=/)", "~", _slashed(word))
    return path if path.startswith("~") else os.path.join(cwd, path)
