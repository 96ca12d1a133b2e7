"""Earlier versions of skills, and the compressed content of each file once, in one SQLite database."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.workbench.files import PRIVATE_FILE
from skillfolio.workbench.packs import expand

HISTORY = "history.sqlite"

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS files (sha256 TEXT PRIMARY KEY, masked INTEGER, data BLOB);
    CREATE TABLE IF NOT EXISTS versions (path TEXT, run TEXT, ended TEXT, record TEXT, PRIMARY KEY (path, run));
    CREATE TABLE IF NOT EXISTS manifests (address TEXT PRIMARY KEY);
"""


class Content(NamedTuple):
    data: bytes
    # If so, `data` is UTF-8 with its secrets masked, and not the file's own bytes.
    masked: bool = False


class Version(NamedTuple):
    """A skill as it was before an audit found it changed."""

    # The skill's latest folder, which ties its versions together across moves.
    path: str
    # The last run that saw this version, and the run that found it replaced.
    run: str
    ended: str
    # None if the skill did not exist yet.
    record: SkillRecord | None


class HistoryStore:
    def __init__(self, workbench: Path) -> None:
        self._path = workbench / HISTORY

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                self._path.touch(PRIVATE_FILE)
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                if not self._path.stat().st_size:
                    database.executescript(f"PRAGMA auto_vacuum = FULL; BEGIN; {_SCHEMA} COMMIT;")
                yield database
        # SQLite quotes a damaged schema in its message, which then may not decode.
        except (sqlite3.Error, UnicodeDecodeError):
            remedy = "Free some disk space. If it is damaged, delete it: the next audit starts a new history."
            raise StageFailure(Failure.PARTIAL_OUTPUT, f"{self._path} cannot be used.", remedy) from None

    def _rows(self, query: str, *values: str) -> list[sqlite3.Row]:
        if not (self._path.exists() and self._path.stat().st_size):
            return []
        with self._transaction() as database:
            return database.execute(query, values).fetchall()

    def file_hashes(self) -> set[str]:
        return {row[0] for row in self._rows("SELECT sha256 FROM files")}

    def content(self, digest: str) -> Content | None:
        """Return a file's content, or None if it is not stored or is damaged."""
        for masked, stored in self._rows("SELECT masked, data FROM files WHERE sha256 = ?", digest):
            data = expand(stored) if isinstance(stored, bytes) else None
            if data is not None and (masked or sha256(data) == digest):
                return Content(data, bool(masked))
        return None

    def versions(self, path: str | None = None) -> list[Version]:
        """Return the versions of one skill, or of all, newest first."""
        where, values = ("", ()) if path is None else ("WHERE path = ?", (path,))
        rows = self._rows(f"SELECT path, run, ended, record FROM versions {where} ORDER BY run DESC", *values)
        versions = []
        for folder, run, ended, text in rows:
            # One damaged row does not cost the others.
            with suppress(ValidationError):
                versions.append(Version(folder, run, ended, text and SkillRecord.model_validate_json(text)))
        return versions

    def add(self, files: Iterable[tuple[str, Content]], versions: Iterable[Version], moves: Mapping[str, str]) -> None:
        """Store compressed files by their hash, and versions. `moves` maps a skill's old folder to its new one."""
        with self._transaction() as database:
            rows = ((digest, content.masked, content.data) for digest, content in files)
            database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", rows)
            database.executemany("UPDATE OR REPLACE versions SET path = ?2 WHERE path = ?1", moves.items())
            records = ((*version[:3], version.record and version.record.model_dump_json()) for version in versions)
            database.executemany("INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?)", records)

    def set_manifests(self, addresses: Collection[str]) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM manifests")
            database.executemany("INSERT INTO manifests VALUES (?)", ((address,) for address in addresses))

    def manifests(self) -> set[str]:
        """Return the addresses of the manifests whose files are stored."""
        return {row[0] for row in self._rows("SELECT address FROM manifests")}

    def ended_before(self, run: str) -> set[tuple[str, str]]:
        """Return the path and run of each version that was replaced before a run."""
        return {(row[0], row[1]) for row in self._rows("SELECT path, run FROM versions WHERE ended < ?", run)}

    def discard(self, versions: Iterable[tuple[str, str]], files: Iterable[str]) -> None:
        with self._transaction() as database:
            database.executemany("DELETE FROM versions WHERE path = ? AND run = ?", versions)
            database.executemany("DELETE FROM files WHERE sha256 = ?", ((digest,) for digest in files))
