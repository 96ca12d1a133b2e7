"""One skill in one of an agent's roots, and whether the agent's search finds it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

from skillfolio.contracts.paths import to_text
from skillfolio.providers.description import NameRule, Search
from skillfolio.providers.disk import Disk, SkillFolder
from skillfolio.providers.roots import SearchRoot, declared_folders, name_of
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import counted

if TYPE_CHECKING:
    from skillfolio.providers.entry_file import EntryFile

_ALIAS = re.compile(r"[^\s/]+")


@cache
def shown(text: str) -> str:
    """On one line and without secrets. Agents share skills, so the same text comes often."""
    return " ".join(redact(text).split())


@dataclass(frozen=True)
class DiscoveredSkill:
    """Its file is read only once something asks for what is in it."""

    skill: SkillFolder
    place: SearchRoot
    naming: NameRule
    disk: Disk

    @cached_property
    def file(self) -> "EntryFile":
        return self.disk.entry(self.skill.entry)

    @cached_property
    def name(self) -> str:
        """What the agent calls it."""
        # A plugin that is itself the skill lies in a folder named for its version.
        is_whole_plugin = self.place.plugin is not None and self.skill.path == self.place.plugin.folder
        declared = "" if self.naming.by_folder and not is_whole_plugin else self.declared_name
        return self._qualified(declared or to_text(self.skill.own_name))

    @cached_property
    def alias(self) -> str:
        """Return a second name, which the list shows beside that of the folder."""
        if not self.naming.by_folder or self.skill.single_file or not _ALIAS.fullmatch(self.declared_name):
            return ""
        return "" if (alias := self._qualified(self.declared_name)) == self.name else alias

    @property
    def declared_name(self) -> str:
        return self.file.fields.get("name", "")

    def _qualified(self, own_name: str) -> str:
        naming, plugin = self.naming, self.place.plugin
        name = shown(own_name).translate(dict.fromkeys(map(ord, naming.replaces), "-"))
        if plugin and naming.plugins == "prefixed":
            prefix = f"{shown(to_text(name_of(plugin, self.disk.files)))}:"
            return prefix + name.removeprefix(prefix)
        return name


class SearchReach:
    def __init__(self, search: Search, place: SearchRoot, disk: Disk) -> None:
        self._search, self._place, self._disk = search, place, disk
        # A plugin's manifest can name folders below its root, and the search starts afresh in each.
        self._starts = declared_folders(place.plugin, disk.files) if place.plugin else []

    def _way_to(self, skill: SkillFolder) -> tuple[str, ...]:
        ways = (skill.path.relative_to(start).parts for start in self._starts if skill.path.is_relative_to(start))
        return min((skill.parts, *ways), key=len)

    def obstacles(self, skill: SkillFolder) -> Iterator[tuple[str, str]]:
        """Why it is not found, and the fix."""
        if skill.single_file:
            return
        search, place, way = self._search, self._place, self._way_to(skill)
        if not way and not search.root_itself and place.scope not in {"plugin", "path"}:
            yield "Its SKILL.md lies in the root itself.", "Move it into a folder of its own."
        if search.depth is not None and len(way) > search.depth and not place.any_depth:
            why = f"It lies deeper than the {counted(search.depth, 'level')} that this agent searches."
            yield why, "Move it up to the root or link to it from there, unless it is a backup."
        hidden = {"skipped": way, "own": way[:-1]}.get(search.dot_folders or "", ())
        if any(name.startswith(".") for name in (way if place.skips_dot_folders else hidden)):
            yield "It lies in a dot folder, which this agent does not search.", "Move it out, or drop the dot."
        if search.ignores and way and re.search(search.ignores, way[-1]):
            yield "Its folder is named like an installer's leftover.", "Delete or rename the folder."
        if skill.through_link and place.scope in search.no_links_in:
            yield "It lies behind a link, which this agent does not follow here.", "Copy the folder instead."
        if not search.linked_entry and os.path.islink(skill.entry):
            yield "Its SKILL.md is a link, which this agent does not see.", "Link the whole folder instead."
        if not search.inside_skills and way and any(path.parent != place.path for path in skill.within):
            yield "It lies inside another skill.", "Move it out."
        if (key := search.nesting_field) and way and not all(self._disk.entry(path).says(key) for path in skill.within):
            yield "It lies inside another skill.", f"Move it out, or set `{key}: true` in the outer one."

    def doubts(self, skill: SkillFolder) -> Iterator[str]:
        search, way = self._search, self._way_to(skill)
        if self._place.unconfirmed:
            yield "Whether this agent still reads its root is unconfirmed."
        if self._place.scope == "path":
            return
        if len(way) > 1 and search.depth is None and not search.any_depth_confirmed:
            yield "Whether this agent searches so deep is unconfirmed."
        if skill.through_link and search.follows_links is None:
            yield "Whether this agent follows the link to it is unconfirmed."
        if search.dot_folders is None and any(name.startswith(".") for name in way):
            yield "Whether this agent searches dot folders is unconfirmed."
