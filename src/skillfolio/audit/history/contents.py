"""The content of a file by its record: from the disk while it is still there, or else from the history."""

import os
from contextlib import suppress
from typing import NamedTuple

from skillfolio.contracts.document import Document
from skillfolio.contracts.failures import StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import FileRecord, SkillRecord
from skillfolio.contracts.paths import as_on_disk, from_text
from skillfolio.skill.files import read_file
from skillfolio.workbench.history import Content
from skillfolio.workbench.workbench import Workbench


class Snapshot(NamedTuple):
    """A skill's folder as it is on the disk, which no run may have seen."""

    path: str
    files: tuple[FileRecord, ...]


def location_of(folder: str, name: str) -> str:
    """Return the path of a recorded file. The disk may spell its name in another Unicode form."""
    return as_on_disk(os.path.join(from_text(folder), from_text(name)))


def on_disk(folder: str, file: FileRecord) -> bytes | None:
    """Return a file's bytes if they still have the record's hash."""
    try:
        found, data = read_file(file.path, location_of(folder, file.path))
    except OSError:
        return None
    return data if found.sha256 == file.sha256 else None


def content_of(skill: SkillRecord | Snapshot, file: FileRecord, workbench: Workbench) -> Content | None:
    """Return a file of some version of a skill, or None if it was not kept."""
    if (data := on_disk(skill.path, file)) is not None:
        return Content(data)
    with suppress(StageFailure):
        if content := workbench.history.content(file.sha256):
            return content
    # Every run holds the masked text of each SKILL.md, also one from before the history began.
    if isinstance(skill, SkillRecord) and file.path == skill.entry:
        with suppress(StageFailure):
            data = workbench.store.get(skill.document, Document).text.encode()
            return Content(data, masked=sha256(data) != file.sha256)
    return None


def contents_of(skill: SkillRecord | Snapshot, workbench: Workbench) -> dict[str, Content]:
    """Return the files that are at hand, by name."""
    return {file.path: content for file in skill.files if (content := content_of(skill, file, workbench))}
