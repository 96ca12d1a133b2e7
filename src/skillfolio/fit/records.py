"""Applied fits, stored in the workbench. They tell the entries that `fit` wrote from the owner's own."""

import datetime
import os
from collections.abc import Sequence
from typing import Literal

from skillfolio.contracts.base import Contract
from skillfolio.fit.settings_file import SettingsEntry
from skillfolio.migration.backups import latest_backup, read_stored, store
from skillfolio.workbench.successors import FITS
from skillfolio.workbench.workbench import Workbench

COMMAND = "fit"


class Choice(Contract):
    name: str
    path: str
    listing: str
    because: str


class FileFit(Contract):
    """What was decided for one agent."""

    agent: str
    # The real path of its settings file, and every entry there that a fit wrote.
    path: str
    entries: tuple[SettingsEntry, ...]
    # The real paths of the skills that were used or called.
    kept: tuple[str, ...]
    choices: tuple[Choice, ...]


class FitRecord(Contract):
    format_version: Literal[1] = 1
    id: str
    made: str
    profile: str | None
    budget: int | None
    agents: tuple[FileFit, ...]


def save(workbench: Workbench, agents: Sequence[FileFit], profile: str | None, budget: int | None) -> FitRecord:
    """It counts only while its backup says that it is applied, so no crash or rollback can leave it wrong."""
    made = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")
    record = FitRecord(id=f"f-{os.urandom(5).hex()}", made=made, profile=profile, budget=budget, agents=tuple(agents))
    store(workbench.path / FITS / f"{record.id}.json", record)
    return record


def in_force(workbench: Workbench) -> dict[str, FileFit]:
    """Return the last applied fit of each settings file, by its real path."""
    records = [read_stored(path, FitRecord) for path in (workbench.path / FITS).glob("f-*.json")]
    found: dict[str, FileFit] = {}
    for record in sorted(records, key=lambda record: record.made):
        if (backup := latest_backup(workbench.path, COMMAND, record.id)) and backup.record.status == "applied":
            found |= {fit.path: fit for fit in record.agents}
    return found
