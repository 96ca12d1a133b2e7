"""Edit JSON that may have comments, and leave all else as it is written."""

import json
import re
from collections.abc import Sequence

from json5 import model
from json5.dumper import ModelDumper
from json5.loader import ModelLoader, loads
from json5.utils import JSON5DecodeError
from pydantic import JsonValue

Container = model.JSONObject | model.JSONArray


def _node(value: JsonValue) -> model.Value:
    node: model.Value = loads(json.dumps(value, ensure_ascii=False), loader=ModelLoader()).value
    return node


def _text(gap: Sequence[str | model.Comment]) -> str:
    return "".join(part if isinstance(part, str) else part.value for part in gap)


def _label(node: object) -> str | None:
    return node.characters if isinstance(node, model.String) else None


def _starts(container: Container) -> Sequence[model.Node]:
    """Return the first node of each member."""
    nodes: Sequence[object] = container.keys if isinstance(container, model.JSONObject) else container.values
    return [node for node in nodes if isinstance(node, model.Node)]


def _take_end(container: Container) -> str:
    """Remove and return the space and comments before the closing bracket."""
    if last := container.trailing_comma or next(reversed(container.values), None):
        gap, last.wsc_after = last.wsc_after, []
    else:
        gap, container.leading_wsc = container.leading_wsc, []
    return _text(gap)


def _put_end(container: Container, gap: str) -> None:
    if last := container.trailing_comma or next(reversed(container.values), None):
        last.wsc_after = [*last.wsc_after, gap]
    else:
        container.leading_wsc = [gap if gap.strip() else ""]


class Document:
    def __init__(self, text: str) -> None:
        try:
            self._root = loads(text if text.strip() else "{}\n", loader=ModelLoader())
        except JSON5DecodeError as error:
            raise ValueError(str(error)) from None
        self._indent = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
        # For each table that was written to, the place of each name. Holding the table keeps its id its own.
        self._places: dict[int, tuple[model.JSONObject, dict[str | None, int]]] = {}

    def __str__(self) -> str:
        dumper = ModelDumper()
        dumper.dump(self._root)
        dumper.env.outfile.seek(0)
        return str(dumper.env.outfile.read())

    def set(self, keys: Sequence[str], name: str, value: JsonValue) -> None:
        self._set(self._table(keys), name, _node(value), len(keys) + 1)

    def append(self, keys: Sequence[str], value: JsonValue) -> None:
        items = self._child(self._table(keys[:-1]), keys[-1], [], len(keys))
        if not isinstance(items, model.JSONArray):
            raise TypeError(keys[-1])
        self._add(items, None, _node(value), len(keys) + 1)

    def remove(self, keys: Sequence[str], label: JsonValue) -> None:
        """Remove a table's member by its name, or a list's string. The comments around it stay."""
        container = self._child(self._table(keys[:-1]), keys[-1], {}, len(keys))
        if not isinstance(container, Container):
            raise TypeError(keys[-1])
        starts = _starts(container)
        at = [*map(_label, starts)].index(str(label))
        comments = _text([*(container.leading_wsc if at == 0 else ()), *starts[at].wsc_before]).rstrip()
        end = _take_end(container)
        self._places.pop(id(container), None)
        del container.values[at]
        if isinstance(container, model.JSONObject):
            del container.keys[at]
        if at == 0:
            container.leading_wsc = []
        if not container.values:
            container.trailing_comma = None
        if at + 1 < len(starts):
            starts[at + 1].wsc_before.insert(0, comments and f"{comments}\n")
        else:
            end = comments + ("\n" if comments and "\n" not in end else "") + end
        _put_end(container, end)

    def _table(self, keys: Sequence[str]) -> model.JSONObject:
        table = self._root.value
        for depth, key in enumerate(keys, 1):
            child = self._child(table, key, {}, depth)
            # A permission that is one word is short for that word under `*`.
            if (word := _label(child)) is not None:
                self._set(table, key, child := _node({}), depth)
                self.set(keys[:depth], "*", word)
            table = child
        if not isinstance(table, model.JSONObject):
            raise TypeError(keys[-1])
        return table

    def _child(self, table: model.JSONObject, name: str, empty: JsonValue, depth: int) -> model.Value:
        members = {_label(key): value for key, value in table.key_value_pairs}
        if name not in members or isinstance(members[name], model.NullLiteral):
            self._set(table, name, child := _node(empty), depth)
            return child
        return members[name]

    def _set(self, table: model.JSONObject, name: str, value: model.Value, depth: int) -> None:
        if id(table) not in self._places:
            self._places[id(table)] = table, {_label(key): at for at, key in enumerate(table.keys)}
        at = self._places[id(table)][1].setdefault(name, len(table.keys))
        if at == len(table.keys):
            self._add(table, name, value, depth)
        else:
            value.wsc_before, value.wsc_after = table.values[at].wsc_before, table.values[at].wsc_after
            table.values[at] = value

    def _add(self, container: Container, name: str | None, value: model.Value, depth: int) -> None:
        front = f"{_take_end(container).rstrip()}\n{self._indent * depth}"
        value.wsc_before = [front]
        if isinstance(container, model.JSONObject):
            key = model.DoubleQuotedString(str(name), json.dumps(name, ensure_ascii=False))
            key.wsc_before, value.wsc_before = [front], [" "]
            container.keys.append(key)
        container.values.append(value)
        _put_end(container, f"\n{self._indent * (depth - 1)}")
