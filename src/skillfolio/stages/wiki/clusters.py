"""Sets of skills that verified relations hold together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import networkx as nx

from skillfolio.contracts.analysis import Group
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import REDUNDANT, Relation
from skillfolio.stages.wiki.markup import Connection, PageLink, cut, file_name
from skillfolio.text.display import listed

Kind = Literal["repeats", "mirrors", "family"]


class Cluster(NamedTuple):
    kind: Kind
    link: PageLink
    members: list[str]
    ties: list[Connection]


def clusters_of(
    skills: Mapping[str, SkillRecord], ties: Sequence[Connection], groups: Sequence[Group]
) -> list[Cluster]:
    """The largest first."""
    found = []
    for members, own in _components(ties, groups, REDUNDANT):
        agents = Counter(agent for skill in members for agent in set(skills[skill].agents))
        kind: Kind = "mirrors" if agents and max(agents.values()) == 1 else "repeats"
        found.append(Cluster(kind, _link("repeats", members, own, skills), members, own))
    for members, own in _components(ties, groups, frozenset({Relation.SIBLING})):
        found.append(Cluster("family", _link("family", members, own, skills), members, own))
    return sorted(found, key=lambda cluster: (-len(cluster.members), cluster.members, cluster.kind))


def _components(
    ties: Sequence[Connection], groups: Sequence[Group], relations: frozenset[Relation]
) -> Iterator[tuple[list[str], list[Connection]]]:
    graph: nx.Graph[str] = nx.Graph()
    starting = defaultdict(list)
    for tie in ties:
        if tie.relation in relations:
            graph.add_edge(tie.a, tie.b)
            starting[tie.a].append(tie)
    for group in groups:
        if group.relation in relations:
            nx.add_star(graph, group.members)
    for members in map(sorted, nx.connected_components(graph)):
        yield members, [tie for skill in members for tie in starting[skill]]


def _link(word: str, members: list[str], ties: list[Connection], skills: Mapping[str, SkillRecord]) -> PageLink:
    weights = Counter(
        cut(skills[skill].name, 60) for skill in (*members, *(skill for tie in ties for skill in tie[:2]))
    )
    names = [name for name, _ in weights.most_common()]
    shown = listed(names if len(names) <= 3 else [*names[:2], "others"])
    title = f"{len(members):,} skills named {shown}" if len(names) < len(members) or names[3:] else shown
    # By its first member, so that most skills can come and go without renaming the page.
    name = file_name(cut(skills[members[0]].name, 60), f"{word} {members[0]}", "cluster")
    return PageLink(title, f"clusters/{name}.md")
