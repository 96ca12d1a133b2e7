"""One parsed script: its calls, imports and literals, where its values go, and what runs before what."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from skillfolio.checks.facts.code.syntax_tree import Node, Tree
from skillfolio.checks.rule import fact
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile


class Import(NamedTuple):
    module: str
    # The dotted name behind each name that it binds.
    names: dict[str, str]
    node: Node


def python_imports(node: Node) -> Iterator[Import]:
    module = node.text_of("module_name")
    named = [
        (child.text_of("alias"), child.text_of("name") or child.text)
        for child in node.children
        if child.field == "name"
    ]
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


# Following values and callers stops here, so that the work for one node has a bound.
_MOST_FOLLOWED = 30
_SHORT_LINES = 60
_ITERATORS = frozenset({"forEach", "map", "flatMap"})


@dataclass(frozen=True, eq=False)
class Call:
    node: Node
    # Dotted, with imports and receivers traced: `s.get` is `requests.Session.get`. In shell, the command.
    name: str
    arguments: list[Node]
    # Keyword arguments, or the fields of a JavaScript object among the arguments.
    options: dict[str, Node]

    @property
    def method(self) -> str:
        return self.name.rpartition(".")[2]


class Script:
    def __init__(self, file: TextFile, tree: Tree) -> None:
        self.file, self.name, self.tree, self.root = file, file.name, tree, tree.nodes[0]
        self.is_python, self.is_shell = file.language == "python", file.language == "shell"
        self.facts: dict[object, Any] = {}
        self.by_kind: dict[str, list[Node]] = defaultdict(list)
        for node in tree.nodes:
            self.by_kind[node.kind].append(node)

    @property
    def is_short(self) -> bool:
        """It has no room for a step elsewhere that makes up for what a rule sees."""
        return len(self.file.lines) <= _SHORT_LINES

    def place(self, node: Node) -> Place:
        return Place(self.name, node.line, Context.COMMENT if node.kind == "comment" else Context.CODE)

    @cached_property
    def strings(self) -> list[Node]:
        """Docstrings are comments, and are left out."""
        return [node for node in self.by_kind["string"] if node.parent and node.parent.type != "expression_statement"]

    @cached_property
    def code(self) -> str:
        """The text with comments and docstrings blanked."""
        source = bytearray(self.root.source)
        for node in {*self.by_kind["comment"], *self.by_kind["string"]}.difference(self.strings):
            source[node.start : node.end] = re.sub(rb"[^\n]", b" ", source[node.start : node.end])
        return source.decode(errors="replace")

    @cached_property
    def imports(self) -> list[Import]:
        nodes = [*self.by_kind["import_statement"], *self.by_kind["import_from_statement"]]
        if self.is_python:
            return [found for node in nodes for found in python_imports(node)]
        nodes += [node for node in self.by_kind["call"] if node.text_of("function") in {"require", "import"}]
        return [found for node in nodes for found in javascript_imports(node)]

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {local: dotted for _, names, _ in self.imports for local, dotted in names.items()}

    @cached_property
    def functions(self) -> dict[Node, str]:
        """With their names; empty for a callback."""
        return {
            node: node.text_of("name") or (node.parent.text_of("name") if node.parent and node.field == "value" else "")
            for node in self.by_kind["function"]
        }

    @cached_property
    def function_named(self) -> dict[str, Node]:
        return {name: node for node, name in self.functions.items() if name}

    @cached_property
    def _bindings(self) -> dict[tuple[Node, str], list[Node]]:
        pairs = [(node.child("left", "name"), node.child("right", "value")) for node in self.by_kind["assign"]]
        loops = (*self.by_kind["loop"], *self.by_kind["for_in_clause"])
        pairs += [(node.child("left", "variable"), node.child("right", "value")) for node in loops]
        pairs += [(node.child("alias"), node.children[0]) for node in self.by_kind["as_pattern"]]
        found = defaultdict(list)
        for target, value in sorted(pairs, key=lambda pair: pair[1].start if pair[1] else 0):
            if target and value:
                for name in [target] if target.kind in {"member", "index"} else target.walk("name"):
                    found[self._home(name), name.text].append(value)
        return found

    def _home(self, name: Node) -> Node:
        return self.root if self.is_shell or name.kind == "member" else name.scope

    def values_of(self, name: Node) -> list[Node]:
        """What is assigned to a name, in the nearest scope that assigns it, in the order of the text."""
        scopes = (node for node in name.ancestors() if node.kind == "function" or node is self.root)
        text = name.text
        return next((values for scope in scopes if (values := self._bindings.get((scope, text)))), [])

    def mentions(self, pattern: str, within: Node | None = None) -> bool:
        """Whether its code, or one function of it, matches. Rules ask this for each node, so it is remembered."""
        if (key := (pattern, within)) not in self.facts:
            self.facts[key] = bool(re.search(pattern, within.text if within else self.code))
        return bool(self.facts[key])

    def bound_at_top(self, name: str) -> list[Node]:
        return self._bindings.get((self.root, name), [])

    def value(self, node: Node) -> Node:
        """The node itself, or the one value that its name is ever given."""
        values = self.values_of(node.inner) if node.inner.kind in {"name", "member"} else []
        return values[0].inner if len(values) == 1 else node.inner

    def origins(self, node: Node) -> list[Node]:
        """The node and the expressions that flow into it, through assignments and parameters."""
        found = [node]
        for known in found:
            for name in known.walk("name", "member"):
                if name.field == "attribute" or (name.field == "name" and not self.is_shell):
                    continue
                sources = (self.values_of(name) or self.passed_as(name))[:_MOST_FOLLOWED]
                found += [source for source in sources if source not in found]
                if len(found) > _MOST_FOLLOWED:
                    return found
        return found

    def traced(self, *nodes: Node) -> str:
        return "\n".join(origin.text[:2000] for node in nodes for origin in self.origins(node))

    def passed_as(self, name: Node) -> list[Node]:
        """Return the arguments that the callers of a function give for one of its parameters."""
        parameters = None if name.scope is self.root else name.scope.child("parameters")
        if not parameters or name.kind != "name":
            return []
        names = [next(node.walk("name"), node).text for node in parameters.parts if node.text not in {"self", "cls"}]
        if name.text not in names:
            return []
        at, calls = names.index(name.text), self.callers(name.scope)[:_MOST_FOLLOWED]
        passed = (call.options.get(name.text) or next(iter(call.arguments[at:]), None) for call in calls)
        return [node for node in passed if node]

    @cached_property
    def _names(self) -> dict[tuple[Node, str], list[Node]]:
        found = defaultdict(list)
        for node in self.by_kind["name"]:
            text = node.text
            for scope in node.ancestors() if node.field != "attribute" else ():
                if scope.kind == "function" or scope is self.root:
                    found[scope, text].append(node)
        return found

    def uses(self, name: Node) -> list[Node]:
        """The next places where an assigned name is read."""
        same = self._names.get((self._home(name), name.text), [])
        at = bisect_right(same, name.start, key=lambda node: node.start)
        return [node for node in same[at : at + _MOST_FOLLOWED] if not _is_assigned(node)]

    @cached_property
    def calls(self) -> dict[Node, Call]:
        return {node: self._call(node) for node in self.by_kind["call"]}

    def calls_in(self, node: Node) -> Iterator[Call]:
        return (self.calls[call] for call in node.walk("call"))

    def _call(self, node: Node) -> Call:
        if self.is_shell:
            return Call(node, node.text_of("name"), [child for child in node.children if child.field == "argument"], {})
        given = found.parts if (found := node.child("arguments")) else []
        pairs = [node for node in given if node.kind == "pair"]
        if not self.is_python:
            objects = (value for node in given if (value := self.value(node)).kind == "mapping")
            pairs = [part for mapping in objects for part in mapping.parts]
        options = {(pair.child("name", "key") or pair).content: pair.child("value") or pair for pair in pairs}
        callee = node.child("function", "constructor")
        return Call(node, self._dotted(callee, 12), [node for node in given if node.kind != "pair"], options)

    def _dotted(self, node: Node | None, steps: int) -> str:
        if node is None or not steps:
            return ""
        node = node.inner
        if node.kind == "call":
            if node.text_of("function") == "require":
                return next((module for module, _, _ in javascript_imports(node)), "")
            return self._dotted(node.child("function", "constructor"), steps - 1)
        if node.kind == "name" and node.text in self._aliases:
            return self._aliases[node.text]
        if node.kind in {"name", "member"} and (value := self.value(node)).kind == "call" and not value.holds(node):
            return self._dotted(value, steps - 1)
        if node.kind == "member":
            return f"{self._dotted(node.child('object'), steps - 1)}.{node.text_of('attribute', 'property')}"
        return node.text if node.kind == "name" or node.type == "this" else ""

    def target_of(self, call: Call) -> Node | None:
        """The function of this script that a call runs."""
        callee = call.node.text_of("function", "name")
        return self.function_named.get(callee.removeprefix("self.").removeprefix("this."))

    @cached_property
    def _callers(self) -> dict[Node | None, list[Call]]:
        found = defaultdict(list)
        for call in self.calls.values():
            found[self.target_of(call)].append(call)
        return found

    def callers(self, function: Node) -> list[Call]:
        return self._callers.get(function, [])

    def ways_to(self, node: Node) -> list[Node]:
        """The node, and each call of this script that leads to it."""
        found = [node]
        for known in found:
            scope = known.scope
            above = [call.node for call in self.callers(scope)] if self.functions.get(scope) else [scope]
            found += [node for node in above[:_MOST_FOLLOWED] if node not in found and node is not self.root]
            if len(found) > _MOST_FOLLOWED:
                break
        return found

    def loops_around(self, node: Node) -> Iterator[Node]:
        """Also those around its callers, and `forEach` and its like."""
        for way in self.ways_to(node):
            for loop in way.around("loop"):
                if not ((items := loop.child("right", "value")) and items.holds(way)):
                    yield loop
            if way.kind == "function" and (call := next(way.around("call"), None)):
                yield from [call] if self.calls[call].method in _ITERATORS else []


def _is_assigned(name: Node) -> bool:
    return name.field in {"left", "name"} and name.parent is not None and name.parent.kind in {"assign", "pair"}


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
    return sorted(found, key=lambda assignment: assignment.node.start)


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
            other.type == "expansion" for other in node.around("slot")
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


class Marks:
    """Some places in a script. One comes before a node if any function reaches it first and the node then."""

    def __init__(self, script: Script, nodes: Iterable[Node]) -> None:
        self._script = script
        self._first_end: dict[Node, int] = {}
        self._last_start: dict[Node, int] = {}
        self._holders: set[Node] = set()
        for way in (way for node in nodes for way in script.ways_to(node)):
            scope = way.scope
            self._first_end[scope] = min(way.end, self._first_end.get(scope, way.end))
            self._last_start[scope] = max(way.start, self._last_start.get(scope, 0))
            self._holders.update((way, *way.around()))

    def before(self, node: Node) -> bool:
        return any(self._first_end.get(way.scope, way.end) <= way.start for way in self._script.ways_to(node))

    def after(self, node: Node) -> bool:
        return any(self._last_start.get(way.scope, 0) >= way.end for way in self._script.ways_to(node))

    def within(self, node: Node) -> bool:
        return node in self._holders
