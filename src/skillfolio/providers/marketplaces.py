"""Marketplaces that are local folders. An agent loads their plugins where they lie."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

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
        catalog = next((table for path in _CATALOGS if (table := settings.files.table(folder / path))), {})
        entries = catalog.get("plugins")
        for entry in entries if isinstance(entries, list) else ():
            label, source = f"{dig(entry, 'name')}@{name}", dig(entry, "source")
            if label in wanted and isinstance(source, str):
                path = settings.machine.as_written(source, folder)
                # The catalog is the marketplace's own word, so it may name nothing outside it.
                if _lies_in(path, folder):
                    found[label] = path
    return dict(sorted(found.items()))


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
