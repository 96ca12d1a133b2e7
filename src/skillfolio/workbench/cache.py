"""Derived values by key. Losing or damaging the cache costs time and nothing else."""

import re
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from skillfolio import __version__
from skillfolio.workbench.files import PRIVATE_FILE, make_private_folder, names_in

_FILE = re.compile(r"(?P<name>[a-z_-]+?)-(?P<version>\d+\.\d[\w.+]*)\.sqlite(-journal)?")
# These take minutes or money to make, and are not keyed by an address.
_LEAST_ALLOWANCE = {"embeddings": 16_000_000, "opinions": 16_000_000}


class Cache:
    def __init__(self, workbench: str | Path, name: str) -> None:
        self._path = Path(workbench, "cache", f"{name}-{__version__}.sqlite")

    @contextmanager
    def _dropped_if_damaged(self) -> Iterator[None]:
        try:
            yield
        # SQLite quotes a damaged schema in its message, which then may not decode.
        except (sqlite3.Error, OSError, UnicodeDecodeError):
            with suppress(OSError):
                self._path.unlink()

    def _connect(self) -> closing[sqlite3.Connection]:
        if not self._path.exists():
            make_private_folder(self._path.parent)
            self._path.touch(PRIVATE_FILE)
        return closing(sqlite3.connect(self._path))

    def read(self, keys: Collection[str]) -> Iterator[tuple[str, bytes]]:
        if not self._path.exists():
            return
        with self._dropped_if_damaged(), self._connect() as database:
            for key in keys:
                row = database.execute("SELECT value, checksum FROM entries WHERE key = ?", (key,)).fetchone()
                if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1]:
                    yield key, row[0]

    def write(self, entries: Mapping[str, bytes]) -> None:
        if not entries:
            return
        with self._dropped_if_damaged(), self._connect() as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB, checksum INTEGER)")
            rows = ((key, value, zlib.crc32(value)) for key, value in entries.items())
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def trim(self, current: Collection[str], allowance: int) -> None:
        """Keep what is keyed by a current address, and of the rest the newest: one, or as many as the bytes allow."""
        with self._dropped_if_damaged(), self._connect() as database:
            database.execute("PRAGMA synchronous = OFF")
            stale, spent = [], 0
            for row, key, size in database.execute("SELECT rowid, key, length(value) FROM entries ORDER BY rowid DESC"):
                if str(key)[:64] not in current:
                    if spent and spent + (size or 0) > allowance:
                        stale.append((row,))
                    spent += size or 0
            with database:
                database.executemany("DELETE FROM entries WHERE rowid = ?", stale)
            # Free pages are used again, so the file is rewritten only after a large loss.
            free, pages = (database.execute(f"PRAGMA {name}_count").fetchone()[0] for name in ("freelist", "page"))
            if free > pages / 4:
                database.execute("VACUUM")


def trim_caches(workbench: Path, current: Collection[str], allowance: int) -> None:
    for name in {file["name"] for file in _files(workbench) if file["version"] == __version__}:
        Cache(workbench, name).trim(current, max(allowance, _LEAST_ALLOWANCE.get(name, 0)))


def drop_other_versions(workbench: Path) -> None:
    for file in _files(workbench):
        if file["version"] != __version__:
            (workbench / "cache" / file[0]).unlink(missing_ok=True)


def _files(workbench: Path) -> list[re.Match[str]]:
    return list(filter(None, map(_FILE.fullmatch, names_in(workbench / "cache"))))
