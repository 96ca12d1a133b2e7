"""The text that an expression can stand for, as far as the source shows it.

The home folder is written `~`. A part that is not known is written `%name%`, so that two uses of one variable, such
as the name of a temporary file, still compare equal.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice, product

from skillfolio.checks.facts.code.script import Call, Script
from skillfolio.checks.facts.code.syntax_tree import Node, word_set
from skillfolio.checks.rule import fact

UNKNOWN = "%%"

_MOST_VALUES = 32
_MOST_DEPTH = 40
_LONGEST = 2000
_HOME = re.compile(
    r"(?:pathlib\.)?Path\.home\(\)|(?:\w+\.|require\(.(?:node:)?os.\)\.)?homedir\(\)"
    r"|(?:os\.|process\.|Deno\.|Bun\.)?(?:environ|env|getenv)(?:\.get)?[.(\[][\"']?(?:HOME|USERPROFILE)\b[^()]*\)?"
)
_PLAIN_EXPANSION = re.compile(r"\$\w+|\$\{\w+(?:\[[@*]\]|:?[-=?].*)?\}")
_JOINS = word_set("join joinpath resolve Path PurePath")
_KEEPS_PATH = word_set("expanduser expandvars abspath realpath normpath normalize absolute str String fspath as_posix")
_KEEPS_ITEMS = word_set("sorted list filter split")
_GLOBS = word_set("glob iglob rglob globSync")
_LISTS_FOLDER = word_set("iterdir listdir scandir walk readdir readdirSync")


def receiver_of(call: Call) -> Node | None:
    callee = call.node.child("function")
    return callee.child("object") if callee else None


def method_of(call: Call) -> str:
    """Return the last name of the callee, as written where it is a member."""
    callee = call.node.child("function")
    return (callee.text_of("attribute", "property") if callee else "") or call.method


def returned_by(function: Node) -> list[Node]:
    body = function.child("body")
    if body and body.kind != "block":
        return [body]
    return [part for node in function.walk("return", "yield", into_functions=False) for part in node.parts]


def variable_key(script: Script, name: Node) -> str:
    """Return the text that stands for a variable whose value is not known."""
    values = [] if script.is_shell else script.values_of(name)
    scope = values[0].scope.start if values and name.kind == "name" else ""
    return f"%{name.text[:100]}{scope}%"


def definitions(script: Script, name: Node) -> list[Node]:
    """Return the expressions whose value a variable or parameter can hold at this place."""
    if script.is_shell and name.text.isdecimal():
        position = int(name.text)
        return [node for call in script.callers(name.scope) for node in call.arguments[position - 1 : position]]
    values = script.values_of(name)
    position = bisect_left(values, name.start, key=lambda value: value.start)
    earlier = range(position - 1, max(position - _MOST_VALUES, 0) - 1, -1)
    first = next((index for index in earlier if _overwrites(values[index], name)), None)
    # A later assignment counts too, in a loop or before a function is called, unless one replaces it on the way.
    values = (
        values[max(position - _MOST_VALUES, 0) : position + _MOST_VALUES]
        if first is None
        else values[first:position][-_MOST_VALUES:]
    )
    if script.is_shell:
        # `for file in a b c` has several values.
        siblings = (node for value in values if value.parent for node in value.parent.children)
        return [node for node in siblings if node.field == "value"] or _read_into(script, name)
    return values or script.passed_as(name) or _passed_to_callback(script, name)


def _overwrites(value: Node, name: Node) -> bool:
    """Return whether an assignment always runs before this use of the name, and replaces the earlier value."""
    binding = value.parent
    if binding is None or value.end > name.start or b"+=" in binding.source[binding.start : value.start]:
        return False
    if binding.kind == "loop":
        return binding.holds(name)
    block = next(binding.around("block", "if", "else_clause", "chain"), None)
    return block is not None and block.holds(name) and block.scope is name.scope


def _read_into(script: Script, name: Node) -> list[Node]:
    """Return the `read` commands that set a shell variable."""
    return [call.node for call in _read_commands(script) if any(node.text == name.text for node in call.arguments)]


@fact
def _read_commands(script: Script) -> list[Call]:
    return [call for call in script.calls.values() if call.name == "read"][:_MOST_VALUES]


def _passed_to_callback(script: Script, name: Node) -> list[Node]:
    """Return what a callback's parameter receives: the items of a list, or the result of the call that takes it."""
    for function in (node for node in name.ancestors() if node.kind == "function"):
        parameters = function.child("parameters", "parameter")
        if parameters and any(node.text == name.text for node in parameters.walk("name")):
            call = script.calls.get(function.parent.parent) if function.parent and function.parent.parent else None
            if call and method_of(call) in {"forEach", "map", "flatMap", "then", "on"}:
                return list(filter(None, [receiver_of(call)]))
            return [call.node] if call else []
    return []


def texts_of(script: Script, node: Node, depth: int = 0) -> list[str]:
    """Return each text that an expression can stand for. There is always at least one."""
    key = (texts_of, node)
    if key not in script.facts:
        # A value that depends on itself is not known.
        script.facts[key] = [UNKNOWN]
        if depth < _MOST_DEPTH:
            texts = dict.fromkeys(text[:_LONGEST] for text in _Evaluator(script, depth + 1).evaluate(node.inner))
            script.facts[key] = list(texts)[:_MOST_VALUES] or [UNKNOWN]
    found: list[str] = script.facts[key]
    return found


def _combine(parts: Iterable[list[str]], separator: str = "") -> list[str]:
    return [separator.join(choice) for choice in islice(product(*parts), _MOST_VALUES)]


class _Evaluator:
    def __init__(self, script: Script, depth: int) -> None:
        self._script, self._depth = script, depth

    def _texts(self, node: Node) -> list[str]:
        return texts_of(self._script, node, self._depth)

    def _any_of(self, nodes: Iterable[Node]) -> list[str]:
        return [text for node in nodes for text in self._texts(node)]

    def evaluate(self, node: Node) -> list[str]:
        if node.kind in {"string", "number"}:
            return self._string(node)
        if node.type in {"concatenation", "concatenated_string"}:
            return _combine(map(self._texts, node.parts))
        if node.kind in {"call", "member", "index"} and node.end - node.start < 100 and _HOME.fullmatch(node.text):
            return ["~"]
        if node.kind in {"name", "member"}:
            return self._variable(node)
        if node.kind == "call":
            call = self._script.calls[node]
            return self._command(call) if self._script.is_shell else self._call(call)
        if node.kind == "slot" and node.type != "command_substitution" and self._script.is_shell:
            return self._expansion(node)
        if node.kind in {"list", "slot"}:
            return self._any_of(node.parts)
        return self._operation(node) if node.kind == "binary" or node.type == "boolean_operator" else []

    def _string(self, node: Node) -> list[str]:
        content = node.content
        if self._script.is_shell and content == "~" and node.type != "word":
            # In quotes it is a file of that name.
            return []
        parts = []
        for slot in (child for child in node.children if child.kind == "slot"):
            before, _, content = content.partition(slot.text.lstrip())
            parts += [[before], self._texts(slot)]
        return _combine([*parts, [content]])

    def _variable(self, name: Node) -> list[str]:
        if name.kind == "member" and name.text_of("attribute") == "name" and (file := name.child("object")):
            return self._texts(file)
        texts, key = self._any_of(definitions(self._script, name)), variable_key(self._script, name)
        if not texts and self._script.is_shell and name.text in {"HOME", "USERPROFILE"}:
            return ["~"]
        # An empty value is usually filled in later, in a way that is not followed.
        return [key if text in {"", UNKNOWN} else text for text in texts] or [key]

    def _expansion(self, node: Node) -> list[str]:
        name = next(node.walk("name"), None)
        if name is None or not _PLAIN_EXPANSION.fullmatch(node.text):
            return []
        return self._any_of([name, *([] if "?" in node.text else node.parts[1:])])

    def _operation(self, node: Node) -> list[str]:
        left, right = node.child("left"), node.child("right")
        if not (left and right):
            return []
        operator = node.source[left.end : right.start].strip()
        if operator in {b"/", b"+"}:
            return _combine([self._texts(left), self._texts(right)], "/" if operator == b"/" else "")
        return self._any_of([left, right]) if operator in {b"or", b"||", b"??"} else []

    def _command(self, call: Call) -> list[str]:
        operands = [node for node in call.arguments if not node.text.startswith("-")]
        if call.name in {"echo", "realpath", "readlink"}:
            return self._any_of(operands)
        if call.name in {"find", "ls"} and operands:
            names = self._any_of(node for node in operands[1:] if len(node.text) > 1) or [UNKNOWN]
            return _combine([self._texts(operands[0]), names], "/")
        return []

    def _call(self, call: Call) -> list[str]:
        if function := self._script.target_of(call):
            return self._any_of(returned_by(function))
        method, receiver = method_of(call), receiver_of(call)
        parts = [self._texts(node) for node in call.arguments if node.kind != "function"]
        # A receiver is a path, unless it is a module such as `os.path`.
        if receiver and not re.fullmatch(r"(?:\w+\.)*(?:os|path|pathlib|glob|fs|promises)|require\(.*", receiver.text):
            parts = [self._texts(receiver), *([] if method in _KEEPS_ITEMS else parts)]
        if method in _JOINS | _KEEPS_PATH | _KEEPS_ITEMS | _GLOBS and parts:
            return _combine(parts, "/")
        return _combine([*parts[:1], [UNKNOWN]], "/") if method in _LISTS_FOLDER else []
