"""Sets of things that are linked. networkx does this too, but its import is a third of this worker's start."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def linked_sets(links: Iterable[tuple[Node, Node]]) -> list[list[Node]]:
    """Sets, and their members, in the order in which they first appear."""
    parents: dict[Node, Node] = {}

    def top(node: Node) -> Node:
        while (parent := parents.setdefault(node, node)) != node:
            parents[node] = node = parents[parent]
        return node

    for one, other in links:
        leader = top(one)
        parents[top(other)] = leader
    sets: dict[Node, list[Node]] = {}
    for node in list(parents):
        sets.setdefault(top(node), []).append(node)
    return list(sets.values())
