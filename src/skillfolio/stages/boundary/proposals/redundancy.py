"""The skills of which an owner would keep one: copies, redirects and parts of a whole."""

from collections import defaultdict
from collections.abc import Iterator

from skillfolio.contracts.analysis import Edge, Proposal
from skillfolio.contracts.relations import COPIES, Action, Relation
from skillfolio.stages.boundary.proposals.folders import joined_by_folder
from skillfolio.stages.boundary.proposals.keeper import replacement
from skillfolio.stages.boundary.proposals.merges import merge
from skillfolio.stages.boundary.proposals.portfolio import (
    CHOICE,
    Portfolio,
    cliques,
    edges_among,
    graph_of,
    leftovers,
    make_proposal,
)
from skillfolio.stages.boundary.rules import MUCH
from skillfolio.text.display import listed


def copies(portfolio: Portfolio) -> Iterator[Proposal]:
    return joined_by_folder([*_merges_of_copies(portfolio)], portfolio)


def _merges_of_copies(portfolio: Portfolio) -> Iterator[Proposal]:
    # Each set of plain copies is one node, so that a thousand of them cost no more than two.
    bundles = {members[0]: members for members in _bundles(portfolio)}
    node_of = {member: first for first, members in bundles.items() for member in members}
    graph = graph_of(())
    for edge in portfolio.edges(COPIES - {Relation.IDENTICAL}):
        own, other = node_of.get(edge.a, edge.a), node_of.get(edge.b, edge.b)
        if own != other and edge.claim.newer_by != "redirect" and portfolio.loaded_together(edge.a, edge.b):
            graph.add_edge(own, other, edge=edge, weight=edge.claim.strength + edge.claim.overlap.of_larger)

    def same_job(first: str, other: str) -> bool:
        claim = portfolio.index.find(first, other)
        return claim is not None and claim.relation is Relation.OVERLAP and portfolio.loaded_together(first, other)

    sets = list(cliques(graph, same_job))
    joined = {node for nodes in sets for node in nodes}
    for nodes in [*sets, *([node] for node in bundles if node not in joined)]:
        members = [member for node in nodes for member in bundles.get(node, [node])]
        within = (portfolio.index.edge(node, member) for node in nodes for member in bundles.get(node, [])[1:])
        yield merge(members, [*edges_among(graph, nodes), *filter(None, within)], portfolio)
    for edge in leftovers(graph, joined | bundles.keys()):
        yield merge(edge.pair, [edge], portfolio)


def _bundles(portfolio: Portfolio) -> Iterator[list[str]]:
    """Identical skills and near copies that one agent loads together, each with an edge to the first."""
    placed = set(portfolio.retired)
    for group in sorted(portfolio.groups, key=lambda group: group.relation is not Relation.VARIANT):
        if group.relation not in COPIES:
            continue
        members = group.members
        if group.relation is Relation.VARIANT:
            members = tuple(copy for first in members for copy in portfolio.copies.get(first, (first,)))
        left = [member for member in members if member not in placed]
        while len(left) > 1:
            first, *others = left
            bundle = [
                first,
                *(
                    other
                    for other in others
                    if portfolio.loaded_together(first, other) and _are_copies(first, other, portfolio)
                ),
            ]
            taken = set(bundle)
            left = [other for other in others if other not in taken]
            if len(bundle) > 1:
                placed |= taken
                yield bundle


def _are_copies(first: str, other: str, portfolio: Portfolio) -> bool:
    claim = portfolio.index.find(first, other)
    return claim is not None and claim.relation in COPIES


def redirects(portfolio: Portfolio) -> Iterator[Proposal]:
    by_stub: dict[str, list[Edge]] = defaultdict(list)
    for edge in portfolio.edges({Relation.VARIANT}):
        if edge.claim.newer_by == "redirect" and portfolio.loaded_together(*edge.pair):
            by_stub[edge.other(edge.own(edge.claim.newer) or edge.a)].append(edge)
    for stub, edges in sorted(by_stub.items()):
        targets = sorted(edge.other(stub) for edge in edges)
        names, naming = (
            listed([*dict.fromkeys(portfolio.skills[target].name for target in targets)], 3),
            edges[0].claim.naming,
        )
        replacements = (replacement(stub, targets[0], portfolio),)
        users = [portfolio.label(skill) for skill in replacements[0].referred_to_by if skill not in targets]
        portfolio.retired.add(stub)
        yield make_proposal(
            [stub, *targets],
            edges,
            gain=1.5 * (portfolio.tokens([stub]) + CHOICE),
            action=Action.MERGE_EVALUATE,
            kind="redirect",
            title=f"{portfolio.label(stub)} redirects to {names}",
            reason=f"Its line {naming.line} says “{naming.quote}”" if naming else edges[0].claim.reason,
            advice=f"Point {listed(users, 3)} at {names}, then drop the redirect."
            if users
            else "No other skill uses the old name, so the redirect can go.",
            keeper=targets[0] if len(targets) == 1 else None,
            keeper_because="the other redirects to it",
            replacements=replacements,
            tokens_saved=portfolio.tokens([stub]),
            savings={
                agent: saved for target in targets for agent, saved in portfolio.savings([(stub, target)]).items()
            },
        )


_WORTH = 0.4


def parts(portfolio: Portfolio) -> Iterator[Proposal]:
    """A narrow skill that serves its whole could be one of that skill's reference files."""
    by_whole: dict[str, list[Edge]] = defaultdict(list)
    for edge in portfolio.edges({Relation.SPECIALIZATION}):
        whole = edge.own(edge.claim.lead) or edge.a
        part = edge.other(whole)
        if portfolio.loaded_together(whole, part) and _serves_only(part, whole, edge, portfolio):
            by_whole[whole].append(edge)
    for whole, edges in sorted(by_whole.items()):
        narrow = sorted(edge.other(whole) for edge in edges)
        names, kept = listed([portfolio.label(skill) for skill in narrow], 3), portfolio.label(whole)
        tokens = portfolio.tokens(narrow)
        yield make_proposal(
            [whole, *narrow],
            edges,
            gain=_WORTH * (tokens + CHOICE) * max(edge.claim.strength for edge in edges),
            action=Action.MERGE_EVALUATE,
            kind="part",
            title=f"{names} {'is a part' if len(narrow) == 1 else 'are parts'} of {kept}",
            reason=f"{edges[0].claim.reason} No other skill refers to it.",
            advice=f"Unless you ask for {names} by name, "
            f"make {'it a reference file' if len(narrow) == 1 else 'them reference files'} of {kept}.",
            keeper=whole,
            keeper_because="it is the whole",
            replacements=tuple(replacement(skill, whole, portfolio) for skill in narrow),
            tokens_saved=tokens,
            savings=portfolio.savings((skill, whole) for skill in narrow),
        )


def _serves_only(part: str, whole: str, edge: Edge, portfolio: Portfolio) -> bool:
    """Return whether the whole holds the part's text, or says plainly that it calls it, and nothing else names it."""
    naming = edge.claim.naming
    called = naming and naming.plain and naming.role in {"requires", "calls"} and edge.own(naming.skill) == whole
    is_inside = called or edge.claim.overlap.of_smaller >= MUCH
    return bool(is_inside) and set(portfolio.referrers(part)) <= {portfolio.index.first_of(whole)}
