"""Which of an agent's listed skills can be switched, together or alone, and by which entries in its settings."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from skillfolio.contracts.paths import to_text
from skillfolio.fit.settings_file import SettingsEntry
from skillfolio.providers.config import AgentSettings, Machine, dig
from skillfolio.providers.description import Agent, Switch
from skillfolio.providers.list_entries import Entry, Listing
from skillfolio.providers.roots import Plugin, manifest_of
from skillfolio.providers.skill_state import SkillState
from skillfolio.skill.folders import ENTRY

# By agent: the user's settings files. The last that exists is edited, or else the first is made.
_FILES = {
    "codex": ("config.toml",),
    "claude-code": ("settings.json",),
    "gemini": ("settings.json",),
    "github-copilot": ("settings.json",),
    "opencode": ("opencode.json", "opencode.jsonc"),
    "qwen": ("settings.json",),
}
_PER_SKILL = {"modes", "names", "entries", "permission"}
# What a plugin can hold beside skills and commands, as a file or as a key of its manifest.
_OTHER_FILES = ("hooks", "agents", ".mcp.json", ".lsp.json", "bin", "output-styles", "monitors", "settings.json")
_OTHER_KEYS = {"hooks", "agents", "mcpServers", "lspServers", "outputStyles", "monitors"}


@dataclass
class Switchable:
    """The listed skills that one entry in the settings switches together."""

    # What to write for each listing other than `full`.
    entries: dict[Listing, SettingsEntry]
    members: list[Entry] = field(default_factory=list)

    @property
    def skills(self) -> list[SkillState]:
        return [member.skill for member in self.members if member.skill]

    @property
    def mildest(self) -> Listing:
        """The listing that takes the least from it."""
        return "name-only" if "name-only" in self.entries else "off"

    def size(self, listing: Listing) -> int:
        return sum({"full": member.size, "name-only": member.name_size, "off": 0}[listing] for member in self.members)


def settings_path(agent: Agent, machine: Machine) -> Path | None:
    """Return None for an agent with no known switch for single skills."""
    paths = [machine.expand(f"{{config}}/{name}", agent) for name in _FILES.get(agent.name, ())]
    return next(filter(os.path.lexists, reversed(paths)), paths[0] if paths else None)


class Switchboard:
    def __init__(self, settings: AgentSettings, path: Path) -> None:
        self._settings, self._path = settings, path
        self._switch = next(switch for switch in settings.agent.switches if switch.kind in _PER_SKILL)
        self._keys = tuple(self._switch.key.split("."))
        # By a skill's real path: why it cannot be switched.
        self.fixed: dict[str, str] = {}

    def switchables(self, listed: list[Entry]) -> list[Switchable]:
        found: dict[str, Switchable] = {}
        for member in listed:
            if member.skill:
                entries = self._entries(member.skill)
                if isinstance(entries, str):
                    self.fixed[member.skill.real] = entries
                else:
                    name = entries["off"].model_dump_json()
                    name = name.lower() if self._switch.any_case else name
                    found.setdefault(name, Switchable(entries)).members.append(member)
        return list(found.values())

    def _entries(self, skill: SkillState) -> dict[Listing, SettingsEntry] | str:
        """Return what switches a skill, or why nothing may."""
        keys, plugin, kind = self._keys, skill.place.plugin, self._switch.kind
        if skill.place.scope in {"bundled", "admin"}:
            return "It comes with the agent, or from an administrator."
        if plugin and kind == "modes":
            return self._for_plugin(plugin)
        if not self._names_by_owner.isdisjoint({skill.name, to_text(skill.real)}):
            return f"You set it yourself, under {self._switch.key}."
        if kind == "modes":
            # The last of these keeps `/name` working, which `off` would not.
            modes: dict[Listing, str] = {"name-only": "name-only", "off": "user-invocable-only"}
            return {listing: SettingsEntry(keys=keys, name=skill.name, value=mode) for listing, mode in modes.items()}
        if kind == "entries":
            # A plugin's path changes with its version, and a name may be shared by copies.
            selector = {"name": skill.name} if plugin else {"path": to_text(skill.path / ENTRY)}
            return {"off": SettingsEntry(keys=keys, value={**selector, "enabled": False})}
        if kind == "names":
            return {"off": SettingsEntry(keys=keys, value=skill.name)}
        if {"*", "?"} & {*skill.name}:
            return "Its name would be read as a pattern."
        return {"off": SettingsEntry(keys=keys, name=skill.name, value="deny")}

    def _for_plugin(self, plugin: Plugin) -> dict[Listing, SettingsEntry] | str:
        switch = next(switch for switch in self._settings.agent.switches if switch.kind == "plugin-table")
        has_more = any(os.path.lexists(plugin.folder / name) for name in _OTHER_FILES)
        if has_more or _OTHER_KEYS & manifest_of(plugin, self._settings.files).keys():
            return f"Only the whole plugin {to_text(plugin.label)} can be switched off, and it holds more than skills."
        found = self._settings.merged(switch.key).get(plugin.label)
        if found and found.file.path != self._path:
            return f"Its plugin is switched on by {found}."
        return {"off": SettingsEntry(keys=(switch.key,), name=plugin.label, value=False, was=found and found.value)}

    @cached_property
    def _names_by_owner(self) -> set[str]:
        """The names and real folders that the owner's own entries are about."""
        return set(_named_by(self._switch, self._settings))


def _named_by(switch: Switch, settings: AgentSettings) -> Iterator[str]:
    for found in settings.every(switch.key):
        if isinstance(found.value, dict):
            yield from found.value
        for entry in found.value if switch.kind == "entries" and isinstance(found.value, list) else ():
            if isinstance(path := dig(entry, "path"), str):
                yield to_text(os.path.realpath(settings.machine.as_written(path, found.file.path.parent).parent))
            yield str(dig(entry, "name"))
