"""Tell the edits that `migrate apply` and `fix --apply` made to a skill from the owner's, by the backups' records."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from skillfolio.contracts.inventory import FileRecord
from skillfolio.contracts.paths import composed
from skillfolio.skill.files import package_hash
from skillfolio.skill.folders import entry_among

# A file's hash and whether it is executable. None for anything but a file.
_State = tuple[str, bool] | None
# By path: the state before and after.
_Change = dict[str, tuple[_State, _State]]


class OwnEdits:
    def __init__(self, workbench_path: Path | None = None) -> None:
        self._records = workbench_path.glob("backups/*/record.json") if workbench_path else ()

    @cached_property
    def _changes(self) -> list[_Change]:
        """The applied changes, newest first. A record that cannot be read explains no edit."""
        changes = {}
        for path in self._records:
            with suppress(OSError, ValueError, KeyError, TypeError):
                record = orjson.loads(path.read_bytes())
                if record["status"] == "applied":
                    changes[str(record["made"]), path] = {
                        composed(write["path"]): (_state(write["before"]), _state(write["after"]))
                        for write in record["change"]["writes"]
                    }
        return [changes[made] for made in sorted(changes, reverse=True)]

    def hashes(self, folder: str, files: Iterable[FileRecord]) -> Iterator[str]:
        """Yield a skill's hash, then each earlier hash from which only skillfolio's edits lead to it."""
        states = {file.path: (file.sha256, file.executable) for file in files}
        yield _hash(states)
        if not entry_among(list(states)):
            return
        prefix = composed(folder) + os.sep
        for change in self._changes:
            writes = {
                path.removeprefix(prefix).replace(os.sep, "/"): write
                for path, write in change.items()
                if path.startswith(prefix)
            }
            # A written file that the skill lacks is excluded from it, or belongs to a skill inside it.
            writes = {name: (before, after) for name, (before, after) in writes.items() if name in states or not after}
            if writes and all(states.get(name) == after for name, (_, after) in writes.items()):
                earlier = states | {name: before for name, (before, _) in writes.items()}
                states = {name: state for name, state in earlier.items() if state}
                yield _hash(states)


def _state(stored: dict[str, Any]) -> _State:
    return (stored["sha256"], bool(stored["mode"] & stat.S_IXUSR)) if stored["kind"] == "file" else None


def _hash(states: dict[str, tuple[str, bool]]) -> str:
    return package_hash(FileRecord(name, sha256, 0, executable, None) for name, (sha256, executable) in states.items())
