"""Add entries to an agent's settings file and remove them, keeping its other keys, comments and order."""

import os
import re
import tomllib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

from pydantic import JsonValue

from skillfolio.contracts.base import Contract
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.fit import commented_json
from skillfolio.providers.config import dig, parse_json
from skillfolio.skill.files import read_text_file

_MARK = "\ufeff"


class SettingsEntry(Contract):
    """A member of the table at `keys`, or, with no name, an item of the list there."""

    keys: tuple[str, ...]
    name: str | None = None
    value: JsonValue
    # The value that it replaces, which comes back when it is removed.
    was: JsonValue = None

    def __hash__(self) -> int:
        return hash((self.keys, self.name, _hashable(self.value)))


def _hashable(value: object) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


@dataclass(frozen=True)
class SettingsFile:
    # As the agent names it, which may be a link.
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "SettingsFile":
        try:
            file = cls(path, read_text_file(path).decode() if os.path.lexists(path) else "")
            if isinstance(file.table, dict):
                return file
            fault = "it holds no object"
        except (OSError, ValueError, RecursionError) as error:
            fault = "it is not UTF-8" if isinstance(error, UnicodeError) else getattr(error, "strerror", None) or error
        raise SkillfolioError(f"{to_text(path)} cannot be read: {fault}.", "Mend it, and run `fit` again.")

    @property
    def _is_toml(self) -> bool:
        return self.path.suffix == ".toml"

    @cached_property
    def table(self) -> dict[str, Any]:
        text = self.text.removeprefix(_MARK).strip()
        table: dict[str, Any] = tomllib.loads(text) if self._is_toml else parse_json(text)
        return table

    def among(self, entries: Iterable[SettingsEntry]) -> list[SettingsEntry]:
        """Return those of the entries that the file holds."""

        @cache
        def items_at(keys: tuple[str, ...]) -> set[Hashable]:
            holder = dig(self.table, *keys)
            return set(map(_hashable, holder)) if isinstance(holder, list) else set()

        def holds(entry: SettingsEntry) -> bool:
            if entry.name is None:
                return _hashable(entry.value) in items_at(entry.keys)
            return bool(dig(self.table, *entry.keys, entry.name) == entry.value)

        return list(filter(holds, entries))

    def edited(self, remove: Iterable[SettingsEntry] = (), add: Iterable[SettingsEntry] = ()) -> "SettingsFile":
        remove, add = list(remove), list(add)
        if not (remove or add):
            return self
        text = self.text.removeprefix(_MARK)
        has_crlf = "\r\n" in text and not re.search(r"(?<!\r)\n", text)
        try:
            text = (_edit_toml if self._is_toml else _edit_json)(
                text.replace("\r\n", "\n") if has_crlf else text, remove, add
            )
            file = replace(
                self, text=_MARK * self.text.startswith(_MARK) + (text.replace("\n", "\r\n") if has_crlf else text)
            )
            if file.among(add) == add and not file.among(remove):
                return file
        except (ValueError, TypeError, AttributeError):
            pass
        key = ".".join([*add, *remove][0].keys)
        raise SkillfolioError(
            f"`{key}` in {to_text(self.path)} is not in a form that can be edited.",
            "Write it as the agent's manual does.",
        )


def _edit_json(text: str, remove: list[SettingsEntry], add: list[SettingsEntry]) -> str:
    document = commented_json.Document(text)
    for entry in remove:
        if entry.name is not None and entry.was is not None:
            document.set(entry.keys, entry.name, entry.was)
        else:
            document.remove(entry.keys, entry.value if entry.name is None else entry.name)
    for entry in add:
        if entry.name is None:
            document.append(entry.keys, entry.value)
        else:
            document.set(entry.keys, entry.name, entry.value)
    return str(document)


def _edit_toml(text: str, remove: list[SettingsEntry], add: list[SettingsEntry]) -> str:
    """Every entry is an item of one array of tables."""
    import tomlkit

    document = tomlkit.parse(text)
    *parents, key = [*remove, *add][0].keys
    holder: Any = document
    for parent in parents:
        holder = holder.setdefault(parent, tomlkit.table(is_super_table=True))
    items = holder.get(key, tomlkit.aot())
    for entry in remove:
        items.remove(entry.value)
    for entry in add:
        item = tomlkit.table() if isinstance(items, tomlkit.items.AoT) else tomlkit.inline_table()
        item.update(cast("dict[str, JsonValue]", entry.value))
        items.append(item)
    if key not in holder:
        holder[key] = items
    return tomlkit.dumps(document)
