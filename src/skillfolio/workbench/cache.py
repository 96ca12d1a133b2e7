"""Derived values by key. Losing or damaging the cache costs time and nothing else."""

import sqlite3
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from skillfolio import __version__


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
        self._path.parent.mkdir(exist_ok=True)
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
