"""Which changes were skillfolio's own: a restore, a migration, a fix, or the rollback of one."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import orjson

from skillfolio.audit.history.contents import Snapshot
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import composed


class _Write(NamedTuple):
    # The file's hashes. None where it was absent.
    before: str | None
    after: str | None
    is_restore: bool
    is_rollback: bool


class OwnWrites:
    def __init__(self, workbench_path: Path) -> None:
        self._workbench_path = workbench_path

    @cached_property
    def _latest(self) -> dict[str, _Write]:
        """The last write to each path, by the backups' records. One that cannot be read explains nothing."""
        writes: list[tuple[int, str, _Write]] = []
        for path in self._workbench_path.glob("backups/*/record.json"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                # A rollback marks the record, so its time is that of the last step.
                record, time = orjson.loads(path.read_bytes()), path.stat().st_mtime_ns
                sides = {"applied": ("before", "after"), "rolled-back": ("after", "before")}[record["status"]]
                for write in record["change"]["writes"]:
                    hashes = (write[side]["sha256"] if write[side]["kind"] == "file" else None for side in sides)
                    before, after = hashes
                    is_rollback = record["status"] == "rolled-back"
                    found = _Write(before, after, record["command"] == "restore" and not is_rollback, is_rollback)
                    writes.append((time, composed(write["path"]), found))
        return {path: write for _, path, write in sorted(writes, key=lambda entry: entry[0])}

    def _of(self, skill: SkillRecord | Snapshot, name: str) -> _Write | None:
        return self._latest.get(composed(os.path.join(skill.path, *name.split("/"))))

    def brought_back(self, skill: SkillRecord) -> bool:
        """Return whether skillfolio's last write to a SKILL.md created it."""
        write = self._of(skill, skill.entry)
        return write is not None and write.before is None

    def _leading_to(self, was: SkillRecord, now: SkillRecord | Snapshot) -> list[_Write]:
        """Return the write behind each file that differs. Empty if any is not skillfolio's."""
        old, new = ({file.path: file.sha256 for file in side.files} for side in (was, now))
        names = [name for name in old.keys() | new.keys() if old.get(name) != new.get(name)]
        writes = [write for name in names if (write := self._of(now, name)) and write.after == new.get(name)]
        return writes if len(writes) == len(names) else []

    def restored(self, was: SkillRecord, now: SkillRecord | Snapshot) -> bool:
        """Return whether a restore made the whole change."""
        return any(write.is_restore for write in self._leading_to(was, now))

    def put_back(self, was: SkillRecord, now: SkillRecord) -> bool:
        """Return whether a restore or a rollback made the whole change."""
        return any(write.is_restore or write.is_rollback for write in self._leading_to(was, now))

    def replaced(self, was: SkillRecord, now: SkillRecord) -> bool:
        """Return whether skillfolio itself took away the old content of a file that has changed."""
        gone = {file[:2] for file in was.files} - {file[:2] for file in now.files}
        return any((write := self._of(was, name)) and write.before == digest for name, digest in gone)
