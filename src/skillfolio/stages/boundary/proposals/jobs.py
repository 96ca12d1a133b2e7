"""Skills that were written separately for one job. A merge is advised where that is sure, and else it is a question."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from statistics import fmean

from skillfolio.contracts.analysis import Edge, Proposal
from skillfolio.contracts.relations import LINKED, Action, Relation
from skillfolio.stages.boundary.judge import MERGE_FROM
from skillfolio.stages.boundary.proposals.merges import merge
from skillfolio.stages.boundary.proposals.portfolio import CHOICE, Portfolio, edges_among, graph_of, make_proposal
from skillfolio.stages.boundary.reasons import stated_jobs
from skillfolio.text.display import listed

# The likelihood of one job, on average between two sets that join.
_JOIN_FROM = 0.06
_LARGEST_CLUSTER = 9


def is_sure(edge: Edge) -> bool:
    return edge.claim.relation is Relation.OVERLAP and edge.claim.same_job >= MERGE_FROM


def _is_worth_asking(edge: Edge, portfolio: Portfolio) -> bool:
    """A mere chance does not outweigh what is certain: a clash of names or triggers, or a call or hand-off."""
    clashes = edge.claim.contested or portfolio.skills[edge.a].name == portfolio.skills[edge.b].name
    if clashes or edge.claim.relation in LINKED:
        return edge.claim.relation is Relation.OVERLAP
    return edge.claim.may_do_one_job


def same_jobs(portfolio: Portfolio) -> Iterator[Proposal]:
    likely = (edge for edge in portfolio.edges({*Relation}) if _is_worth_asking(edge, portfolio))
    edges = [
        edge
        for edge in likely
        if portfolio.loaded_together(*edge.pair) or (is_sure(edge) and not portfolio.serve_other_places(edge))
    ]
    graph, asked = graph_of(edges), set()
    clusters = _clusters(edges, portfolio)
    places = Counter(skill for members in clusters for skill in members)
    for members in clusters:
        inside = edges_among(graph, members)
        stands_alone = all(places[skill] == 1 for skill in members)
        is_certain = stands_alone and len(inside) == len([*combinations(members, 2)]) and all(map(is_sure, inside))
        if is_certain and not _would_hide_an_answer(advised := merge(members, inside, portfolio), inside, portfolio):
            yield advised
        elif (originals := frozenset(map(portfolio.index.first_of, members))) not in asked:
            # Other agents' identical copies of these skills would only repeat the question.
            asked.add(originals)
            yield _question(members, inside, portfolio)


def _would_hide_an_answer(advised: Proposal, edges: Sequence[Edge], portfolio: Portfolio) -> bool:
    """A merge that replaces an earlier proposal's keeper would be held back, while a question is raised now."""
    going = {replacement.skill for replacement in advised.replacements}
    return any(edge.claim.review for edge in edges) and bool(portfolio.replaces.keys() & going)


def _clusters(edges: Sequence[Edge], portfolio: Portfolio) -> list[tuple[str, ...]]:
    """Join sets by average linkage, the likeliest pair first, so that no middle skill chains unlike ones."""
    cluster_of: dict[str, tuple[str, ...]] = {}
    for edge in sorted(
        edges, key=lambda edge: (not portfolio.loaded_together(*edge.pair), -edge.claim.same_job, edge.pair)
    ):
        ours, theirs = (cluster_of.get(skill, (skill,)) for skill in edge.pair)
        joined = tuple(sorted(ours + theirs))
        if len({*map(portfolio.index.first_of, joined)}) < len(joined) or len(joined) > _LARGEST_CLUSTER:
            continue
        if fmean(portfolio.same_job(*pair) for pair in product(ours, theirs)) >= _JOIN_FROM:
            cluster_of |= dict.fromkeys(joined, joined)
    # A skill that fits no cluster, as when that is full, is still asked about with the one that it overlaps most.
    left = {
        skill: edge.pair
        for edge in sorted(edges, key=lambda edge: (edge.claim.same_job, edge.pair))
        for skill in edge.pair
        if skill not in cluster_of and edge.claim.relation is Relation.OVERLAP and portfolio.loaded_together(*edge.pair)
    }
    return sorted({*cluster_of.values(), *left.values()})


def _question(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Proposal:
    closest = max(edges, key=lambda edge: edge.claim.same_job)
    likeness = {skill: sum(portfolio.same_job(skill, member) for member in closest.pair) for skill in members}
    first, *others = ranked = sorted(members, key=lambda skill: (skill not in closest.pair, -likeness[skill]))
    quotes = stated_jobs(portfolio.skills[first], portfolio.skills[others[0]])
    names_clash = len({portfolio.skills[skill].name for skill in members}) < len(members)
    otherwise = "rename those that share a name, or an agent may load only one" if names_clash else "reject this"
    return make_proposal(
        members,
        edges,
        gain=CHOICE * (closest.claim.same_job + 0.02 * len(others) + 0.3 * names_clash),
        action=Action.DEFER,
        kind="possible-overlap",
        title=f"Do {listed([*map(portfolio.label, ranked)], 4)} do the same job?",
        reason=f"{'The closest two: ' * (len(members) > 2)}{quotes}",
        advice=f"If {'they do' if len(members) == 2 else 'some do'}, keep one of those. If not, {otherwise}.",
        tokens_saved=portfolio.tokens(others),
        savings=portfolio.savings((skill, first) for skill in others),
        contested=tuple(dict.fromkeys(phrase for edge in edges for phrase in edge.claim.contested)),
    )
