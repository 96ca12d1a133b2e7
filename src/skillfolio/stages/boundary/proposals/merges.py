"""Proposals to keep one skill where there are several."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from skillfolio.contracts.analysis import Proposal, ProposalKind, Replacement
from skillfolio.contracts.relations import COPIES, Action, Relation
from skillfolio.stages.boundary.proposals.clusters import cliques, edges_among, graph_of
from skillfolio.stages.boundary.proposals.keeper import Choice, choose_keeper, replacement
from skillfolio.stages.boundary.proposals.portfolio import Edge, Portfolio, make_proposal
from skillfolio.text.display import counted, listed
from skillfolio.text.purpose import backup_of, base_name, version_in_name

# What it is worth, in tokens of context, that an agent no longer has to choose between two skills.
_CHOICE = 150
_WORTH: dict[ProposalKind, float] = {
    "backup": 2,
    "redirect": 1.5,
    "successor": 1.5,
    "copies": 1.5,
    "translation": 1,
    "overlap": 0.8,
    "part": 0.4,
}


def copies(portfolio: Portfolio) -> Iterator[Proposal]:
    # Each set of plain copies is one node, so that a thousand of them cost no more than two.
    bundles = {members[0]: members for members in _bundles(portfolio)}
    node_of = {member: first for first, members in bundles.items() for member in members}
    graph = graph_of(())
    for edge in portfolio.edges(COPIES - {Relation.IDENTICAL}):
        one, other = node_of.get(edge.a, edge.a), node_of.get(edge.b, edge.b)
        if one != other and portfolio.loaded_together(edge.a, edge.b):
            graph.add_edge(one, other, edge=edge, weight=edge.claim.strength + edge.claim.overlap.of_larger)

    def same_job(one: str, other: str) -> bool:
        claim = portfolio.index.find(one, other)
        return claim is not None and claim.relation is Relation.OVERLAP and portfolio.loaded_together(one, other)

    sets = list(cliques(graph, same_job))
    joined = {node for nodes in sets for node in nodes}
    for nodes in [*sets, *([node] for node in bundles if node not in joined)]:
        members = [member for node in nodes for member in bundles.get(node, [node])]
        within = (portfolio.edge(node, member) for node in nodes for member in bundles.get(node, [])[1:])
        yield _merge(members, [*edges_among(graph, nodes), *filter(None, within)], portfolio)
    # A copy that did not go with a whole set is still a copy of one member.
    for node in sorted(graph.nodes - joined - bundles.keys()):
        edge = max((link["edge"] for link in graph[node].values()), key=lambda edge: edge.claim.strength)
        yield _merge(list(edge[:2]), [edge], portfolio)


def _bundles(portfolio: Portfolio) -> Iterator[list[str]]:
    """Identical skills and near copies that one agent loads together, each with an edge to the first."""
    placed = set(portfolio.retired)
    for group in sorted(portfolio.groups, key=lambda group: group.relation is not Relation.VARIANT):
        if group.relation not in COPIES:
            continue
        members = group.members
        if group.relation is Relation.VARIANT:
            members = tuple(one for first in members for one in portfolio.copies.get(first, (first,)))
        left = [member for member in members if member not in placed]
        while len(left) > 1:
            first, *others = left
            bundle = [
                first,
                *(
                    one
                    for one in others
                    if portfolio.loaded_together(first, one) and _are_copies(first, one, portfolio)
                ),
            ]
            taken = set(bundle)
            left = [one for one in others if one not in taken]
            if len(bundle) > 1:
                placed |= taken
                yield bundle


def _are_copies(one: str, other: str, portfolio: Portfolio) -> bool:
    claim = portfolio.index.find(one, other)
    return claim is not None and claim.relation in COPIES


def overlaps(portfolio: Portfolio) -> Iterator[Proposal]:
    graph = graph_of(portfolio.edges({Relation.OVERLAP}))
    joined: set[str] = set()
    for members in cliques(graph, lambda *_: False):
        joined.update(members)
        yield _merge(members, edges_among(graph, members), portfolio)
    for skill in sorted(graph.nodes - joined):
        edge = max((link["edge"] for link in graph[skill].values()), key=lambda edge: edge.claim.strength)
        yield _merge(list(edge[:2]), [edge], portfolio)


def _kind(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> ProposalKind:
    folders = [portfolio.skills[one].folder for one in members]
    relations = {edge.claim.relation for edge in edges}
    if sum(backup_of(folder) not in folders[:50] for folder in folders[:50]) == 1:
        return "backup"
    if all(edge.claim.newer_by == "redirect" for edge in edges):
        return "redirect"
    if len(set(map(base_name, folders))) == 1 and len(set(map(version_in_name, folders))) > 1:
        return "successor"
    return (
        "translation"
        if relations == {Relation.TRANSLATION}
        else "overlap"
        if relations == {Relation.OVERLAP}
        else "copies"
    )


def _merge(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Proposal:
    choice, kind = choose_keeper(members, edges, portfolio), _kind(members, edges, portfolio)
    others = [one for one in members if one != choice.stays]
    replacements = tuple(replacement(one, choice.stays, portfolio) for one in sorted(others))
    strength = sum(edge.claim.strength for edge in edges) / len(edges)
    together = [one for one in others if portfolio.loaded_together(one, choice.stays)]
    tokens = portfolio.tokens(together)
    if kind != "overlap":
        portfolio.retired.update(others)
    return make_proposal(
        members,
        edges,
        gain=_WORTH[kind] * strength * (tokens + _CHOICE * len(together) + 10),
        action=Action.MERGE_EVALUATE,
        kind=kind,
        title=_title(kind, choice.stays, others, portfolio),
        reason=_reason(members, edges),
        advice=_advice(kind, choice, replacements, portfolio),
        keeper=choice.keeper,
        keeper_because=choice.because,
        replacements=replacements,
        tokens_saved=tokens,
        contested=tuple(dict.fromkeys(phrase for edge in edges for phrase in edge.claim.contested)),
    )


def _title(kind: ProposalKind, stays: str, others: Sequence[str], portfolio: Portfolio) -> str:
    kept, rest = portfolio.label(stays), [portfolio.label(one) for one in others]
    everyone = listed([kept, *rest], 3)
    folders = listed([portfolio.skills[one].folder for one in others], 3)
    titles = {
        "backup": f"A backup of {portfolio.skills[stays].name} is still in the root: {folders}",
        "redirect": f"{listed(rest, 3)} only redirect{'s' * (len(rest) == 1)} to {kept}",
        "successor": f"{everyone} are versions of one skill",
        "translation": f"{everyone} are one skill in {len(others) + 1} languages",
        "overlap": f"{everyone} do the same job",
    }
    return titles.get(kind, f"{everyone} are copies of one skill")


def _reason(members: Sequence[str], edges: Sequence[Edge]) -> str:
    relations = Counter(edge.claim.relation for edge in edges)
    closest = max(edges, key=lambda edge: (edge.claim.relation is not Relation.IDENTICAL, edge.claim.strength)).claim
    if len(members) == 2 or relations.keys() <= {Relation.IDENTICAL, Relation.OVERLAP}:
        return closest.reason.replace("both are", "all are") if len(members) > 2 else closest.reason
    shares = [min(edge.claim.overlap.of_smaller, 1) for edge in edges if edge.claim.relation is Relation.VARIANT]
    span = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(shares, default=0), max(shares, default=0))))
    parts = [f"edited copies share {span} of their text"] * bool(shares)
    parts += ["some are identical"] * bool(relations[Relation.IDENTICAL])
    parts += ["some are translations"] * bool(relations[Relation.TRANSLATION])
    return f"These {len(members):,} descend from one skill: {listed(parts)}."


def _advice(kind: ProposalKind, choice: Choice, replacements: Sequence[Replacement], portfolio: Portfolio) -> str:
    keep = (
        f"Keep {portfolio.label(choice.keeper)}: {choice.because}." if choice.keeper else f"Keep one; {choice.because}."
    )
    if kind == "backup":
        keep = f"Keep {choice.stays} and move the backup out, since agents load it too."
    if kind == "redirect":
        return f"Keep {portfolio.label(choice.stays)}, and drop the redirect once nothing uses the old name."
    lost = [one.would_lose for one in replacements]
    counts = [(sum(len(getattr(one, part)) for one in lost), part[:-1]) for part in ("sections", "files", "triggers")]
    counts = [count for count in counts if count[0]] or [(sum(one.lines for one in lost), "line")]
    if not counts[0][0]:
        return keep
    others = "the other has" if len(replacements) == 1 else "the others have"
    return f"{keep} First look at the {listed([counted(*count) for count in counts])} that only {others}."


def parts(portfolio: Portfolio) -> Iterator[Proposal]:
    """A narrow skill that nothing but its whole refers to could be one of that skill's reference files."""
    by_whole: dict[str, list[Edge]] = defaultdict(list)
    for edge in portfolio.edges({Relation.SPECIALIZATION}):
        whole = edge.own(edge.claim.lead) or edge.a
        part = edge.b if whole == edge.a else edge.a
        if portfolio.loaded_together(whole, part) and _serves_only(part, whole, edge, portfolio):
            by_whole[whole].append(edge)
    for whole, edges in sorted(by_whole.items()):
        narrow = sorted(edge.b if whole == edge.a else edge.a for edge in edges)
        names, kept = listed([portfolio.label(one) for one in narrow], 3), portfolio.label(whole)
        tokens = portfolio.tokens(narrow)
        yield make_proposal(
            [whole, *narrow],
            edges,
            gain=_WORTH["part"] * (tokens + _CHOICE) * max(edge.claim.strength for edge in edges),
            action=Action.MERGE_EVALUATE,
            kind="part",
            title=f"{names} {'is a part' if len(narrow) == 1 else 'are parts'} of {kept}",
            reason=f"{edges[0].claim.reason} No other skill refers to it.",
            advice=f"Unless you ask for {names} by name, "
            f"make {'it a reference file' if len(narrow) == 1 else 'them reference files'} of {kept}.",
            keeper=whole,
            keeper_because="it is the whole",
            replacements=tuple(replacement(one, whole, portfolio) for one in narrow),
            tokens_saved=tokens,
        )


def _serves_only(part: str, whole: str, edge: Edge, portfolio: Portfolio) -> bool:
    tied = edge.claim.naming is not None or edge.claim.overlap.of_smaller >= 0.3
    return tied and set(portfolio.referrers(part)) <= {portfolio.index.first_of(whole)}
