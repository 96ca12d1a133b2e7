"""Gemini CLI's chats."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from skillfolio.providers.machine import Machine
from skillfolio.providers.usage.reader import Reader, Use
from skillfolio.providers.usage.records import LogFiles, Record, list_at, text_at


class Gemini(Reader):
    agent = "gemini"

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        return files.under(cls.folder(machine) / "tmp", "*.jsonl", "session-*.json", inside="chats")

    def entries(self, record: Record) -> Iterable[Any]:
        # A message that was later rewound still ran, so `$rewindTo` changes no count.
        return (record, *list_at(record, "messages"), *list_at(record, "$set", "messages"))

    def uses(self, entry: Record) -> Iterator[Use]:
        for call in list_at(entry, "toolCalls"):
            if text_at(call, "name") == "activate_skill" and text_at(call, "status") not in {"error", "cancelled"}:
                ids = text_at(entry, "id"), text_at(call, "id")
                yield Use(text_at(call, "args", "name"), occasion=any(ids) and ids, time=call.get("timestamp"))
