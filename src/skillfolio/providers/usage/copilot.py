"""Copilot CLI's session events."""

from collections.abc import Iterator
from pathlib import Path

from skillfolio.providers.machine import Machine
from skillfolio.providers.usage.reader import Reader, Use
from skillfolio.providers.usage.records import LogFiles, Record, text_at

_EVENTS = {"skill.invoked", "skill.invoked_ref"}


class Copilot(Reader):
    agent = "github-copilot"

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        return files.under(cls.folder(machine) / "session-state", "events.jsonl")

    def uses(self, entry: Record) -> Iterator[Use]:
        # A skill that came with the context was neither asked for nor chosen.
        if text_at(entry, "type") in _EVENTS and text_at(entry, "data", "trigger") != "context-load":
            name, plugin = text_at(entry, "data", "name"), text_at(entry, "data", "pluginName")
            qualified = f"{plugin}:{name}" if plugin and ":" not in name else name
            yield Use(qualified, text_at(entry, "data", "path"), text_at(entry, "id"))
