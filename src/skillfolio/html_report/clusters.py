"""The map: sets of skills that belong together, and the folders that repeat each other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import networkx as nx

from skillfolio.contracts.base import Json
from skillfolio.contracts.decisions import Answer
from skillfolio.contracts.inventory import Site
from skillfolio.contracts.relations import COPIES, REDUNDANT, Relation
from skillfolio.decisions.verified_analysis import VerifiedAnalysis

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


class MapLink(NamedTuple):
    a: str
    b: str
    relation: Relation


def links_of(findings: VerifiedAnalysis) -> list[MapLink]:
    """Every verified relation. Identical copies hang on the first of them, which the claims name."""
    unrelated = {Relation.IDENTICAL, Relation.DISTINCT, Relation.UNDETERMINED}
    copies = [
        MapLink(first, skill, Relation.IDENTICAL) for skill, (first, *_) in findings.copies.items() if skill != first
    ]
    return copies + [
        MapLink(*claim.pair, claim.relation) for claim in findings.claims if claim.relation not in unrelated
    ]


def _twins(
    findings: VerifiedAnalysis, links: list[MapLink], traits: Callable[[str], Sequence[str]]
) -> Iterator[tuple[str, set[str]]]:
    """Each skill that has a copy or a rival, with the `traits` that any of those has."""

    def copies(first: str) -> tuple[str, ...]:
        return findings.copies.get(first, (first,))

    alike = defaultdict(set)
    for a, b, relation in links:
        if relation is Relation.IDENTICAL:
            alike[a].add(a)
        elif relation in REDUNDANT:
            alike[a].update((a, b))
            alike[b].update((a, b))
    for first, firsts in alike.items():
        counts = Counter(trait for first in firsts for skill in copies(first) for trait in traits(skill))
        for skill in copies(first):
            yield skill, {trait for trait, count in counts.items() if count > (trait in traits(skill))}


def repeated_skills(findings: VerifiedAnalysis, links: list[MapLink]) -> set[str]:
    """Those that some agent loads beside a twin. Copies for different agents are mirrors, and intended."""

    def loaders(skill_id: str) -> list[str]:
        skill = findings.skills[skill_id]
        places = {(site.base, site.folder, site.checkout != site.repository) for site in skill.sites or [Site()]}
        return [f"{agent} {place}" for agent in skill.agents for place in places]

    return {skill for skill, shared in _twins(findings, links, loaders) if not shared.isdisjoint(loaders(skill))}


def without_refuted(findings: VerifiedAnalysis, links: list[MapLink]) -> list[MapLink]:
    """Leave out the overlaps whose proposal the owner rejected. A copy is still a copy."""
    rejected = (proposal for proposal in findings.proposals if findings.ledger.status(proposal).answer is Answer.REJECT)
    refuted = {frozenset(pair) for proposal in rejected for pair in proposal.rests_on}
    return [link for link in links if link.relation in COPIES or frozenset(link[:2]) not in refuted]


def clusters_of(
    findings: VerifiedAnalysis, links: list[MapLink], repeated: set[str], number: Mapping[str, int]
) -> Iterator[Json]:
    """Repeats first, and of each kind the largest first."""
    repeats, copies = (_graph(link[:2] for link in links if link.relation in kinds) for kinds in (REDUNDANT, COPIES))
    lineage = {skill: at for at, members in enumerate(nx.connected_components(copies)) for skill in members}
    found = [
        ("mirrors" if repeated.isdisjoint(members) else "repeats", _in_drawing_order(repeats, members, lineage))
        for members in nx.connected_components(repeats)
    ]
    for proposal in findings.proposals:
        if proposal.kind in _KINDS and findings.outcome(proposal) == "accepted":
            graph = _graph(proposal.rests_on)
            graph.add_nodes_from(proposal.skills)
            found.append((_KINDS[proposal.kind], _in_drawing_order(graph, set(proposal.skills), lineage)))
    order, keys = ["repeats", *_KINDS.values(), "mirrors"], Counter[str]()
    for kind, members in sorted(found, key=lambda entry: (order.index(entry[0]), -len(entry[1]), entry[1])):
        # For links to it. One skill may lead two clusters of a kind.
        keys[key := f"{kind} {members[0]}"] += 1
        yield {"key": f"{key} {keys[key]}", "kind": kind, "members": [number[member] for member in members]}


def _graph(pairs: Iterable[tuple[str, str]]) -> "nx.Graph[str]":
    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from(pairs)
    return graph


def _in_drawing_order(graph: "nx.Graph[str]", members: set[str], lineage: Mapping[str, int]) -> list[str]:
    """Outwards from the best connected, with copies of one skill next to each other, so that arcs stay short."""

    def ranked(skills: Iterable[str]) -> list[str]:
        return sorted(skills, key=lambda skill: (-len(graph[skill]), skill))

    by_rank = ranked(members)
    reached = [skill for _, skill in nx.bfs_edges(graph, by_rank[0], sort_neighbors=ranked) if skill in members]
    together = defaultdict(list)
    for skill in dict.fromkeys([by_rank[0], *reached, *by_rank]):
        together[lineage.get(skill, skill)].append(skill)
    return [skill for skills in together.values() for skill in skills]


def folder_grid(findings: VerifiedAnalysis, links: list[MapLink], folders: Mapping[str, str]) -> Json | None:
    """For the folders that repeat most: how many skills of each have a twin in each. None if there is only one."""
    weights = Counter(sorted(folders[skill] for skill, _ in _twins(findings, links, lambda _: ())))
    if len(weights) < 2:
        return None
    shown, sizes = [folder for folder, _ in weights.most_common(_MOST_FOLDERS)], Counter(folders.values())
    twins = _twins(findings, links, lambda skill: [folders[skill]] * (folders[skill] in shown))
    cells = Counter((folders[skill], column) for skill, columns in twins for column in columns)
    return {
        "folders": shown,
        "sizes": [sizes[folder] for folder in shown],
        "cells": [[cells[row, column] for column in shown] for row in shown],
        "left_out": len(weights) - len(shown),
    }
