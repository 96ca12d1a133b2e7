"""The records that an installer puts in a skill's folder. They are not part of the skill."""

import json
import os
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.inventory import FileRecord, SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.skill.files import package_hash, read_file, read_text_file

FOLDERS = frozenset({".clawhub", ".clawdhub"})
META = "_meta.json"
_LEFT_OUT = frozenset({"metadata.json", "README.md"})

# ClawHub adds this file to every download. Authors use the name too, with other keys.
_IDENTIFYING_KEYS = frozenset({"ownerId", "slug", "publishedAt"})
_REGISTRY_KEYS = _IDENTIFYING_KEYS | {"version", "owner", "displayName", "latest", "history"}


def is_installer_file(path: str) -> bool:
    """Return whether a file or folder is an installer's record."""
    name = os.path.basename(path)
    if name != META:
        return name in FOLDERS
    try:
        meta = json.loads(read_text_file(path))
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(meta, dict) and meta.keys() <= _REGISTRY_KEYS and not _IDENTIFYING_KEYS.isdisjoint(meta)


def is_changed_by_installing(source: SkillRecord) -> bool:
    """Return whether `npx skills` would leave out one of its files or resolve a link, and so miss its own digest."""
    paths = (Path(from_text(source.path), file.path) for file in source.files)
    return any(path.name in _LEFT_OUT or path.name.startswith("_") or path.resolve() != path for path in paths)


def read_installer_files(folder: str) -> tuple[FileRecord, ...]:
    records = []
    for name in sorted([META, *(f"{inner}/origin.json" for inner in FOLDERS)]):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and not os.path.islink(path) and (name != META or is_installer_file(path)):
            with suppress(OSError):
                records.append(read_file(name, path)[0])
    return tuple(records)


def with_installer_files(skill: SkillRecord) -> tuple[FileRecord, ...]:
    return (*skill.files, *skill.installer_files)


def content_of(stored: SkillRecord, skill: SkillRecord) -> tuple[FileRecord, ...]:
    """Return the files of a skill's stored record, less any that are its installer's."""
    names = {file.path for file in skill.installer_files}
    return tuple(file for file in stored.files if file.path not in names)


def has_hash(skill: SkillRecord, stored: str) -> bool:
    """Return whether a stored hash is the skill's. One stored by 0.2.0 covers an installer's files too."""
    return stored == skill.hash or bool(skill.installer_files and stored == package_hash(with_installer_files(skill)))
