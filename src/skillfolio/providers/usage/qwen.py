"""Qwen Code's chats."""

import re
from collections.abc import Iterator
from pathlib import Path

from skillfolio.providers.machine import Machine
from skillfolio.providers.usage.reader import Reader, Use
from skillfolio.providers.usage.records import LogFiles, Record, list_at, text_at, value_at

_TYPED = re.compile(r"\s*/(\S{1,200})")


class Qwen(Reader):
    agent = "qwen"

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        folder = machine.from_variable("QWEN_RUNTIME_DIR") or cls.folder(machine)
        return files.under(folder / "projects", "*.jsonl", inside="chats")

    def uses(self, entry: Record) -> Iterator[Use]:
        occasion, command = text_at(entry, "uuid"), entry.get("systemPayload")
        if entry.get("type") == "assistant":
            for part in list_at(entry, "message", "parts"):
                if text_at(part, "functionCall", "name") == "skill":
                    yield Use(text_at(part, "functionCall", "args", "skill"), occasion=occasion)
        elif entry.get("subtype") == "slash_command" and text_at(command, "phase") == "invocation":
            # A built-in command may bear a skill's name, but never reaches the model.
            typed = _TYPED.match(text_at(command, "rawCommand"))
            if typed and value_at(command, "sentToModel") is not False:
                yield Use(typed[1], occasion=occasion)
