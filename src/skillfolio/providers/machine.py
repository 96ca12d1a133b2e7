"""The home folder, working directory and environment against which a description is resolved."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillfolio.providers.description import Agent

# Stands in for `/` before the administrator's folders, which HOME does not move.
SYSTEM_ROOT = "SKILLFOLIO_SYSTEM_ROOT"

_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}


@dataclass(frozen=True)
class Machine:
    home: Path
    cwd: Path
    environment: Mapping[str, str]

    @classmethod
    def current(cls) -> "Machine":
        return cls(Path.home(), Path.cwd(), os.environ)

    @cached_property
    def project_folders(self) -> tuple[Path, ...]:
        """From the working directory up to its repository's top; outside a repository, only itself."""
        chain = (self.cwd, *self.cwd.parents)
        top = next((at for at, folder in enumerate(chain) if os.path.lexists(folder / ".git")), 0)
        return chain[: top + 1]

    def from_variable(self, name: str) -> Path | None:
        value = self.environment.get(name, "").strip()
        return self.cwd / os.path.expanduser(value) if value else None

    def listed_in(self, name: str) -> list[Path]:
        values = map(str.strip, re.split(f"[,{os.pathsep}]", self.environment.get(name, "")))
        return [self.cwd / os.path.expanduser(value) for value in values if value]

    def expand(self, template: str, agent: Agent) -> Path:
        anchor, _, rest = template.partition("/")
        match anchor:
            case "{home}":
                return (self.from_variable(agent.home_variable) or self.home) / rest
            case "{config}":
                return (self.from_variable(agent.config_variable) or self.expand(agent.config, agent)) / rest
            case "{project}":
                return self.project_folders[-1] / rest
            case "{managed}":
                return self.expand(f"{_MANAGED.get(sys.platform, '/etc/claude-code')}/{rest}", agent)
            case "{xdg}":
                return (self.from_variable("XDG_CONFIG_HOME") or self.home / ".config") / rest
        if anchor.startswith("$"):
            return (self.from_variable(anchor[1:]) or self.cwd) / rest
        if (path := Path(template)).is_absolute() and (system := self.from_variable(SYSTEM_ROOT)):
            return system.joinpath(*path.parts[1:])
        return self.cwd / template

    def has(self, template: str) -> bool:
        """Whether the variable that a template begins with, if any, is set."""
        return not template.startswith("$") or self.from_variable(template[1:].partition("/")[0]) is not None

    def as_written(self, path: str, base: Path) -> Path:
        """A path from a settings file."""
        first, _, rest = path.replace("\0", "").partition("/")
        return Path(os.path.normpath(self.home / rest if first == "~" else base / path.replace("\0", "")))
