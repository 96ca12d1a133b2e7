"""The fixed text in a script, and the names that it is given."""

import re
from collections import defaultdict
from typing import NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node

_FROM_ENVIRONMENT = re.compile(r"os\.(?:environ\.get|getenv)|.*\.(?:add_argument|option|Option)")


class Assigned(NamedTuple):
    name: str
    value: str
    node: Node


@fact
def assigned(script: Script) -> list[Assigned]:
    """To a variable, a keyword argument or a key; also through `Path(…)` or as an item of a list."""
    found = []
    for node in (*script.by_kind["assign"], *script.by_kind["pair"]):
        target, value = node.child("left", "name", "key", "property"), node.child("right", "value")
        if target is None or value is None:
            continue
        if value.kind == "call" and script.calls[value].method == "Path":
            value = next(iter(script.calls[value].arguments), value)
        items = value.parts if value.kind == "list" else [value.inner]
        found += [Assigned(target.content[-100:], text, item) for item in items if (text := item.literal)]
    return sorted(found, key=lambda one: one.node.start)


@fact
def _by_line(script: Script) -> dict[int, list[Node]]:
    found = defaultdict(list)
    for node in script.strings:
        found[node.line].append(node)
    return found


def strings_on(script: Script, line: int) -> list[Node]:
    """Those that start and end there. Longer ones are pages and messages, not values."""
    return [node for node in _by_line(script).get(line, []) if "\n" not in node.text]


def is_in_a_record(node: Node) -> bool:
    """A list of mappings is data that the script carries, not how it is set up."""
    return any(any(mapping.around("list")) for mapping in node.around("mapping"))


def is_default(script: Script, node: Node) -> bool:
    """Whether the environment or an option can replace it."""
    if script.is_shell:
        return bool(re.search(r"\$\{\w+:?[-=]", node.text)) or any(
            one.type == "expansion" for one in node.around("slot")
        )
    holder = node.parent
    if (
        holder
        and holder.type in {"boolean_operator", "binary_expression"}
        and re.search(r"\|\||\?\?| or ", holder.text)
    ):
        return True
    call = next(node.around("call"), None)
    return call is not None and bool(_FROM_ENVIRONMENT.fullmatch(script.calls[call].name))
