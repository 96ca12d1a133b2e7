"""Where records are kept, and reading them all."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from skillfolio.contracts.decisions import StoredRecord
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.skill.folders import entry_among, is_skill
from skillfolio.text.decoding import decode
from skillfolio.workbench.files import read_input
from skillfolio.workbench.settings import Settings, real_path

BROKEN = "broken-decision"

_PROPOSAL = re.compile(r"^[ \t]*proposal:[ \t\"']*(p-[0-9a-f]{10})", re.MULTILINE)


@dataclass
class Records:
    # Oldest first.
    filed: list[StoredRecord] = field(default_factory=list)
    # The same, of the records that answer an alert and no proposal.
    alert_answers: list[StoredRecord] = field(default_factory=list)
    broken: list[Problem] = field(default_factory=list)
    # By the id of a proposal: the broken record that names it.
    held: dict[str, Problem] = field(default_factory=dict)

    def add_broken(self, path: str | Path, line: int | None, fault: str, text: str = "") -> None:
        message = f"{fault}. Mend this decision record, or move it out of the folder."
        self.broken.append(Problem(path=to_text(path), code=BROKEN, message=message, line=line, blocking=True))
        self.held |= dict.fromkeys(_PROPOSAL.findall(text), self.broken[-1])


def decisions_folder(workbench: Path, settings: Settings) -> Path:
    """Where a new record goes."""
    return real_path(settings.decisions_dir or workbench / "decisions")


def kept_from_scans(settings: Settings) -> tuple[str, ...]:
    """The `decisions_dir`, to be excluded, unless a scan finds nothing to read there anyway.

    An exclusion is listed in the manifest once its folder exists, so the first record would cost a new analysis.
    """
    if not settings.decisions_dir:
        return ()
    folder = real_path(settings.decisions_dir)
    try:
        plain_files = all(child.is_file() and not child.is_symlink() for child in folder.iterdir())
    except OSError as error:
        plain_files = isinstance(error, FileNotFoundError)
    in_a_skill = any(is_skill(str(above)) for above in (folder, *folder.parents))
    if plain_files and not in_a_skill and not os.path.islink(settings.decisions_dir):
        return ()
    return (to_text(folder),)


def read_records(workbench: Path, settings: Settings) -> Records:
    """The workbench's own records still count once a `decisions_dir` is set."""
    records = Records()
    folders = dict.fromkeys([decisions_folder(workbench, settings), real_path(workbench / "decisions")])
    by_id: dict[str, StoredRecord] = {}
    for path in dict.fromkeys(path for folder in folders for path in _files(folder, records)):
        _read(path, by_id, records)
    for stored in sorted(by_id.values(), key=lambda filed: filed.record.age):
        (records.alert_answers if stored.record.answers_alert else records.filed).append(stored)
    return records


def _files(folder: Path, records: Records) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        records.add_broken(error.filename, None, f"It cannot be read as a folder of records ({error.strerror})")

    for here, folders, names in os.walk(folder, onerror=unreadable) if os.path.lexists(folder) else ():
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if here != str(folder) and entry_among(names):
            folders.clear()
            continue
        for name in sorted(names):
            stem, suffix = os.path.splitext(name.lower())
            if suffix in {".md", ".markdown"} and stem.partition(".")[0] not in {"", "readme", "skill"}:
                yield Path(here, name)


def _read(path: Path, by_id: dict[str, StoredRecord], records: Records) -> None:
    # An owner with no records is spared the YAML parser.
    from skillfolio.decisions.parsing import Broken, parse_record

    try:
        text = decode(read_input(path, may_be_pipe=False)).text
    except OSError as error:
        return records.add_broken(path, None, f"It cannot be read ({error.strerror})")
    try:
        record, id_line = parse_record(text)
    except Broken as error:
        return records.add_broken(path, error.line, error.fault, text)
    first = by_id.setdefault(record.id, StoredRecord(record, to_text(path)))
    if first.record != record:
        records.add_broken(path, id_line, f"Its id is also that of {first.path}", text)
    return None
