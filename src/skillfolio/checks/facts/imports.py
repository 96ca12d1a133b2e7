"""What an import statement, or a call of `require`, brings in."""

from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.syntax import Node


class Import(NamedTuple):
    module: str
    # The dotted name behind each name that it binds.
    names: dict[str, str]
    node: Node


def python_imports(node: Node) -> Iterator[Import]:
    module = node.text_of("module_name")
    named = [(one.text_of("alias"), one.text_of("name") or one.text) for one in node.children if one.field == "name"]
    if module:
        yield Import(module, {alias or name: f"{module}.{name}" for alias, name in named}, node)
    else:
        yield from (Import(name, {alias: name} if alias else {}, node) for alias, name in named)


def javascript_imports(node: Node) -> Iterator[Import]:
    source = node.child("source") or next(node.walk("string"), None)
    if source is None or not source.literal:
        return
    module, holder = source.literal.removeprefix("node:"), node.outer.parent
    target = node if node.kind != "call" else holder.child("name") if holder and holder.kind == "assign" else None
    names = {}
    for name in target.walk("name") if target else ():
        if name.parent and name.parent.type in {"import_specifier", "object_pattern", "pair_pattern"}:
            names[name.text] = f"{module}.{name.parent.text_of('name', 'key') or name.text}"
        else:
            names[name.text] = module
    yield Import(module, names, node)
