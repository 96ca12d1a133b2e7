"""The settings that turn a skill off, or keep it off the list: a reader for each kind of switch."""

import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.providers.config import AgentSettings, Setting, dig, strings
from skillfolio.providers.description import Switch
from skillfolio.providers.discovered_skill import DiscoveredSkill
from skillfolio.providers.roots import IN_SKILLS_FOLDER, Plugin, manifest_of, name_of

Effect = Literal["off", "unlisted", "name-only"]


class SwitchState(NamedTuple):
    effect: Effect
    # The setting and its file.
    by: str


Test = Callable[[DiscoveredSkill], SwitchState | None]

_MODES: dict[str, Effect] = {"off": "off", "user-invocable-only": "unlisted", "name-only": "name-only"}


def _off(by: Setting | str | None) -> SwitchState | None:
    return SwitchState("off", str(by)) if by else None


def _flag(switch: Switch, settings: AgentSettings) -> Test:
    found = settings.strongest(switch.key, bool)
    ruling = (
        SwitchState("off" if switch.kind == "flag" else "unlisted", str(found)) if found and not found.value else None
    )
    return lambda _: ruling


def _off_flag(switch: Switch, settings: AgentSettings) -> Test:
    found = settings.strongest(switch.key, bool)
    return lambda _: _off(found if found and found.value else None)


def _names_flag(switch: Switch, settings: AgentSettings) -> Test:
    """It is on unless the settings turn it off."""
    found = settings.strongest(switch.key, bool)
    ruling = SwitchState("name-only", str(found or f"{switch.key}, which is on by default"))
    return lambda _: None if found and not found.value else ruling


def _variable(switch: Switch, settings: AgentSettings) -> Test:
    is_set = settings.machine.environment.get(switch.key, "").lower() in {"1", "true"}
    return lambda _: _off(f"the variable {switch.key}" if is_set else None)


def _names(switch: Switch, settings: AgentSettings) -> Test:
    fold: Callable[[str], str] = str.lower if switch.any_case else str
    spared = set(map(fold, settings.united(switch.unless) if switch.unless else ()))
    lists = (found for found in settings.every(switch.key, list) if not (switch.user_only and found.file.in_project))
    names = {fold(name): found for found in lists for name in strings(found.value) if fold(name) not in spared}
    return lambda skill: _off(names.get(fold(skill.name))) if names else None


def _levels(switch: Switch, settings: AgentSettings) -> Test:
    levels = settings.united(switch.key)
    return lambda skill: _off(levels.get("extension" if skill.place.plugin else skill.place.scope))


def _modes(switch: Switch, settings: AgentSettings) -> Test:
    rulings = {
        name: SwitchState(effect, str(found))
        for name, found in settings.merged(switch.key).items()
        if (effect := _MODES.get(str(found.value)))
    }
    return lambda skill: None if skill.place.plugin else rulings.get(skill.name)


def _real(path: str, found: Setting, settings: AgentSettings) -> str:
    return os.path.realpath(settings.machine.as_written(path, found.file.path.parent))


def _entries(switch: Switch, settings: AgentSettings) -> Test:
    """Each entry selects by exactly one of path and name, and the last that applies wins."""
    latest: dict[str, dict[str, tuple[int, SwitchState | None]]] = {"path": {}, "name": {}}
    entries = ((found, entry) for found in settings.every(switch.key, list) for entry in found.value)
    for order, (found, entry) in enumerate(entries):
        selectors = [(key, value) for key in latest for value in strings(dig(entry, key))]
        if len(selectors) == 1:
            [(key, value)] = selectors
            target = _real(value, found, settings) if key == "path" else value.strip()
            latest[key][target] = order, _off(found if entry.get("enabled") is False else None)

    def test(skill: DiscoveredSkill) -> SwitchState | None:
        by_path = latest["path"].get(os.path.realpath(skill.skill.entry)) if latest["path"] else None
        by_name = latest["name"].get(skill.name) if latest["name"] else None
        return max(filter(None, (by_path, by_name)), key=lambda entry: entry[0], default=(0, None))[1]

    return test


def _paths(switch: Switch, settings: AgentSettings) -> Test:
    entries = settings.merged(switch.key).items()
    off = {_real(path, found, settings): found for path, found in entries if dig(found.value, "enable") is False}
    return lambda skill: _off(off.get(os.path.realpath(skill.skill.entry))) if off else None


def _permission(switch: Switch, settings: AgentSettings) -> Test:
    """One action for every skill, or an action for each pattern, of which the last that matches wins."""
    rules = [
        (pattern, found if action == "deny" else None)
        for found in settings.every(switch.key)
        for pattern, action in (found.value if isinstance(found.value, dict) else {"*": found.value}).items()
    ]
    return lambda skill: _off(
        next((found for pattern, found in reversed(rules) if fnmatchcase(skill.name, pattern)), None)
    )


def _for_plugins(test: Callable[[Plugin], SwitchState | None]) -> Test:
    return lambda skill: test(skill.place.plugin) if skill.place.plugin else None


def _no_entry(switch: Switch) -> SwitchState:
    return SwitchState("off", f"its plugin having no entry under {switch.key} in the settings")


def _plugin_table(switch: Switch, settings: AgentSettings) -> Test:
    table = settings.merged(switch.key)

    def test(plugin: Plugin) -> SwitchState | None:
        if found := table.get(plugin.label) or table.get(plugin.label.removesuffix("@_direct")):
            return _off(found if found.value is False else None)
        if manifest_of(plugin, settings.files).get("defaultEnabled") is False:
            return _off("defaultEnabled in its plugin's manifest")
        needs_entry = plugin.needs_entry or (switch.needs_entry and not plugin.label.endswith(IN_SKILLS_FOLDER))
        return _no_entry(switch) if needs_entry else None

    return _for_plugins(test)


def _plugin_entries(switch: Switch, settings: AgentSettings) -> Test:
    table = settings.merged(switch.key)

    def test(plugin: Plugin) -> SwitchState | None:
        if found := table.get(plugin.label):
            return _off(found if dig(found.value, "enabled") is False else None)
        return _no_entry(switch)

    return _for_plugins(test)


def _named_skills(switch: Switch, settings: AgentSettings) -> Test:
    def test(skill: DiscoveredSkill) -> SwitchState | None:
        plugin = skill.place.plugin
        if not (plugin and plugin.named_skills.are_all) or skill.skill.single_file:
            return None
        is_named = any(skill.skill.path.is_relative_to(plugin.folder / path) for path in plugin.named_skills.paths)
        return _off(
            None if is_named else f"`{switch.key}` in its plugin's entry in the marketplace, which leaves it out"
        )

    return test


def _records_file(switch: Switch, settings: AgentSettings) -> Path:
    return settings.machine.expand(switch.key, settings.agent)


def _plugin_records(switch: Switch, settings: AgentSettings) -> Test:
    records = settings.files.table(path := _records_file(switch, settings)).get("plugins", [])
    if not isinstance(records, list):
        settings.files.complain(path, "Its `plugins` is not a list.")
        records = []
    off = [dig(record, "id") for record in records if dig(record, "enabled") is False]
    return _for_plugins(lambda plugin: _off(f"enabled in {to_text(path)}" if plugin.folder.name in off else None))


def _plugin_folders(switch: Switch, settings: AgentSettings) -> Test:
    """Each plugin has patterns of working directories. The last that matches wins, and `!` turns it off."""
    table = settings.files.table(path := _records_file(switch, settings))
    here = settings.machine.cwd.as_posix()

    def test(plugin: Plugin) -> SwitchState | None:
        patterns = strings(dig(table, name_of(plugin, settings.files), "overrides"))
        matching = [
            pattern for pattern in patterns if any(fnmatchcase(here + end, pattern.lstrip("!")) for end in ("", "/"))
        ]
        return _off(f"overrides in {to_text(path)}" if matching and matching[-1].startswith("!") else None)

    return _for_plugins(test)


_READERS: dict[str, Callable[[Switch, AgentSettings], Test]] = {
    "flag": _flag,
    "off-flag": _off_flag,
    "list-flag": _flag,
    "names-flag": _names_flag,
    "variable": _variable,
    "names": _names,
    "levels": _levels,
    "modes": _modes,
    "entries": _entries,
    "paths": _paths,
    "permission": _permission,
    "plugin-table": _plugin_table,
    "plugin-skills": _named_skills,
    "plugin-entries": _plugin_entries,
    "plugin-records": _plugin_records,
    "plugin-folders": _plugin_folders,
}


class Switches:
    def __init__(self, settings: AgentSettings) -> None:
        self._tests = [(switch, _READERS[switch.kind](switch, settings)) for switch in settings.agent.switches]

    def rulings(self, skill: DiscoveredSkill) -> dict[Effect, str]:
        """For each effect, the first setting that has it on this skill."""
        found: dict[Effect, str] = {}
        for switch, test in self._tests:
            applies = switch.scope in {None, skill.place.scope} and (
                not switch.owners or skill.place.owner in switch.owners
            )
            if applies and (ruling := test(skill)):
                found.setdefault(*ruling)
        return found
