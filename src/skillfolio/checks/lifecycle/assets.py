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
    pending, limits, size = [""], in_force(), 0
    # Each folder is entered once through a link, so that links can neither loop nor multiply.
    linked: set[str] = set()
    while pending:
        name = pending.pop()
        path = member.folder / name
        if name and os.path.islink(path):
            target = os.path.realpath(path)
            if not any(is_within(target, folder) for folder in allowed):
                assets[name] = Asset(path, unread="it is a link that leads out of the project")
                continue
            if target in linked or is_within(os.path.realpath(path.parent), target):
                continue
            linked.update([target] if os.path.isdir(target) else [])
        try:
            if not path.is_dir():
                assets[name], size = Asset(path), size + size_of(str(path))
            elif name.count("/") >= limits.folder_depth:
                assets[name] = Asset(path, unread=f"it is {past('folder_depth')}")
            else:
                children = (f"{name}/{child}".lstrip("/") for child in sorted(os.listdir(path)))
                pending += [
                    child for child in children if child != ENTRY and not is_installer_file(str(member.folder / child))
                ]
        except OSError as error:
            assets[name] = Asset(path, unread=error.strerror or "it cannot be read")
        if len(assets) > limits.skill_files or size > limits.skill_bytes:
            reason = past("skill_bytes" if size > limits.skill_bytes else "skill_files")
            return {WHOLE: Asset(member.folder, unread=f"it is {reason}")}
    return {name: asset if asset.unread else _hashed(name, asset.path) for name, asset in sorted(assets.items())}


def _hashed(name: str, path: Path) -> Asset:
    try:
        return Asset(path, read_file(name, str(path))[0])
    except OSError as error:
        return Asset(path, unread=error.strerror or "it cannot be read")
