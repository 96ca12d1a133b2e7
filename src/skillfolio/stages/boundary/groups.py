"""Relations that hold throughout a set of skills, so that N skills need not be N² pairs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import networkx as nx

from skillfolio.contracts.analysis import Claim, Group
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import Relation
from skillfolio.text.purpose import affixes

SMALLEST_FAMILY = 3
# Two skills that each share this much with a third share most of it with each other.
_NEAR_COPY = 0.75


def find_groups(
    candidates: Candidates,
    claims: Sequence[Claim],
    skills: Mapping[str, SkillRecord],
    distinct: Collection[tuple[str, str]],
) -> tuple[Group, ...]:
    """Strongest first: where two skills are in several groups, the first one holds."""
    by_pair = {claim.pair: claim for claim in claims}
    near_copies = list(_around_leaders(candidates.crowds, by_pair, Relation.VARIANT, _NEAR_COPY))
    by_text = _around_leaders(candidates.crowds, by_pair, Relation.SIBLING, 0)
    families = _without_subsets([*_by_affix(claims, skills), *by_text])
    belongs = defaultdict(set)
    for number, family in enumerate(families):
        for member in family:
            belongs[member].add(number)
    apart = defaultdict(list)
    for a, b in sorted(distinct):
        for number in belongs.get(a, set()) & belongs.get(b, set()):
            apart[number].append((a, b))
    return (
        *(Group(relation=Relation.IDENTICAL, members=members) for members in candidates.copies),
        *(Group(relation=Relation.VARIANT, members=members) for members in near_copies),
        *(
            Group(relation=Relation.SIBLING, members=family, apart=tuple(apart[at]))
            for at, family in enumerate(families)
        ),
    )


def _around_leaders(
    crowds: Iterable[tuple[str, ...]], claims: Mapping[tuple[str, str], Claim], relation: Relation, least_shared: float
) -> Iterator[tuple[str, ...]]:
    for leader, *others in crowds:
        found = (claims.get((leader, other)) for other in others)
        members = [
            claim.b
            for claim in found
            if claim and claim.relation is relation and claim.overlap.of_larger >= least_shared
        ]
        if len(members) + 1 >= SMALLEST_FAMILY:
            yield (leader, *members)


def _by_affix(claims: Sequence[Claim], skills: Mapping[str, SkillRecord]) -> Iterator[tuple[str, ...]]:
    """Siblings lead to one another only while their names keep one beginning or ending, so families cannot chain."""
    graphs: dict[str, nx.Graph[str]] = defaultdict(nx.Graph)
    for claim in claims:
        if claim.relation is Relation.SIBLING:
            for affix in affixes(skills[claim.a].name) & affixes(skills[claim.b].name):
                graphs[affix].add_edge(claim.a, claim.b)
    for graph in graphs.values():
        yield from (
            tuple(sorted(component))
            for component in nx.connected_components(graph)
            if len(component) >= SMALLEST_FAMILY
        )


def _without_subsets(families: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    kept: list[tuple[str, ...]] = []
    holding: dict[str, list[set[str]]] = defaultdict(list)
    for family in sorted(set(families), key=lambda members: (-len(members), members)):
        members = set(family)
        if not any(members <= larger for larger in holding[family[0]]):
            kept.append(family)
            for member in family:
                holding[member].append(members)
    return kept
