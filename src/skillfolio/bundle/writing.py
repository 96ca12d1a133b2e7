"""Write the bundle to a folder that is empty or holds an unedited earlier bundle."""

import json
import os
import shlex
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from skillfolio.bundle.contents import contents
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.hashing import digest, sha256
from skillfolio.contracts.paths import to_text
from skillfolio.skill.folders import CLUTTER, is_skill
from skillfolio.skill.names import RESERVED, is_well_formed
from skillfolio.skill.walk import Folder, walk
from skillfolio.text.decoding import decode
from skillfolio.text.display import listed
from skillfolio.workbench.files import TEMPORARY, write_atomically


def one_level_down(folder: Path) -> str:
    return f"Give it a folder of its own: skillfolio bundle {shlex.quote(to_text(folder / 'skillfolio'))}"


def place_for(folder: Path) -> Path:
    """A folder that is only a destination, such as one from `mktemp -d`, gets the skill inside it."""
    inside = folder / "skillfolio"
    is_free = not folder.exists() or (folder.is_dir() and set(folder.iterdir()) <= {inside})
    # Among skills, an agent would not look one level down.
    return inside if is_free and not _is_allowed(folder.name) and not _is_skills_root(folder.parent) else folder


def skill_name(folder: Path) -> str:
    """The folder's own, as the specification demands."""
    if folder.exists() and not folder.is_dir():
        raise SkillfolioError(f"{to_text(folder)} is not a folder.", "Name a new or empty folder.")
    if _is_skills_root(folder):
        cause = f"{to_text(folder)} is a folder for skills, and the bundle would make all of it one skill."
        raise SkillfolioError(cause, one_level_down(folder))
    if not _is_allowed(folder.name):
        raise SkillfolioError(
            f"A skill is named after its folder, and '{to_text(folder.name)}' is no valid name: that takes up to 64 "
            "lower-case letters, digits and single hyphens, without 'claude' or 'anthropic'.",
            one_level_down(folder),
        )
    return folder.name


def _is_skills_root(folder: Path) -> bool:
    """It holds skills, or is an agent's and still empty, as `.claude/skills` or `.config/AGENT/skills` may be."""
    if is_skill(str(folder)):
        return False
    if folder.name == "skills" and any(parent.name.startswith(".") for parent in folder.parents[:2]):
        return True
    return folder.is_dir() and any(is_skill(str(child)) for child in folder.iterdir())


def _is_allowed(name: str) -> bool:
    return is_well_formed(name) and not RESERVED.search(name)


RECEIPT = "assets/bundle.json"


class Bundle(NamedTuple):
    path: str
    name: str
    sha256: str
    files: list[str]
    written: list[str]
    removed: list[str]
    left_alone: list[str]


def write_bundle(folder: Path) -> Bundle:
    """`folder` is a real path. Every refusal comes before the first write."""
    name = skill_name(folder)
    files = contents(name)
    hashes = {path: sha256(text.encode()) for path, text in sorted(files.items())}
    # Last, so that a run which was cut short leaves only files of the old receipt or of this bundle.
    files[RECEIPT] = json.dumps({"files": hashes}, indent=2) + "\n"
    present, earlier = sorted(_entries(folder)), _receipt(folder)
    found = {path: _fingerprint(folder / path) for path in present if path in hashes or path in earlier}
    unedited = {path for path, seen in found.items() if seen and seen in (hashes.get(path), earlier.get(path))}
    others = [path for path in present if path not in unedited and not (earlier and path == RECEIPT)]
    _require_room(folder, others, files, is_bundle=bool(earlier))

    removed = sorted(unedited - files.keys())
    for path in removed:
        (folder / path).unlink()
    written = [path for path, text in files.items() if _put(folder / path, text.encode())]
    return Bundle(to_text(folder), name, digest(hashes), sorted(files), written, removed, [*map(to_text, others)])


def _require_room(folder: Path, others: Collection[str], files: Mapping[str, str], *, is_bundle: bool) -> None:
    if others and not is_bundle:
        raise SkillfolioError(
            f"{to_text(folder)} holds files that are not a bundle's: {listed([*map(to_text, others)])}.",
            "Name a new or empty folder." if "SKILL.md" in others else one_level_down(folder),
        )
    # Folded, since on some systems Skill.md is SKILL.md.
    ours = [Path(path.lower()) for path in files]
    blocking = [
        to_text(other)
        for other in others
        if any(path.is_relative_to(other.lower()) or Path(other.lower()).is_relative_to(path) for path in ours)
    ]
    if blocking:
        raise SkillfolioError(
            f"The bundle in {to_text(folder)} has been edited: {listed(blocking)}. Nothing was written.",
            "Move what you want to keep out of it, delete the rest of those, and run again.",
        )


def _entries(top: Path) -> Iterator[str]:
    """Whatever is not a real folder, less clutter. No link is followed."""
    for folder in walk(Folder(str(top))) if top.is_dir() else ():
        if folder.error:
            raise folder.error
        for name in (child.name for child in folder.children):
            if name in CLUTTER or name.startswith("._") or TEMPORARY.fullmatch(name):
                folder.skip(name)
            elif name not in folder.subfolders:
                yield folder.prefix + name


def _text(path: Path) -> str | None:
    """Other line endings, as git may check a file out with, are no edit."""
    return decode(path.read_bytes()).text if path.is_file() and not path.is_symlink() else None


def _fingerprint(path: Path) -> str | None:
    return None if (text := _text(path)) is None else sha256(text.encode())


def _receipt(folder: Path) -> dict[str, str]:
    """The hashes that an earlier bundle recorded. Its paths only ever select among the files found in the folder."""
    try:
        return dict(json.loads(_text(folder / RECEIPT) or "{}")["files"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}


def _put(path: Path, data: bytes) -> bool:
    changed = not path.is_file() or path.read_bytes() != data
    if changed:
        write_atomically(path, data)
    if data.startswith(b"#!") and not os.access(path, os.X_OK):
        mode = path.stat().st_mode
        path.chmod(mode | (mode & 0o444) >> 2)
    return changed
