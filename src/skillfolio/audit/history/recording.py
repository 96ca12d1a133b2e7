"""Store the files that a run saw and the versions that it found replaced, and drop what has expired."""

import os
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from skillfolio.audit.history.changes import Changes
from skillfolio.audit.history.contents import on_disk
from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.inventory import FileRecord, Manifest, SkillRecord
from skillfolio.contracts.limits import in_force
from skillfolio.secrets.redaction import redact
from skillfolio.skill.text_file import TextFile
from skillfolio.workbench.history import Content, Version
from skillfolio.workbench.packs import compress
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.pool import in_batches

KEPT_DAYS = 90
MOST_SKILL_BYTES = 20_000_000

# Any other binary file, such as an archive or a key store, could hold a secret that no search finds.
_MEDIA = frozenset([".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".ttf", ".otf", ".woff", ".woff2"])
_BATCH = 400


class _NewFile(NamedTuple):
    folder: str
    record: FileRecord
    # Whether the inventory has already searched it, and found no secret.
    is_clean: bool


def record_history(workbench: Workbench, run: str, address: str, changes: Changes, analysis: Analysis) -> None:
    """Add a run to the history. `address` is that of its manifest."""
    history, stored = workbench.history, workbench.history.file_hashes()
    new: dict[str, _NewFile] = {}
    for skill in changes.manifest.skills:
        source = analysis.sources.get(skill.id)
        for file in _within_limits(skill):
            if file.sha256 not in stored:
                new[file.sha256] = _NewFile(
                    skill.path, file, bool(source and not source.masked) and file.path == skill.entry
                )
    versions = [
        Version(latest.path, change.since, run, change.was)
        for change in changes.skills
        if (latest := change.now or change.was) and (change.is_edit or not (change.was and change.now))
    ]
    moves = {path: now.path for path, now in changes.successors.items() if path != now.path}
    files = (file for batch in in_batches(_compressed, list(new.values()), _BATCH) for file in batch)
    history.add(files, versions, moves)
    history.set_manifests({address} | (history.manifests() & workbench.pointers().manifests))


def _within_limits(skill: SkillRecord) -> Iterator[FileRecord]:
    """Yield SKILL.md, and then the smallest files first."""
    room = MOST_SKILL_BYTES
    for file in sorted(skill.files, key=lambda file: (file.path != skill.entry, file.size)):
        if file.size <= min(room, in_force().file_bytes):
            room -= file.size
            yield file


def _compressed(batch: Sequence[_NewFile]) -> list[tuple[str, Content]]:
    contents = ((file.record.sha256, _storable(file)) for file in batch)
    return [(digest, content._replace(data=compress(content.data))) for digest, content in contents if content]


def _storable(new: _NewFile) -> Content | None:
    if (data := on_disk(new.folder, new.record)) is None:
        return None
    if new.is_clean:
        return Content(data)
    file = TextFile(new.record.path, data)
    if file.is_binary and os.path.splitext(file.name)[1].lower() not in _MEDIA:
        return None
    text = data.decode("ascii", "ignore") if file.is_binary else file.text
    if (masked := redact(text)) == text:
        return Content(data)
    return None if file.is_binary else Content(masked.encode(), masked=True)


def expire_history(workbench: Workbench, address: str, held: Collection[str]) -> None:
    """Drop old versions, except of the skills in the folders `held`, and the files that only they had."""
    history, oldest = workbench.history, f"{datetime.now(UTC) - timedelta(days=KEPT_DAYS):%Y%m%d}"
    if not (expired := {(path, run) for path, run in history.ended_before(oldest) if path not in held}):
        return
    manifests = (workbench.store.get(other, Manifest) for other in {address, *workbench.pointers().manifests})
    records = [skill for manifest in manifests for skill in manifest.skills]
    records += [version.record for version in history.versions() if version.record and version[:2] not in expired]
    history.discard(expired, history.file_hashes() - {file.sha256 for record in records for file in record.files})
