"""An agent's own settings, over all of its files."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.providers.config_files import ConfigFiles, dig, strings
from skillfolio.providers.description import Agent
from skillfolio.providers.machine import Machine

_KINDS = {list: "a list", dict: "a table", bool: "true or false"}


class SettingsFile(NamedTuple):
    path: Path
    in_project: bool
    # Where a relative path in it starts.
    base: Path


class Setting(NamedTuple):
    key: str
    value: Any
    file: SettingsFile

    def __str__(self) -> str:
        return f"{self.key} in {to_text(self.file.path)}"


class AgentSettings:
    def __init__(self, agent: Agent, machine: Machine, files: ConfigFiles) -> None:
        self.agent, self.machine, self.files = agent, machine, files

    @cached_property
    def _sources(self) -> list[SettingsFile]:
        machine, sources = self.machine, dict[Path, SettingsFile]()
        for template in filter(machine.has, self.agent.settings):
            if template.startswith(("{", "$")):
                path = machine.expand(template, self.agent)
                sources[path] = SettingsFile(path, False, machine.cwd)
                continue
            for folder in (machine.project_folders[-1], machine.cwd):
                sources.setdefault(folder / template, SettingsFile(folder / template, True, folder))
        return list(sources.values())

    def every(self, key: str, kind: type = object) -> Iterator[Setting]:
        """From each file that sets it, weakest first. A value of another kind is a problem."""
        for source in self._sources:
            value = dig(self.files.table(source.path), *key.split("."))
            if value is None:
                continue
            if isinstance(value, kind):
                yield Setting(key, value, source)
            else:
                self.files.complain(source.path, f"Its `{key}` is not {_KINDS[kind]}.")

    def strongest(self, key: str, kind: type = object) -> Setting | None:
        return next(reversed(list(self.every(key, kind))), None)

    def merged(self, key: str) -> dict[str, Setting]:
        """A table's entries, each from the strongest file that has it."""
        return {
            name: found._replace(value=value) for found in self.every(key, dict) for name, value in found.value.items()
        }

    def united(self, key: str) -> dict[str, Setting]:
        """The strings of a list, from every file."""
        return {name: found for found in self.every(key, list) for name in strings(found.value)}
