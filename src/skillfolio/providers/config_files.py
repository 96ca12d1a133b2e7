"""Reading other programs' JSON and TOML. A broken file is a named problem, and the rest goes on."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from skillfolio.contracts.decoding import decode
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.files import read_text_file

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

    def __init__(self) -> None:
        self._tables: dict[Path, dict[str, Any]] = {}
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
