"""From what a log calls a skill to the owner's skills. Whatever matches none of them ends here."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.paths import from_text
from skillfolio.providers.usage.reader import Use

_LONGEST_PATH = 4096


class Owned(NamedTuple):
    """A skill whose uses may be counted."""

    id: str
    name: str
    # Every path that leads to its folder.
    folders: tuple[str, ...]
    agents: tuple[str, ...]
    plugin: str = ""
    # Its root, if that was given by path: it may then be the source of a copy that is installed elsewhere.
    given_root: str = ""


def owned_in(manifest: Manifest) -> list[Owned]:
    roots = {root.key: root for root in manifest.scope.roots}
    owned = []
    for skill in manifest.skills:
        homes = [roots[key] for key in skill.roots if key in roots]
        plugin = next((plugin_name(root.label) for root in homes if root.scope == "plugin"), "")
        given = next((root.label for root in homes if root.scope == "path"), "")
        folders = tuple(map(from_text, (skill.path, *skill.locations)))
        owned.append(Owned(skill.id, skill.name, folders, skill.agents, plugin, given))
    return owned


def plugin_name(label: str) -> str:
    return label.partition("@")[0]


class Matcher:
    """For the skills that one agent may have used."""

    def __init__(self, skills: Sequence[Owned], home: Path, *, by_folder: bool) -> None:
        self._home = home
        self._at = {os.path.normpath(folder): skill for skill in skills for folder in skill.folders}
        names: dict[str, list[Owned]] = defaultdict(list)
        folders: dict[str, list[Owned]] = defaultdict(list)
        for skill in skills:
            names[skill.name.casefold()].append(skill)
            for folder in {os.path.basename(folder).casefold() for folder in skill.folders}:
                folders[folder].append(skill)
        self._indexes = (folders, names) if by_folder else (names, folders)

    def skills_of(self, use: Use) -> list[Owned]:
        """More than one where the log cannot tell them apart."""
        folder = self._folder_of(use.path)
        if folder is None:
            return self._named(use.name)
        if skill := self._at.get(str(folder)) or self._at.get(os.path.realpath(folder)):
            return [skill]
        named = self._named(use.name or (folder.name if "skills" in folder.parts else ""))
        # A folder that is gone was moved or upgraded. One that is still there is another skill of that name.
        return [skill for skill in named if skill.given_root or not os.path.exists(folder)]

    def _folder_of(self, file: str) -> PurePath | None:
        # Looking at a network path would open a connection.
        if not 0 < len(file) < _LONGEST_PATH or not file.isprintable() or file.startswith(("//", "\\\\")):
            return None
        path = PurePath(os.path.normpath(self._home / file[2:] if file.startswith("~/") else file))
        if not path.is_absolute():
            return None
        if path.name == "SKILL.md":
            return path.parent
        return next((parent.parent for parent in path.parents if parent.name == "scripts"), None)

    def _named(self, logged: str) -> list[Owned]:
        name = logged.strip().removeprefix("/").casefold()
        plugin, _, bare = name.rpartition(":")
        for index in self._indexes:
            whole, in_plugins = index.get(name, ()), index.get(bare, ()) if plugin else ()
            found = (
                [skill for skill in whole if not skill.plugin]
                or [skill for skill in in_plugins if skill.plugin.casefold() == plugin]
                or [skill for skill in in_plugins if skill.given_root]
            )
            if found:
                return found
        # A plugin's skill also answers to its bare name, where no other has that.
        return next((index[name] for index in self._indexes if name in index), [])
