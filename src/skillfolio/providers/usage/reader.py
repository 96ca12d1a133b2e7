"""What every agent's reader has in common."""

from collections.abc import Hashable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from skillfolio.providers.agents import agent_named
from skillfolio.providers.machine import Machine
from skillfolio.providers.usage.records import LogFiles, Record


class Use(NamedTuple):
    """Its strings come from a log and may be anything, so they are only ever compared with the owner's skills."""

    name: str = ""
    # Of a file in the skill.
    path: str = ""
    # Resumed and forked sessions repeat their records. Uses of one skill on one occasion count once.
    occasion: Hashable = None
    # Where it is not the time of the record.
    time: Any = None


class Reader:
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
    def remembered(cls, machine: Machine, files: LogFiles) -> Iterable[Use]:
        """Last uses that the agent keeps apart from its logs."""
        return ()

    def entries(self, record: Record) -> Iterable[Any]:
        """What a record holds that has a `timestamp`."""
        return (record,)

    def uses(self, entry: Record) -> Iterator[Use]:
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
