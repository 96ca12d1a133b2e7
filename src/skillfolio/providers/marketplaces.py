"""What marketplaces say of their plugins: where a local one lies, and which skills belong to one."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.paths import is_within
from skillfolio.providers.config import AgentSettings, dig, strings
from skillfolio.providers.description import PluginRule

_CATALOGS = (".claude-plugin/marketplace.json", ".github/plugin/marketplace.json", "marketplace.json")


def local_plugins(
    rule: PluginRule, store: Path, settings: AgentSettings, installed: Collection[str]
) -> dict[str, Path]:
    """Return, by label, the folder of each such plugin that is installed or that the settings name."""
    if not rule.marketplaces:
        return {}
    keys = (switch.key for switch in settings.agent.switches if switch.kind == "plugin-table")
    wanted = {*installed, *(label for key in keys for label in settings.merged(key))}
    found = {}
    for name, folder in dict(_local_marketplaces(rule, store, settings)).items():
        for entry in _entries(folder, settings):
            label, source = f"{dig(entry, 'name')}@{name}", dig(entry, "source")
            if label in wanted and isinstance(source, str):
                path = settings.machine.as_written(source, folder)
                # The catalog is the marketplace's own word, so it may name nothing outside it.
                if _lies_in(path, folder):
                    found[label] = path
    return dict(sorted(found.items()))


class NamedSkills(NamedTuple):
    """The folders of skills that a marketplace's entry names, relative to the plugin."""

    paths: tuple[str, ...] = ()
    # A plugin that is the whole marketplace shares its folder with others, and has only these.
    are_all: bool = False


def named_skills(label: str, rule: PluginRule, store: Path, settings: AgentSettings) -> NamedSkills:
    if not rule.marketplace_copies:
        return NamedSkills()
    plugin, _, name = label.rpartition("@")
    copy = settings.machine.as_written(name, store / rule.marketplace_copies)
    folder = dict(_local_marketplaces(rule, store, settings)).get(name, copy)
    entry = next((entry for entry in _entries(folder, settings) if dig(entry, "name") == plugin), None)
    paths = tuple(path.replace("\0", "") for path in strings(dig(entry, "skills")))
    return NamedSkills(paths, bool(paths) and dig(entry, "source") in (".", "./"))


def _entries(marketplace: Path, settings: AgentSettings) -> list[Any]:
    catalog = next((table for path in _CATALOGS if (table := settings.files.table(marketplace / path))), {})
    return entries if isinstance(entries := catalog.get("plugins"), list) else []


def _local_marketplaces(rule: PluginRule, store: Path, settings: AgentSettings) -> Iterator[tuple[str, Path]]:
    machine = settings.machine
    known = settings.files.table(store / rule.marketplaces_file) if rule.marketplaces_file else {}
    yield from ((name, machine.as_written(path, store)) for name, entry in known.items() for path in _paths(entry))
    for name, found in settings.merged(rule.marketplaces).items():
        for path in (machine.as_written(text, found.file.base) for text in _paths(found.value)):
            # A project's settings come with a download, so they may not widen what is read.
            if not found.file.in_project or _lies_in(path, machine.project_folders[-1]):
                yield name, path


def _paths(entry: object) -> list[str]:
    return strings(dig(entry, "source", "path")) if dig(entry, "source", "source") == "directory" else []


def _lies_in(path: Path, folder: Path) -> bool:
    return is_within(os.path.realpath(path), os.path.realpath(folder))
