"""Installed plugins, and which cached version of each is live."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skillfolio.providers.config_files import ConfigFiles, dig, strings
from skillfolio.providers.description import Agent, PluginRule
from skillfolio.providers.machine import Machine
from skillfolio.skill.folders import is_skill

_MANIFESTS = (
    *(f".{maker}-plugin/plugin.json" for maker in ("claude", "codex", "cursor", "kimi")),
    *("plugin.json", "gemini-extension.json", "qwen-extension.json"),
)


class Plugin(NamedTuple):
    # `name@marketplace`, without a version.
    label: str
    folder: Path
    # Where it is installed. Two profiles or two projects can each have a plugin of one name.
    store: str
    live: bool = True


def _path_of(rule: PluginRule, agent: Agent, machine: Machine) -> Path:
    return machine.from_variable(rule.variable) or machine.expand(rule.path.partition("/*")[0], agent)


def _store(folder: Path, project: str | Path | None = None) -> str:
    return os.path.realpath(folder) + (f" for {os.path.realpath(project)}" if project else "")


def stores_of(agent: Agent, machine: Machine) -> set[str]:
    """Every store that `find_plugins` looks in from here, whether or not it holds a plugin."""
    projects = (None, machine.cwd, *machine.cwd.parents)
    return {_store(_path_of(rule, agent, machine), project) for rule in agent.plugins for project in projects}


def find_plugins(agent: Agent, machine: Machine, files: ConfigFiles) -> Iterator[Plugin]:
    for rule in agent.plugins:
        path = _path_of(rule, agent, machine)
        match rule.layout:
            case "installed":
                yield from _installed(path, machine, files)
            case "versioned":
                yield from _versioned(path)
            case "folders":
                yield from _folders(path, rule, agent)
            case "marked":
                marked = (folder for folder in _subfolders(path, "*") if os.path.isfile(folder / _MANIFESTS[0]))
                yield from (Plugin(f"{folder.name}@skills-dir", folder, _store(path)) for folder in marked)


def manifest_of(plugin: Plugin, files: ConfigFiles) -> dict[str, object]:
    return next((table for name in _MANIFESTS if (table := files.table(plugin.folder / name))), {})


def name_of(plugin: Plugin, files: ConfigFiles) -> str:
    return next(iter(strings(manifest_of(plugin, files).get("name"))), plugin.label.partition("@")[0])


def declared_folders(plugin: Plugin, files: ConfigFiles) -> list[Path]:
    """Where the search for its skills starts."""
    paths = ["skills", *strings(manifest_of(plugin, files).get("skills"))]
    return [Path(os.path.normpath(plugin.folder / path)) for path in paths]


def skill_folders(plugin: Plugin, files: ConfigFiles) -> list[Path]:
    declared = declared_folders(plugin, files)
    # The manifest is the plugin's own word, so it may name nothing outside the plugin.
    top = plugin.folder.resolve()
    real = [path.resolve() for path in declared if os.path.isdir(path)]
    inside = dict.fromkeys(path for path in real if path.is_relative_to(top))
    if os.path.isdir(declared[0]) and real[0] not in inside:
        # Read from the top, its `skills` is a link out like any other: reported, and not followed.
        return [plugin.folder]
    folders = [plugin.folder / path.relative_to(top) for path in inside if inside.keys().isdisjoint(path.parents)]
    return folders or ([plugin.folder] if is_skill(str(plugin.folder)) else [])


def _subfolders(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder / name for name in glob.glob(pattern, root_dir=folder) if os.path.isdir(folder / name))


def _installed(folder: Path, machine: Machine, files: ConfigFiles) -> Iterator[Plugin]:
    path = folder / "installed_plugins.json"
    installed = files.table(path).get("plugins", {})
    if not isinstance(installed, dict):
        files.complain(path, "Its `plugins` is not an object.")
    if files.is_broken(path):
        files.require(path)
        return
    in_use = set()
    for label, records in sorted(installed.items()):
        applying = []
        for record in records if isinstance(records, list) else [records]:
            if not isinstance(install_path := dig(record, "installPath"), str) or "\0" in install_path:
                files.complain(path, f"The record of {label} has no installPath.")
                files.require(path)
                continue
            in_use.add(os.path.realpath(folder / install_path))
            project = "".join(strings(dig(record, "projectPath"))).replace("\0", "")
            if not project or machine.cwd.is_relative_to(os.path.realpath(project)):
                applying.append((project, folder / install_path))
        if applying:
            project, live = max(applying)
            yield Plugin(label, live, _store(folder, project))
    for version in _subfolders(folder / "cache", "*/*/*"):
        if os.path.realpath(version) not in in_use:
            yield Plugin(f"{version.parent.name}@{version.parent.parent.name}", version, _store(folder), live=False)


def _version_order(version: Path) -> tuple[object, ...]:
    release, _, prerelease = version.name.partition("+")[0].partition("-")
    numbers = tuple(map(int, release.split("."))) if re.fullmatch(r"[0-9]+(\.[0-9]+)*", release) else ()
    return version.name == "local", numbers, not prerelease, version.name


def _versioned(cache: Path) -> Iterator[Plugin]:
    for plugin in _subfolders(cache, "*/*"):
        versions = sorted(_subfolders(plugin, "*"), key=_version_order)
        label = f"{plugin.name}@{plugin.parent.name}"
        yield from (Plugin(label, path, _store(cache), path == versions[-1]) for path in versions)


def _folders(base: Path, rule: PluginRule, agent: Agent) -> Iterator[Plugin]:
    rest = rule.path.partition("/*")[2]
    for folder in _subfolders(base, f"*{rest}"):
        yield Plugin(f"{folder.name}@{folder.parent.name if rest else agent.name}", folder, _store(base))
