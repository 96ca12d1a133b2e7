"""Sets in which every two skills are related, so that no middle skill chains unlike ones."""

from collections.abc import Callable, Iterable, Iterator

import networkx as nx

from skillfolio.contracts.analysis import Edge


def graph_of(edges: Iterable[Edge]) -> "nx.Graph[str]":
    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from((edge.a, edge.b, {"edge": edge, "weight": edge.claim.strength}) for edge in edges)
    return graph


def edges_among(graph: "nx.Graph[str]", members: Iterable[str]) -> list[Edge]:
    inside = set(members) & graph.nodes.keys()
    return [
        graph[one][other]["edge"] for one in sorted(inside) for other in graph[one] if one < other and other in inside
    ]


def cliques(graph: "nx.Graph[str]", compatible: Callable[[str, str], bool]) -> Iterator[list[str]]:
    """Disjoint sets, grown from the strongest edge. A skill joins only if it goes with every member."""
    taken: set[str] = set()
    for one, other in sorted(graph.edges, key=lambda pair: (-graph.edges[pair]["weight"], sorted(pair))):
        if one in taken or other in taken:
            continue
        members = sorted((one, other))
        near = (graph[one].keys() | graph[other].keys()) - taken - {one, other}
        for skill in sorted(
            near, key=lambda skill: (-sum(graph[skill][m]["weight"] for m in (one, other) if m in graph[skill]), skill)
        ):
            if all(member in graph[skill] or compatible(member, skill) for member in members):
                members.append(skill)
        taken.update(members)
        yield members


def leftovers(graph: "nx.Graph[str]", taken: set[str]) -> Iterator[Edge]:
    """A skill that went with no whole set still goes with one member: its strongest edge."""
    for skill in sorted(graph.nodes - taken):
        yield strongest_edge(link["edge"] for link in graph[skill].values())


def skills_of(edges: Iterable[Edge]) -> list[str]:
    return sorted({skill for edge in edges for skill in edge.pair})


def strongest_edge(edges: Iterable[Edge]) -> Edge:
    return max(edges, key=lambda edge: edge.claim.strength)
