"""The judged portfolio as proposals see it, and its sets of related skills."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any

import networkx as nx

from skillfolio.contracts.analysis import Analysis, ClaimIndex, Edge, Proposal, Role, proposal_id
from skillfolio.contracts.inventory import Scope
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.skill_ids import distinct_names
from skillfolio.contracts.usage import Usage
from skillfolio.stages.boundary.pair import RunSkills
from skillfolio.text.cost import listing_tokens

# What it is worth, in tokens of context, that an agent no longer has to choose between two skills.
CHOICE = 150
# Of a larger group of identical skills, only this many are paired with others.
_MOST_COPIES_PAIRED = 12
# By a root's scope, who puts its skills there, if not the owner.
_SUPPLIERS = {"plugin": "a plugin's update", "admin": "the administrator", "bundled": "the agent", "synced": "a sync"}


class Portfolio:
    def __init__(
        self,
        run_skills: RunSkills,
        analysis: Analysis,
        usage: Usage | None,
        scope: Scope,
    ) -> None:
        self.run_skills = run_skills
        self.skills = run_skills.skills
        self.sources = analysis.sources
        self.claims = claims = analysis.claims
        self.groups = analysis.groups
        self._same_job = {(a, b): likelihood for a, b, likelihood in analysis.job_candidates}
        self.usage = usage
        self.scope = scope
        self._scopes = {root.key: root.scope for root in scope.roots}
        self.copies = analysis.copies()
        self.index = ClaimIndex(claims, self.copies)
        # Skills that a proposal already made would retire.
        self.retired: set[str] = set()
        # Every skill that a proposal already made would replace, be it a copy or not, and its replacements.
        self.replaced_by: dict[str, set[str]] = defaultdict(set)
        # The same, the other way round.
        self.replaces: dict[str, set[str]] = defaultdict(set)
        # Pairs on which a proposal already rests.
        self.spoken_for: set[tuple[str, str]] = set()
        languages = Counter(run_skills.languages.get(self.index.first_of(skill), "English") for skill in self.skills)
        self._main_language = next((name for name, count in languages.items() if 2 * count > len(self.skills)), None)
        self._labels = distinct_names({skill.id: skill.name for skill in self.skills.values()})
        # By skill: each other one that names it, and how.
        self._named_by: dict[str, dict[str, tuple[Role, ...]]] = defaultdict(dict)
        for source, target, token in run_skills.mentions.values():
            if roles := self.sources[source].names[token]:
                self._named_by[target][source] = roles

    def standing(self, skill: str, *, with_retired: bool = False) -> list[str]:
        """A skill of a claim and its identical copies, less those retired."""
        copies = self.copies.get(skill, (skill,))
        return [copy for copy in copies if with_retired or copy not in self.retired][:_MOST_COPIES_PAIRED]

    def edges(self, relations: Collection[Relation], *, with_retired: bool = False) -> Iterator[Edge]:
        standing = cache(partial(self.standing, with_retired=with_retired))
        for claim in self.claims:
            if claim.relation not in relations:
                continue
            if claim.relation is Relation.IDENTICAL:
                yield from (Edge(a, b, claim) for a, b in product(standing(claim.a), repeat=2) if a < b)
            else:
                yield from (Edge(a, b, claim) for a, b in product(standing(claim.a), standing(claim.b)))

    def same_job(self, first: str, other: str) -> float:
        """Return the likelihood that two skills which are not copies do one job."""
        a, b = sorted(map(self.index.first_of, (first, other)))
        return self._same_job.get((a, b), 0)

    def loaded_together(self, a: str, b: str) -> bool:
        return self.skills[a].is_loaded_with(self.skills[b])

    def serve_other_places(self, edge: Edge) -> bool:
        """Skills that no agent loads together may still be one job written twice, unless they are kept apart."""
        a, b = self.skills[edge.a], self.skills[edge.b]
        return not a.is_loaded_with(b) and (a.name == b.name or not a.shares_a_site(b))

    def scopes(self, skill: str) -> set[str]:
        return {self._scopes[key] for key in self.skills[skill].roots if key in self._scopes}

    def supplier(self, skill: str) -> str:
        """Empty for a plain copy, which the owner can simply delete."""
        scopes = self.scopes(skill)
        return next((who for scope, who in _SUPPLIERS.items() if scope in scopes), "")

    def is_maintained(self, skill: str) -> bool:
        """Not a synced copy, which loses every clash."""
        return not self.scopes(skill).isdisjoint({"plugin", "bundled"})

    def in_main_language(self, skill: str) -> bool:
        return self.run_skills.languages.get(self.index.first_of(skill), "English") == self._main_language

    def label(self, skill: str) -> str:
        return self._labels[skill]

    def tokens(self, skills: Iterable[str]) -> int:
        on_list = (self.skills[skill] for skill in skills if self.sources[skill].listed)
        return sum(listing_tokens(skill.name, skill.description) for skill in on_list)

    def tokens_in(self, agent: str, skill: str) -> int:
        """Return what a skill's entry takes in one agent's list."""
        if self.scope.lists is None:
            return self.tokens([skill])
        costs = self.scope.lists.get(agent)
        return costs.skills.get(self.skills[skill].path, 0) if costs else 0

    def savings(self, moves: Iterable[tuple[str, str]]) -> dict[str, int]:
        """By agent, if each first skill gave way to its second. An agent that lacks the second would have to add it."""
        saved: Counter[str] = Counter()
        for goes, stays in moves:
            if self.loaded_together(goes, stays):
                agents = set(self.skills[goes].agents).intersection(self.skills[stays].agents)
                saved.update({agent: self._freed(agent, goes, stays) for agent in agents})
        return dict(saved)

    def _freed(self, agent: str, goes: str, stays: str) -> int:
        """A skill that was shadowed by the one that goes takes its place on the list."""
        takes_its_place = self.scope.lists is not None and self.skills[goes].name == self.skills[stays].name
        return 0 if takes_its_place and not self.tokens_in(agent, stays) else self.tokens_in(agent, goes)

    def has_other_caller(self, skill: str, caller: str | None) -> bool:
        """A caller leads to it in a claim, or has a line that calls or requires it."""
        first = self.index.first_of(skill)
        others = {other: roles for other, roles in self._named_by[first].items() if other != caller}
        if any("calls" in roles or "requires" in roles for roles in others.values()):
            return True
        claims = (self.index.find(other, skill) for other in others)
        return any(claim and claim.naming and claim.naming.skill == claim.lead != first for claim in claims)

    def referrers(self, skill: str) -> tuple[str, ...]:
        return tuple(self._named_by[self.index.first_of(skill)])


def make_proposal(skills: Iterable[str], edges: Iterable[Edge], gain: float, **facts: Any) -> Proposal:
    members = tuple(sorted(set(skills)))
    rests_on = tuple(sorted({edge.pair for edge in edges}))
    return Proposal(id=proposal_id(members), skills=members, rests_on=rests_on, gain=round(gain, 1), **facts)


def graph_of(edges: Iterable[Edge]) -> "nx.Graph[str]":
    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from((edge.a, edge.b, {"edge": edge, "weight": edge.claim.strength}) for edge in edges)
    return graph


def edges_among(graph: "nx.Graph[str]", members: Iterable[str]) -> list[Edge]:
    inside = set(members) & graph.nodes.keys()
    return [
        graph[skill][other]["edge"]
        for skill in sorted(inside)
        for other in graph[skill]
        if skill < other and other in inside
    ]


def components(edges: Iterable[Edge]) -> Iterator[tuple[list[str], list[Edge]]]:
    graph = graph_of(edges)
    return ((members, edges_among(graph, members)) for members in sorted(map(sorted, nx.connected_components(graph))))


def cliques(graph: "nx.Graph[str]", compatible: Callable[[str, str], bool]) -> Iterator[list[str]]:
    """Disjoint sets, grown from the strongest edge. A skill joins only if it goes with every member."""
    taken: set[str] = set()
    for first, other in sorted(graph.edges, key=lambda pair: (-graph.edges[pair]["weight"], sorted(pair))):
        if first in taken or other in taken:
            continue
        members = sorted((first, other))
        near = (graph[first].keys() | graph[other].keys()) - taken - {first, other}
        for skill in sorted(
            near,
            key=lambda skill: (-sum(graph[skill][m]["weight"] for m in (first, other) if m in graph[skill]), skill),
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
