"""The skills that an agent loads beside a given one, by what it sees of each when it chooses."""

import os
import tempfile
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillfolio.checks.facts.header import is_manual
from skillfolio.contracts.paths import is_within
from skillfolio.secrets.redaction import redact
from skillfolio.skill.folders import CLUTTER, ENTRY, entry_among
from skillfolio.skill.model import Skill
from skillfolio.skill.walk import Folder, walk
from skillfolio.text.display import without_home

# Agents that search below their skills folder find skills this far down.
_CATEGORY_LEVELS = 2
# No agent shows more of a description.
_LONGEST = 2000
# A folder with more than ten subfolders for each skill is a place where a skill happens to lie.
_FOLDERS_A_SKILL = 10
_SHOWN = ("name", "description", "when_to_use", "disable-model-invocation")


class Listed(NamedTuple):
    folder: str
    name: str
    # Empty where only the user can call the skill. Not redacted.
    description: str


def listed_from(skill: Skill) -> Listed:
    # Masked while it has its lines, and before any word is cut out of it.
    name, description, when, switch = (
        " ".join(without_home(redact(value[:_LONGEST])).split()) if value else "" for value in map(skill.value, _SHOWN)
    )
    shown = "" if is_manual(switch) else f"{description} {when}".strip()
    return Listed(skill.folder, name or os.path.basename(skill.folder), shown)


def root_of(folder: str) -> str:
    """A folder named `skills` just above it, categories and all; else its parent."""
    above = parent = os.path.dirname(folder)
    for _ in range(_CATEGORY_LEVELS + 1):
        if os.path.basename(above) == "skills":
            return above
        above = os.path.dirname(above)
    return parent


def members(root: str, known: dict[str, Listed], excluded: Callable[[str], bool]) -> list[Listed]:
    """In order of folder; `known` are not read again. Empty where the folder is plainly no root of skills."""
    places = (os.path.expanduser("~"), tempfile.gettempdir(), os.path.abspath(os.sep))
    if root in map(os.path.realpath, places):
        return []
    is_named = os.path.basename(root) == "skills"
    seen = list(_folders_under(root, _CATEGORY_LEVELS if is_named else 0, known, excluded))
    found = sorted(one for one in seen if one)
    return found if is_named or len(found) * _FOLDERS_A_SKILL >= len(seen) else []


def _folders_under(
    root: str, levels: int, known: dict[str, Listed], excluded: Callable[[str], bool]
) -> Iterator[Listed | None]:
    """Yield None for a folder that is no skill. A link is an alias of a skill here, or leads out of the root."""
    for folder in walk(Folder(root)):
        subfolders, folder.subfolders = folder.subfolders, {}
        for name, path in subfolders.items():
            if name not in CLUTTER and not excluded(path):
                yield (listed := known.get(path) or _read(path, root))
                if not listed and name != "skills" and folder.prefix.count("/") < levels:
                    folder.subfolders[name] = path


def _read(folder: str, root: str) -> Listed | None:
    # Listing each neighbour would cost as much as reading it.
    is_usual = os.path.lexists(f"{folder}{os.sep}{ENTRY}")
    entry = ENTRY if is_usual else entry_among([child.name for child in Folder(folder).children]) or ENTRY
    if os.path.islink(path := f"{folder}{os.sep}{entry}") and not is_within(os.path.realpath(path), root):
        return None
    skill = Skill.of_entry(folder, entry)
    return None if skill.unread else listed_from(skill)
