"""The files beside a SKILL.md. Parity covers clutter too, and leaves out only an installer's records."""

import os
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.lifecycle.project import Member, Project
from skillfolio.contracts.inventory import FileRecord
from skillfolio.contracts.limits import in_force, past
from skillfolio.contracts.paths import is_within
from skillfolio.skill.files import read_file
from skillfolio.skill.folders import ENTRY, size_of
from skillfolio.skill.installer_files import is_installer_file
from skillfolio.skill.walk import Folder, is_folder, walk

WHOLE = ""


class Asset(NamedTuple):
    path: Path
    record: FileRecord | None = None
    # Why there is no record.
    unread: str = ""


def assets_of(member: Member, project: Project) -> dict[str, Asset]:
    """By posix name within the skill. A link is followed only inside the project, its roots and the skill.

    A skill that is past a limit has one asset, named `WHOLE`.
    """
    allowed = [member.real, *map(os.path.realpath, (project.folder, project.canonical, *project.mirrors))]
    assets: dict[str, Asset] = {}
    limits, size = in_force(), 0
    # Each folder is entered once through a link, so that links can neither loop nor multiply.
    linked: set[str] = set()
    for folder in walk(Folder(str(member.folder))):
        folder.subfolders = {}
        if folder.error:
            assets[folder.prefix[:-1]] = Asset(Path(folder.path), unread=folder.error.strerror or "it cannot be read")
        for child in reversed(folder.children):
            name, path = folder.prefix + child.name, Path(child.path)
            if name == ENTRY or is_installer_file(child.path):
                continue
            target = os.path.realpath(path) if child.is_symlink() else None
            if target and not any(is_within(target, place) for place in allowed):
                assets[name] = Asset(path, unread="it is a link that leads out of the project")
            elif target and (target in linked or is_within(os.path.realpath(folder.path), target)):
                continue
            elif not is_folder(child):
                assets[name], size = Asset(path), size + size_of(child.path)
            elif name.count("/") >= limits.folder_depth:
                assets[name] = Asset(path, unread=f"it is {past('folder_depth')}")
            else:
                linked.update([target] if target else [])
                folder.subfolders[child.name] = child.path
        if len(assets) > limits.skill_files or size > limits.skill_bytes:
            reason = past("skill_bytes" if size > limits.skill_bytes else "skill_files")
            return {WHOLE: Asset(member.folder, unread=f"it is {reason}")}
    return {name: asset if asset.unread else _hashed(name, asset.path) for name, asset in sorted(assets.items())}


def _hashed(name: str, path: Path) -> Asset:
    try:
        return Asset(path, read_file(name, str(path))[0])
    except OSError as error:
        return Asset(path, unread=error.strerror or "it cannot be read")
