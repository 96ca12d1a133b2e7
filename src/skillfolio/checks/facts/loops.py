"""Whether a loop ends, and how often it can run."""

import re

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.fates import is_exit
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node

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
    clause = next((one for one in loop.children if one.type == "for_in_clause"), loop)
    items = [one for one in clause.children if one.field in {"right", "value"}]
    if script.is_shell and items and not re.search(r"[$*{`]", head_of(loop)):
        return len(items)
    if len(items) == 1 and (listed := script.value(items[0])).kind in {"list", "mapping"} and listed.parts:
        return len(listed.parts)
    counts = _COUNT.findall("\n".join([head_of(loop), *(script.value(one).text for one in items)]))
    return next((number for word in counts if (number := _constant(script, word)) is not None), None)


def size_checks(script: Script, node: Node) -> list[int | None]:
    """The bounds that a count is tested against, in it or on the way to it. None for one that is set at run time."""
    return [bound for way in script.ways_to(node) for bound in _bounds_by_scope(script).get(way.scope, ())]


@fact
def _bounds_by_scope(script: Script) -> dict[Node, set[int | None]]:
    bounds: dict[Node, set[int | None]] = {}
    for branch in (*script.by_kind["if"], *script.by_kind["assert"], *script.by_kind["chain"]):
        test = next(iter([one for one in branch.children if one.field == "condition"] or branch.children), branch).text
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
