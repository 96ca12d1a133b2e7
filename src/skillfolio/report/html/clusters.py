"""The map: sets of skills that belong together, and the folders that repeat each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import networkx as nx

from skillfolio.contracts.relations import REDUNDANT, Relation
from skillfolio.orchestrator.findings import Findings
from skillfolio.report.packets import Json

_MOST_FOLDERS = 12
# Proposals of these kinds are about a set that is no set of repeats.
_KINDS = {
    "family": "family",
    "part": "family",
    "journey": "together",
    "helper": "together",
    "collision": "competing",
    "name-collision": "competing",
}


class Link(NamedTuple):
    a: str
    b: str
    relation: Relation


def links_of(findings: Findings) -> list[Link]:
    """Every verified relation. Identical copies hang on the first of them, which the claims name."""
    unrelated = {Relation.IDENTICAL, Relation.DISTINCT, Relation.UNDETERMINED}
    copies = [Link(first, one, Relation.IDENTICAL) for one, (first, *_) in findings.copies.items() if one != first]
    return copies + [Link(*claim.pair, claim.relation) for claim in findings.claims if claim.relation not in unrelated]


def clusters_of(findings: Findings, links: list[Link], number: Mapping[str, int]) -> Iterator[Json]:
    """Repeats first, and of each kind the largest first."""
    repeats: nx.Graph[str] = nx.Graph()
    repeats.add_edges_from((link.a, link.b) for link in links if link.relation in REDUNDANT)
    found = [("repeats", _in_drawing_order(repeats, members)) for members in nx.connected_components(repeats)]
    for proposal in findings.proposals:
        if proposal.kind in _KINDS and findings.outcome(proposal) == "accepted":
            graph: nx.Graph[str] = nx.Graph(proposal.rests_on)
            graph.add_nodes_from(proposal.skills)
            found.append((_KINDS[proposal.kind], _in_drawing_order(graph, set(proposal.skills))))
    order = ["repeats", *_KINDS.values()]
    for kind, members in sorted(found, key=lambda one: (order.index(one[0]), -len(one[1]), one[1])):
        yield {"key": f"{kind} {members[0]}", "kind": kind, "members": [number[one] for one in members]}


def _in_drawing_order(graph: "nx.Graph[str]", members: set[str]) -> list[str]:
    """Outwards from the best connected, so that the first few are linked among themselves and arcs stay short."""

    def ranked(skills: "Iterator[str] | set[str]") -> list[str]:
        return sorted(skills, key=lambda skill: (-len(graph[skill]), skill))

    by_rank = ranked(members)
    reached = [skill for _, skill in nx.bfs_edges(graph, by_rank[0], sort_neighbors=ranked) if skill in members]
    return list(dict.fromkeys([by_rank[0], *reached, *by_rank]))


def folder_grid(links: list[Link], folders: Mapping[str, str]) -> Json | None:
    """For the folders that repeat most: how many skills of each have a twin in each. None if there is only one."""
    twinned: dict[tuple[str, str], set[str]] = defaultdict(set)
    for a, b, relation in links:
        if relation in REDUNDANT:
            twinned[folders[a], folders[b]].add(a)
            twinned[folders[b], folders[a]].add(b)
    weights = Counter[str]()
    for (folder, _), skills in sorted(twinned.items()):
        weights[folder] += len(skills)
    if len(weights) < 2:
        return None
    shown, sizes = [folder for folder, _ in weights.most_common(_MOST_FOLDERS)], Counter(folders.values())
    return {
        "folders": shown,
        "sizes": [sizes[folder] for folder in shown],
        "cells": [[len(twinned.get((row, column), ())) for column in shown] for row in shown],
        "left_out": len(weights) - len(shown),
    }
