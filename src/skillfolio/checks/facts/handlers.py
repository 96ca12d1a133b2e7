"""Where a script meets a failure: `except`, `catch`, `.catch(…)`, and the shell's `||`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.fates import is_exit, is_output, prints_in
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node

_BROAD = re.compile(r"$|.*\b(?:Base)?Exception\b", re.DOTALL)
_NOTHING = frozenset({"pass", "...", ";", "true", ":", "{}"})


class Handler(NamedTuple):
    node: Node
    # The code whose failure it meets.
    guarded: Node
    body: Node
    # The name that it gives the error.
    error: str
    is_broad: bool
    # It does nothing, or only prints, and the script goes on.
    swallows: bool
    # What it prints, raises or exits with.
    messages: list[Node]


@fact
def handlers(script: Script) -> list[Handler]:
    found = [*(_shell(script) if script.is_shell else _clauses(script)), *_promises(script)]
    return sorted(found, key=lambda handler: handler.node.start)


def _clauses(script: Script) -> Iterator[Handler]:
    for node in script.by_kind["handler"]:
        if node.parent and node.parts and (guarded := node.parent.child("body")):
            caught = node.child("value")
            error = caught.text_of("alias") if caught else node.text_of("parameter")
            is_broad = bool(_BROAD.match(caught.text if caught else ""))
            yield _handler(script, node, guarded, node.parts[-1], error, is_broad)


def _promises(script: Script) -> Iterator[Handler]:
    for call in script.calls.values():
        if call.method == "catch" and call.arguments and (body := call.arguments[0].child("body")):
            error = next((name.text for name in call.arguments[0].walk("name") if not body.holds(name)), "")
            yield _handler(script, call.arguments[0], call.node.children[0], body, error, True)


def _shell(script: Script) -> Iterator[Handler]:
    for node in script.by_kind["chain"]:
        guarded, body = node.parts[0], node.parts[-1]
        # Within `$(…)`, what follows `||` is a value to fall back on.
        is_handler = guarded.type != "test_command" and not any(node.around("slot"))
        if is_handler and b"||" in node.source[guarded.end : body.start]:
            yield _handler(script, body, guarded, body, "$", True)
    for node in script.by_kind["if"]:
        if (condition := node.child("condition")) and condition.type == "negated_command":
            yield _handler(script, node, condition, node, "$", True)._replace(swallows=False)


def _handler(script: Script, node: Node, guarded: Node, body: Node, error: str, is_broad: bool) -> Handler:
    statements = body.parts if body.kind == "block" else [body]
    swallows = all(one.text in _NOTHING or _only_prints(script, one) for one in statements)
    speakers = [*prints_in(script, body), *(call for call in script.calls_in(body) if is_exit(call))]
    messages = [call.node for call in speakers if any(any(one.walk("string")) for one in call.arguments)]
    messages += [one for one in body.walk("raise") if any(one.walk("string"))]
    return Handler(node, guarded, body, error, is_broad, swallows, messages)


def _only_prints(script: Script, node: Node) -> bool:
    while node.type in {"expression_statement", "redirected_statement"}:
        node = node.children[0]
    return node.kind == "call" and is_output(script.calls[node])
