"""What comes before what in a script, seen through the calls of its functions."""

from collections.abc import Iterable

from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node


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
