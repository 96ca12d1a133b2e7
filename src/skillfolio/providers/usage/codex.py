"""Codex's rollouts. It has no tool for skills: the model reads a SKILL.md, or runs a script, through the shell."""

import json
import os
import re
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

from skillfolio.providers.machine import Machine
from skillfolio.providers.usage.commands import skill_files_in
from skillfolio.providers.usage.reader import Reader, Use
from skillfolio.providers.usage.records import LogFiles, Record, list_at, text_at, value_at

_INJECTED = re.compile(r"\s*<skill>\s*<name>([^<\n]*)</name>(?:\s*<path>([^<\n]*)</path>)?")
# In code mode the model writes JavaScript that calls the shell.
_SCRIPTED = re.compile(r"""\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*+")""")
_SHELL_TOOLS = {"exec_command", "shell", "shell_command", "container.exec"}


class Codex(Reader):
    agent = "codex"

    def __init__(self, log: Path) -> None:
        super().__init__(log)
        self._cwd = ""
        self._turn_id = ""
        self._prompts = 0

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        for folder in ("sessions", "archived_sessions"):
            yield from files.under(cls.folder(machine) / folder, "rollout-*.jsonl", "rollout-*.jsonl.zst")

    @property
    def _turn(self) -> Hashable:
        """One use may take many commands, so a skill counts once a turn."""
        return self._turn_id or (self.log.name.removesuffix(".zst"), self._prompts)

    def uses(self, entry: Record) -> Iterator[Use]:
        kind, payload = text_at(entry, "type"), entry.get("payload")
        if kind in {"session_meta", "turn_context"} or text_at(payload, "type") == "task_started":
            self._cwd = text_at(payload, "cwd") or self._cwd
            self._turn_id = text_at(payload, "turn_id") or self._turn_id
        elif kind == "response_item" and text_at(payload, "role") == "user":
            found = [_INJECTED.match(text_at(part, "text")) for part in list_at(payload, "content")]
            self._prompts += not any(found)
            yield from (Use(match[1], match[2] or "", self._turn) for match in found if match)
        elif kind == "response_item":
            for command, workdir in _commands(payload):
                for path in skill_files_in(command, os.path.join(self._cwd, workdir)):
                    yield Use(path=path, occasion=self._turn)


def _commands(item: Any) -> Iterator[tuple[Any, str]]:
    """Each with the folder in which it ran."""
    kind, tool = text_at(item, "type"), text_at(item, "name")
    if kind == "local_shell_call":
        yield value_at(item, "action", "command"), text_at(item, "action", "working_directory")
    elif kind == "function_call" and tool in _SHELL_TOOLS:
        arguments = _decoded(text_at(item, "arguments"))
        yield value_at(arguments, "cmd") or value_at(arguments, "command"), text_at(arguments, "workdir")
    elif kind == "custom_tool_call" and tool == "exec":
        yield from ((_decoded(literal), "") for literal in _SCRIPTED.findall(text_at(item, "input")))


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
