"""Claude Code's transcripts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skillfolio.providers.machine import Machine
from skillfolio.providers.usage.reader import Reader, Use
from skillfolio.providers.usage.records import LogFiles, Record, list_at, text_at, value_at

_TYPED = re.compile(r"<command-name>/?([^<>\n]{1,200})</command-name>")


class ClaudeCode(Reader):
    agent = "claude-code"
    by_folder = True

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        return files.under(cls.folder(machine) / "projects", "*.jsonl")

    @classmethod
    def remembered(cls, machine: Machine, files: LogFiles) -> Iterator[Use]:
        path = (machine.from_variable("CLAUDE_CONFIG_DIR") or machine.home) / ".claude.json"
        for config in files.records(path) if os.path.lexists(path) else ():
            if isinstance(skills := config.get("skillUsage"), dict):
                yield from (Use(name, time=value_at(facts, "lastUsedAt")) for name, facts in skills.items())

    def uses(self, entry: Record) -> Iterator[Use]:
        blocks = list_at(entry, "message", "content")
        if entry.get("type") == "assistant":
            for block in blocks:
                if (text_at(block, "type"), text_at(block, "name")) == ("tool_use", "Skill"):
                    yield Use(text_at(block, "input", "skill"), occasion=text_at(block, "id"))
        elif entry.get("type") == "user":
            for text in (text_at(entry, "message", "content"), *(text_at(block, "text") for block in blocks)):
                # A prompt or a summary may quote the tag, but does not begin with it.
                if text.lstrip().startswith("<command-") and (typed := _TYPED.search(text)):
                    yield Use(typed[1], occasion=text_at(entry, "uuid"))
