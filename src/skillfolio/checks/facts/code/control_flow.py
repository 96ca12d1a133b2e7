"""Where a script handles a failure, and whether its loops end."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.code.result_usage import is_exit, is_output, prints_in
from skillfolio.checks.facts.code.script import Script
from skillfolio.checks.facts.code.syntax_tree import Node
from skillfolio.checks.rule import fact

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
    swallows = all(statement.text in _NOTHING or _only_prints(script, statement) for statement in statements)
    speakers = [*prints_in(script, body), *(call for call in script.calls_in(body) if is_exit(call))]
    messages = [call.node for call in speakers if any(any(argument.walk("string")) for argument in call.arguments)]
    messages += [node for node in body.walk("raise") if any(node.walk("string"))]
    return Handler(node, guarded, body, error, is_broad, swallows, messages)


def _only_prints(script: Script, node: Node) -> bool:
    while node.type in {"expression_statement", "redirected_statement"}:
        node = node.children[0]
    return node.kind == "call" and is_output(script.calls[node])


_RETRY = re.compile(r"attempt|retr[yi]|tries", re.IGNORECASE)
_LIMIT = re.compile(r"limit|max|cap\b", re.IGNORECASE)
_COUNT = re.compile(r"(?:\[\w*:|slice\(\w+, ?|range\((?:\d+, ?)?|head -n? ?|seq (?:\d+ )?|\.\.|head\(|< ?=? ?)\$?(\w+)")
_COMPARED = re.compile(r"(?:[<>]=?|==|-[gl][te]|-eq) *\"?\$?\{?([\w.]+)")
_MEASURES = re.compile(r"\blen\(|\.length\b|\$\{?#|count|total|size|\b[in]\b|idx|index|sent|done|page", re.IGNORECASE)


def head_of(loop: Node) -> str:
    """Its text without the body."""
    body = loop.child("body", "arguments")
    if body is None:
        return loop.text
    return (loop.source[loop.start : body.start] + loop.source[body.end : loop.end]).decode(errors="replace")


def is_retry(loop: Node) -> bool:
    """Another try at one thing, not a pass over many."""
    body = loop.child("body")
    leaves = body is not None and body.parts and body.parts[-1].type in {"return_statement", "break_statement"}
    return bool(_RETRY.search(head_of(loop)) or leaves or (is_forever(loop) and _RETRY.search(loop.text)))


def is_forever(loop: Node) -> bool:
    condition = loop.child("condition")
    if condition is None or loop.text.startswith("until"):
        return False
    return condition.type == "empty_statement" or condition.inner.text in {"True", "true", "1", ":"}


def can_be_left(script: Script, loop: Node) -> bool:
    if any(node.type != "continue_statement" for node in loop.walk("return", "raise", "jump", "yield")):
        return True
    return any(is_exit(call) or call.name in {"break", "return", "exec"} for call in script.calls_in(loop))


def _constant(script: Script, word: str) -> int | None:
    if word.isdecimal():
        return int(word[:18])
    values = script.bound_at_top(word)
    return values[0].number if len(values) == 1 else None


def most_rounds(script: Script, loop: Node) -> int | None:
    """The bound that its own head sets, where that is a number."""
    clause = next((child for child in loop.children if child.type == "for_in_clause"), loop)
    items = [child for child in clause.children if child.field in {"right", "value"}]
    if script.is_shell and items and not re.search(r"[$*{`]", head_of(loop)):
        return len(items)
    if len(items) == 1 and (listed := script.value(items[0])).kind in {"list", "mapping"} and listed.parts:
        return len(listed.parts)
    counts = _COUNT.findall("\n".join([head_of(loop), *(script.value(node).text for node in items)]))
    return next((number for word in counts if (number := _constant(script, word)) is not None), None)


def size_checks(script: Script, node: Node) -> list[int | None]:
    """The bounds that a count is tested against, in it or on the way to it. None for one that is set at run time."""
    return [bound for way in script.ways_to(node) for bound in _bounds_by_scope(script).get(way.scope, ())]


@fact
def _bounds_by_scope(script: Script) -> dict[Node, set[int | None]]:
    bounds: dict[Node, set[int | None]] = {}
    for branch in (*script.by_kind["if"], *script.by_kind["assert"], *script.by_kind["chain"]):
        test = next(
            iter([child for child in branch.children if child.field == "condition"] or branch.children), branch
        ).text
        compared = None if re.search(r"argv|\$#|status", test) else _COMPARED.search(test)
        if compared and (_MEASURES.search(test) or _LIMIT.search(test)):
            number = _constant(script, compared[1])
            if (number or 0) > 2 or (number is None and _LIMIT.search(test)):
                bounds.setdefault(branch.scope, set()).add(number)
    return bounds


def has_open_limit(script: Script, loop: Node) -> bool:
    """Whether it runs up to a limit whose value the caller chooses."""
    items = loop.child("right", "value")
    return bool(_LIMIT.search(f"{head_of(loop)} {script.value(items).text if items else ''}"))
