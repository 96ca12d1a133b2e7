"""Reasons to refuse a change: edited files, hard links and agents' plugin caches. Every check only reads."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import Failure, RefusedLayout, SkillfolioError, StageFailure
from skillfolio.contracts.paths import to_text
from skillfolio.migration.changes import ABSENT, ChangeSet, ThroughLink, Write, is_real_folder, observe, spell
from skillfolio.migration.writing import Step
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.roots import find_plugins
from skillfolio.text.display import listed
from skillfolio.workbench.files import is_hard_linked

_SWITCHED_OFF = {
    "plugin-table": 'set "{plugin}": false under {key} in {settings}',
    "plugin-entries": 'set enabled = false under [{key}."{plugin}"] in {settings}',
    "plugin-records": "set enabled to false for {plugin} in {file}",
    "plugin-folders": "disable the extension {plugin}, which {agent} records in {file}",
}


class InPluginCache(RefusedLayout):
    """Its `remedy` is the agent's own way to turn the plugin off."""

    def __init__(self, cause: str, remedy: str, plugin: str | None) -> None:
        super().__init__(cause, remedy)
        # Its label. None if no agent lists a plugin at that path.
        self.plugin = plugin


class _Cache(NamedTuple):
    agent: Agent
    folder: Path


class PluginCaches:
    def __init__(self) -> None:
        self._machine = machine = Machine.current()
        # A plugin that lies in a project, or among the owner's own skills, is the owner's to edit.
        self._caches = [
            _Cache(agent, Path(os.path.realpath(folder)))
            for agent in AGENTS.values()
            for rule in agent.plugins
            if rule.layout != "marked" and not rule.path.startswith("{project}")
            for folder in (machine.from_variable(rule.variable), machine.expand(rule.path.partition("/*")[0], agent))
            if folder
        ]

    def refusal(self, path: Path) -> InPluginCache | None:
        """For a real path."""
        cache = next((cache for cache in self._caches if path.is_relative_to(cache.folder)), None)
        # Another profile's or another user's cache is known by its shape.
        if cache is None and ("plugins", "cache") not in pairwise(path.parts):
            return None
        whose = f"the plugin cache of {cache.agent.name}" if cache else "an agent's plugin cache"
        plugins = find_plugins(cache.agent, self._machine, ConfigFiles()) if cache else ()
        label = next((plugin.label for plugin in plugins if path.is_relative_to(os.path.realpath(plugin.folder))), None)
        way_off = self._way_off(cache.agent, label) if cache else "disable it in the agent"
        return InPluginCache(
            f"{to_text(path)} lies in {whose}, where the next update would undo any change.",
            f"Change the plugin at its source, or {way_off}.",
            label,
        )

    def refusal_for_keeper(self, path: Path) -> RefusedLayout | None:
        """For a skill that is to stay, whose plugin must therefore stay enabled."""
        if refusal := self.refusal(path):
            return RefusedLayout(refusal.cause, "Change the plugin at its source, or keep a skill of your own instead.")
        return None

    def _way_off(self, agent: Agent, label: str | None) -> str:
        switch = next((switch for switch in agent.switches if switch.kind in _SWITCHED_OFF), None)
        settings = next((name for name in agent.settings if name.startswith("{config}")), "{config}")
        if not (label and switch):
            return f"disable it in {agent.name}"
        return _SWITCHED_OFF[switch.kind].format(
            agent=agent.name,
            plugin=label.removesuffix(f"@{agent.name}"),
            key=switch.key,
            file=to_text(self._machine.expand(switch.key, agent)),
            settings=to_text(self._machine.expand(settings, agent)),
        )


class HardLinked(RefusedLayout):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{to_text(path)} is a hard link, and replacing it would separate it from the file's other names.",
            "Edit it in place, or replace it with a copy of itself and run again.",
        )


def find_hard_links(change: ChangeSet) -> tuple[tuple[str, ...], ...]:
    """Return all names within the roots of each hard-linked file that a change removes."""
    removed = {_inode(write.location) for write in change.writes if is_hard_linked(write.location)}
    names = defaultdict(set)
    for root in change.root_folders if removed else ():
        for path in (Path(folder, name) for folder, _, files in os.walk(root) for name in files):
            if is_hard_linked(path) and (inode := _inode(path)) in removed:
                names[inode].add(spell(path))
    return tuple(sorted(tuple(sorted(group)) for group in names.values()))


def _inode(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_dev, status.st_ino


class Edited(SkillfolioError):
    """The files are not as the change set has them, so nothing was written."""

    code = Failure.REGRESSION_DETECTED.value
    exit_code = StageFailure.exit_code

    def __init__(self, paths: Iterable[Path], since: str, remedy: str) -> None:
        self.paths = sorted(set(paths))
        names = listed([to_text(path) for path in self.paths])
        super().__init__(f"{names} changed since {since}, so nothing was written.", remedy)


def require_allowed(change: ChangeSet) -> None:
    """Every write stays in a root, out of plugin caches, on this side of every link, and splits no hard link."""
    caches, roots = PluginCaches(), change.root_folders
    writes = {write.location: write for write in change.writes}
    for path, write in writes.items():
        if ".." in path.parts or not any(map(path.is_relative_to, roots)):
            raise RefusedLayout(f"{write.path} lies outside the roots of this change.", "Name its real folder.")
        if refusal := caches.refusal(path):
            raise refusal
        if "special" in {write.before.kind, write.after.kind}:
            cause = f"{write.path} is a pipe, socket or device, which a backup cannot hold."
            raise RefusedLayout(cause, "Stop the program that uses it, delete it, and run again.")
        _require_own_folder(write, writes)
        if write.before.kind == write.after.kind == "file" and is_hard_linked(path):
            raise HardLinked(path)


def _require_own_folder(write: Write, writes: dict[Path, Write]) -> None:
    parent = write.location.parent
    if parent in writes:
        fits = write.after == ABSENT or writes[parent].after.kind == "folder"
    else:
        fits = os.path.realpath(parent) == str(parent)
    if not fits:
        raise ThroughLink(write.location)
    if parent not in writes and parent.is_dir() and not os.access(parent, os.W_OK | os.X_OK):
        raise StageFailure(Failure.PERMISSION_BLOCKED, f"{to_text(parent)} is read-only, so nothing was written.")


def changed_since_planned(change: ChangeSet) -> list[Path]:
    return [
        *(write.location for write in change.writes if observe(write.location) != write.before),
        *changed_sources(change),
        *_in_the_way(change),
        *_folders_lacking(change),
    ]


def changed_sources(change: ChangeSet) -> list[Path]:
    return [source.location for source in change.sources if observe(source.location) != source.state]


def edited_since_applied(change: ChangeSet) -> list[Path]:
    """What a rollback would overwrite. A path that is already back as it was is no obstacle."""
    steps = (Step(write.location, write.after, write.before) for write in change.writes)
    edited = (step.path for step in steps if not step.explains(observe(step.path)))
    return [*edited, *_in_the_way(change), *_folders_lacking(change).difference(tidied_away(change))]


def tidied_away(change: ChangeSet) -> list[Path]:
    """Folders of a root that held listed paths and are gone, as one that a change emptied may be. Parents first."""
    roots, gone = change.root_folders, set()
    for folder in _folders_lacking(change):
        missing = list(takewhile(lambda path: not os.path.lexists(path), (folder, *folder.parents)))
        if missing and is_real_folder(missing[-1].parent) and any(map(missing[-1].is_relative_to, roots)):
            gone.update(missing)
    return sorted(gone)


def _in_the_way(change: ChangeSet) -> Iterator[Path]:
    """Whatever is unlisted in a folder that comes or goes."""
    paths = {write.location for write in change.writes}
    for write in change.writes:
        if write.before.kind != write.after.kind and is_real_folder(write.location):
            yield from (child for child in write.location.iterdir() if child not in paths)


def _folders_lacking(change: ChangeSet) -> set[Path]:
    """Each unlisted folder that is needed, and is gone or no longer a folder."""
    paths = {write.location for write in change.writes}
    return {parent for parent in {path.parent for path in paths} - paths if not is_real_folder(parent)}
