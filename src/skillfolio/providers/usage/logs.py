"""Read log files as streams of records. A problem names a file and a line, and never what they hold."""

import json
import os
import sys
from collections.abc import Hashable, Iterable, Iterator
from datetime import UTC, datetime
from fnmatch import fnmatch
from io import BufferedIOBase
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import orjson

from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.providers.agents import agent_named
from skillfolio.providers.config import Machine

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Record = dict[str, Any]

# No more of a log than this is ever in memory.
LONGEST_RECORD = 16 * 2**20
_PIECE = 2**20
_FAULTS = {
    "log-line-broken": "is not a JSON object",
    "log-line-too-long": f"is longer than {LONGEST_RECORD // 2**20} MiB",
}


class LogFiles:
    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def under(self, folder: Path, *names: str, inside: str = "") -> Iterator[Path]:
        """Files with one of these names, at any depth; with `inside`, only under `folder/*/inside`."""
        for parent, children, files in os.walk(folder, onerror=self._unlisted):
            depth = len(Path(parent).relative_to(folder).parts)
            children[:] = sorted(child for child in children if not inside or depth != 1 or child == inside)
            if not inside or depth > 1:
                yield from (Path(parent, file) for file in sorted(files) if any(fnmatch(file, name) for name in names))

    def records(self, path: Path) -> Iterator[Record]:
        """One a line, or the whole of a `.json` file."""
        # Opening a pipe would wait for ever.
        if not os.path.isfile(path):
            self._report(path, "log-unreadable", "It is not a regular file, so its uses are not counted.")
            return
        try:
            with zstd.open(path, "rb") if path.suffix == ".zst" else open(path, "rb") as file:
                yield from self._whole(path, file) if path.suffix == ".json" else self._by_line(path, file)
        except (OSError, EOFError, zstd.ZstdError) as error:
            cause = getattr(error, "strerror", None) or "It is damaged"
            self._report(path, "log-unreadable", f"{cause}, so uses in it may be missing from the counts.")

    def _whole(self, path: Path, file: BufferedIOBase) -> Iterator[Record]:
        data = file.read(LONGEST_RECORD + 1)
        fault = "log-line-too-long" if len(data) > LONGEST_RECORD else "log-line-broken"
        if len(data) <= LONGEST_RECORD and (record := _parsed(data)) is not None:
            yield record
        else:
            self._report(path, "log-unreadable", f"It {_FAULTS[fault]}, so its uses are not counted.")

    def _by_line(self, path: Path, file: BufferedIOBase) -> Iterator[Record]:
        # For each kind of fault: its first line, and how many have it.
        faults: dict[str, list[int]] = {}
        for number, line in enumerate(_lines(file), 1):
            if line is not None and (record := _parsed(line)) is not None:
                yield record
            elif line is None or line.strip():
                faults.setdefault("log-line-broken" if line else "log-line-too-long", [number, 0])[1] += 1
        for code, (first, count) in faults.items():
            others = f", with {count - 1:,} more like it" if count > 1 else ""
            self._report(path, code, f"This line {_FAULTS[code]}, and was skipped{others}.", first)

    def _unlisted(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            self._report(error.filename, "log-unreadable", f"{error.strerror}, so the logs in it are not counted.")

    def _report(self, path: Path | str, code: str, message: str, line: int | None = None) -> None:
        self.problems.append(Problem(path=to_text(path), code=code, message=message, line=line))


def _lines(file: BufferedIOBase) -> Iterator[bytes | None]:
    """None stands for a line that is too long to hold."""
    while line := file.readline(LONGEST_RECORD + 1):
        if len(line) <= LONGEST_RECORD or line.endswith(b"\n"):
            yield line
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(_PIECE)
        yield None


def _parsed(data: bytes) -> Record | None:
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        # JavaScript writes half a surrogate pair where it cuts a string, and only the slower parser takes that.
        try:
            value = json.loads(data.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def value_at(value: Any, *keys: str) -> Any:
    """Logs change shape between releases, so nothing in a record is taken to have the type that it should."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str:
    found = value_at(value, *keys)
    return found if isinstance(found, str) else ""


def list_at(value: Any, *keys: str) -> list[Any]:
    found = value_at(value, *keys)
    return found if isinstance(found, list) else []


class LoggedUse(NamedTuple):
    """Its strings come from a log and may be anything, so they are only ever compared with the owner's skills."""

    name: str = ""
    # Of a file in the skill.
    path: str = ""
    # Resumed and forked sessions repeat their records. Uses of one skill on one occasion count once.
    occasion: Hashable = None
    # Where it is not the time of the record.
    time: Any = None


class LogReader:
    """One is made for each file, and sees its records in order."""

    agent: ClassVar[str]
    # Whether the agent calls a skill by its folder rather than by its `name`.
    by_folder: ClassVar[bool] = False

    def __init__(self, log: Path) -> None:
        self.log = log

    @classmethod
    def folder(cls, machine: Machine) -> Path:
        return machine.expand("{config}", agent_named(cls.agent))

    @classmethod
    def logs(cls, machine: Machine, files: LogFiles) -> Iterator[Path]:
        raise NotImplementedError

    @classmethod
    def remembered(cls, machine: Machine, files: LogFiles) -> Iterable[LoggedUse]:
        """Last uses that the agent keeps apart from its logs."""
        return ()

    def entries(self, record: Record) -> Iterable[Any]:
        """What a record holds that has a `timestamp`."""
        return (record,)

    def uses(self, entry: Record) -> Iterator[LoggedUse]:
        raise NotImplementedError


def day_of(time: Any) -> str | None:
    """From ISO 8601, or from milliseconds since 1970."""
    try:
        if isinstance(time, str):
            moment = datetime.fromisoformat(time)
            return (moment.astimezone(UTC) if moment.tzinfo else moment).date().isoformat()
        if type(time) in (int, float) and time > 0:
            return datetime.fromtimestamp(time / 1000, UTC).date().isoformat()
    except (ValueError, OverflowError, OSError):
        pass
    return None
