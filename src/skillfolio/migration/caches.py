"""The folders in which agents keep installed plugins. An agent replaces them at will, so nothing is written there."""

import os
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.paths import to_text
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.description import Agent
from skillfolio.providers.machine import Machine
from skillfolio.providers.plugins import find_plugins

_SWITCHED_OFF = {
    "plugin-table": 'set "{plugin}": false under {key} in {settings}',
    "plugin-entries": 'set enabled = false under [{key}."{plugin}"] in {settings}',
    "plugin-records": "set enabled to false for {plugin} in {file}",
    "plugin-folders": "disable the extension {plugin}, which {agent} records in {file}",
}


class InPluginCache(RefusedLayout):
    """Its `remedy` is the agent's own way to turn the plugin off."""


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
        way_off = self._way_off(cache.agent, path) if cache else "disable it in the agent"
        return InPluginCache(
            f"{to_text(path)} lies in {whose}, where the next update would undo any change.",
            f"Change the plugin at its source, or {way_off}.",
        )

    def _way_off(self, agent: Agent, path: Path) -> str:
        plugins = find_plugins(agent, self._machine, ConfigFiles())
        label = next((one.label for one in plugins if path.is_relative_to(os.path.realpath(one.folder))), None)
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
