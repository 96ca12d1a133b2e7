"""Where a path that a skill wrote leads. Case is compared exactly, whatever the disk does."""

import os
import posixpath
import unicodedata
from typing import NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.skill.folders import is_skill
from skillfolio.skill.model import Skill

# Where the specification has a skill keep its files.
BUNDLED_FOLDERS = ("scripts", "references", "assets")


class Target(NamedTuple):
    # By its posix path from the skill's folder; it starts with `..` or `/` where it is outside.
    path: str
    exists: bool
    # The path as the disk spells it, where that differs in case alone. `exists` is then false.
    actual: str | None = None
    outside: bool = False
    # The absolute folder of the skill that it lands in, if that is another.
    other_skill: str | None = None


@fact
def own_paths(skill: Skill) -> frozenset[str]:
    """Files, and the folders that hold them."""
    paths = {"."}
    for name in skill.paths:
        path = unicodedata.normalize("NFC", name)
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return frozenset(paths)


def resolve(skill: Skill, written: str, base: str = "") -> Target:
    """`base` is the folder within the skill that `written` is relative to."""
    path = posixpath.normpath(posixpath.join(base, written))
    if path in own_paths(skill):
        return Target(path, True)
    if path.startswith("/"):
        # What an absolute path holds depends on the machine, so it is not looked at.
        return Target(path, False, outside=True)
    own = f"../{skill.folder_name}/"
    if f"{path}/".startswith(own):
        return resolve(skill, path[len(own) :] or ".")
    outside = path.partition("/")[0] == ".."
    spelled = _as_on_disk(skill.folder, path)
    if spelled is None:
        # What lies behind a link that was checked out as text is unknown, and that link has its own finding.
        return Target(path, any(path.startswith(f"{name}/") for name in skill.checkout_faults), outside=outside)
    other = _holder(skill.folder, spelled)
    return Target(path, spelled == path, None if spelled == path else spelled, outside, other)


def _as_on_disk(folder: str, path: str) -> str | None:
    parts = []
    for part in path.split("/"):
        if (name := part if part == ".." else _child(folder, part)) is None:
            return None
        folder = os.path.join(folder, name)
        parts.append(unicodedata.normalize("NFC", name))
    return "/".join(parts) if os.path.exists(folder) else None


def _child(folder: str, name: str) -> str | None:
    # Where another case is not found, the disk tells cases apart, and a large folder need not be listed.
    if os.path.lexists(os.path.join(folder, name)) and not os.path.lexists(os.path.join(folder, name.swapcase())):
        return name
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return None
    if name in names:
        return name
    lowered = name.lower()
    return min((one for one in names if unicodedata.normalize("NFC", one).lower() == lowered), default=None)


def _holder(folder: str, path: str) -> str | None:
    while path and posixpath.basename(path) != "..":
        if is_skill(candidate := os.path.normpath(os.path.join(folder, path))):
            return None if candidate == folder else candidate
        path = posixpath.dirname(path)
    return None
