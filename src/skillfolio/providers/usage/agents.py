"""One log reader for each agent. Codex has no tool for skills, so its shell commands are read; none is run."""

import json
import os
import re
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

from skillfolio.providers.config import Machine
from skillfolio.providers.usage.logs import LogFiles, LoggedUse, LogReader, Record, list_at, text_at, value_at

_TYPED = re.compile(r"<command-name>/?([^<>\n]{1,200})</command-name>")


class ClaudeCode(LogReader):
    agent = "claude-code"
    by_folder = True

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        return files.under(cls.folder(machine) / "projects", "*.jsonl")

    @classmethod
    def remembered(cls, machine: Machine, files: LogFiles) -> Iterator[LoggedUse]:
        path = (machine.from_variable("CLAUDE_CONFIG_DIR") or machine.home) / ".claude.json"
        for config in files.records(path) if os.path.lexists(path) else ():
            if isinstance(skills := config.get("skillUsage"), dict):
                yield from (LoggedUse(name, time=value_at(facts, "lastUsedAt")) for name, facts in skills.items())

    def uses(self, entry: Record) -> Iterator[LoggedUse]:
        blocks = list_at(entry, "message", "content")
        if entry.get("type") == "assistant":
            for block in blocks:
                if (text_at(block, "type"), text_at(block, "name")) == ("tool_use", "Skill"):
                    yield LoggedUse(text_at(block, "input", "skill"), occasion=text_at(block, "id"))
        elif entry.get("type") == "user":
            for text in (text_at(entry, "message", "content"), *(text_at(block, "text") for block in blocks)):
                # A prompt or a summary may quote the tag, but does not begin with it.
                if text.lstrip().startswith("<command-") and (typed := _TYPED.search(text)):
                    yield LoggedUse(typed[1], occasion=text_at(entry, "uuid"))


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


_INJECTED = re.compile(r"\s*<skill>\s*<name>([^<\n]*)</name>(?:\s*<path>([^<\n]*)</path>)?")
# In code mode the model writes JavaScript that calls the shell.
_SCRIPTED = re.compile(r"""\bcmd"?\s*:\s*("(?:[^"\\]|\\.)*+")""")
_SHELL_TOOLS = {"exec_command", "shell", "shell_command", "container.exec"}


class Codex(LogReader):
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

    def uses(self, entry: Record) -> Iterator[LoggedUse]:
        kind, payload = text_at(entry, "type"), entry.get("payload")
        if kind in {"session_meta", "turn_context"} or text_at(payload, "type") == "task_started":
            self._cwd = text_at(payload, "cwd") or self._cwd
            self._turn_id = text_at(payload, "turn_id") or self._turn_id
        elif kind == "response_item" and text_at(payload, "role") == "user":
            found = [_INJECTED.match(text_at(part, "text")) for part in list_at(payload, "content")]
            self._prompts += not any(found)
            yield from (LoggedUse(match[1], match[2] or "", self._turn) for match in found if match)
        elif kind == "response_item":
            for command, workdir in _commands(payload):
                for path in skill_files_in(command, os.path.join(self._cwd, workdir)):
                    yield LoggedUse(path=path, occasion=self._turn)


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


_EVENTS = {"skill.invoked", "skill.invoked_ref"}


class Copilot(LogReader):
    agent = "github-copilot"

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        return files.under(cls.folder(machine) / "session-state", "events.jsonl")

    def uses(self, entry: Record) -> Iterator[LoggedUse]:
        # A skill that came with the context was neither asked for nor chosen.
        if text_at(entry, "type") in _EVENTS and text_at(entry, "data", "trigger") != "context-load":
            name, plugin = text_at(entry, "data", "name"), text_at(entry, "data", "pluginName")
            qualified = f"{plugin}:{name}" if plugin and ":" not in name else name
            yield LoggedUse(qualified, text_at(entry, "data", "path"), text_at(entry, "id"))


class Gemini(LogReader):
    agent = "gemini"

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        return files.under(cls.folder(machine) / "tmp", "*.jsonl", "session-*.json", inside="chats")

    def entries(self, record: Record) -> Iterable[Any]:
        # A message that was later rewound still ran, so `$rewindTo` changes no count.
        return (record, *list_at(record, "messages"), *list_at(record, "$set", "messages"))

    def uses(self, entry: Record) -> Iterator[LoggedUse]:
        for call in list_at(entry, "toolCalls"):
            if text_at(call, "name") == "activate_skill" and text_at(call, "status") not in {"error", "cancelled"}:
                ids = text_at(entry, "id"), text_at(call, "id")
                yield LoggedUse(text_at(call, "args", "name"), occasion=any(ids) and ids, time=call.get("timestamp"))


_TYPED_IN_QWEN = re.compile(r"\s*/(\S{1,200})")


class Qwen(LogReader):
    agent = "qwen"

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        folder = machine.from_variable("QWEN_RUNTIME_DIR") or cls.folder(machine)
        return files.under(folder / "projects", "*.jsonl", inside="chats")

    def uses(self, entry: Record) -> Iterator[LoggedUse]:
        occasion, command = text_at(entry, "uuid"), entry.get("systemPayload")
        if entry.get("type") == "assistant":
            for part in list_at(entry, "message", "parts"):
                if text_at(part, "functionCall", "name") == "skill":
                    yield LoggedUse(text_at(part, "functionCall", "args", "skill"), occasion=occasion)
        elif entry.get("subtype") == "slash_command" and text_at(command, "phase") == "invocation":
            # A built-in command may bear a skill's name, but never reaches the model.
            typed = _TYPED_IN_QWEN.match(text_at(command, "rawCommand"))
            if typed and value_at(command, "sentToModel") is not False:
                yield LoggedUse(typed[1], occasion=occasion)
