"""The machine that an agent's description is resolved against, and the agent's settings files there."""

import json
import os
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.providers.description import Agent
from skillfolio.secrets.redaction import redact
from skillfolio.skill.files import read_text_file
from skillfolio.text.decoding import decode

# One that is never closed matches too, or each quote in it would start a search of its own.
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")


def parse_json(text: str) -> Any:
    """JSON as people write settings: with comments and trailing commas."""
    text = _COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    return json.loads(_TRAILING_COMMA.sub(lambda match: match[1] or "", text).strip(" \t") or "{}")


def dig(value: Any, *keys: str) -> Any:
    """What lies under these keys; None if anything on the way is not a table."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def strings(value: Any) -> list[str]:
    """A string, or the strings of a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]


class ConfigFiles:
    """Reads each file once, and keeps the problems that it met."""

    def __init__(self, planned: Mapping[Path, dict[str, Any]] | None = None) -> None:
        """`planned` tables stand in for the files at their paths."""
        self._tables: dict[Path, dict[str, Any]] = dict(planned or {})
        self._problems: dict[Path, Problem] = {}

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(self._problems.values())

    def is_broken(self, path: Path) -> bool:
        return path in self._problems

    def complain(self, path: Path, fault: str) -> None:
        self.report(path, "broken-config", f"{fault} What it sets is unknown until it is mended.")

    def report(self, path: Path, code: str, message: str) -> None:
        self._problems.setdefault(path, Problem(path=to_text(path), code=code, message=redact(message)))

    def require(self, path: Path) -> None:
        """Without this file some skills cannot be found, so a fault in it leaves the inventory incomplete."""
        if problem := self._problems.get(path):
            message = f"{problem.message} Until then, give the roots by path."
            self._problems[path] = (
                problem if problem.blocking else problem.model_copy(update={"blocking": True, "message": message})
            )

    def table(self, path: Path) -> dict[str, Any]:
        """Empty for a file that is missing or broken."""
        if path not in self._tables:
            self._tables[path] = self._read(path)
        return self._tables[path]

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            text = decode(read_text_file(path)).text.rstrip()
            table = tomllib.loads(text) if path.suffix == ".toml" else parse_json(text)
            # JSON can spell half a surrogate pair, which no path or output can hold.
            json.dumps(table, ensure_ascii=False, default=str).encode()
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            self.complain(path, f"It cannot be read: {getattr(error, 'strerror', None) or error}.")
            return {}
        if not isinstance(table, dict):
            self.complain(path, "It does not hold an object.")
            return {}
        return table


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

    def moves(self, agent: Agent) -> bool:
        """Whether a variable puts the agent's own folder in another place than the usual one."""
        return os.path.realpath(self.expand("{config}", agent)) != os.path.realpath(self.expand(agent.config, agent))

    def has(self, template: str) -> bool:
        """Whether the variable that a template begins with, if any, is set."""
        return not template.startswith("$") or self.from_variable(template[1:].partition("/")[0]) is not None

    def as_written(self, path: str, base: Path) -> Path:
        """A path from a settings file."""
        first, _, rest = path.replace("\0", "").partition("/")
        return Path(os.path.normpath(self.home / rest if first == "~" else base / path.replace("\0", "")))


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

    def variable(self, name: str) -> tuple[str, str] | None:
        """Return an environment variable as the agent sees it, and what sets it."""
        if (key := self.agent.variables_key) and (found := self.strongest(f"{key}.{name}")):
            return str(found.value), str(found)
        value = self.machine.environment.get(name)
        return (value, f"the variable {name}") if value else None

    def merged(self, key: str) -> dict[str, Setting]:
        """A table's entries, each from the strongest file that has it."""
        return {
            name: found._replace(value=value) for found in self.every(key, dict) for name, value in found.value.items()
        }

    def united(self, key: str) -> dict[str, Setting]:
        """The strings of a list, from every file."""
        return {name: found for found in self.every(key, list) for name in strings(found.value)}
