"""Narrow skills that belong inside a broad one."""

from collections import defaultdict
from collections.abc import Iterator

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.relations import Action, Relation
from skillfolio.stages.boundary.proposals.keeper import replacement
from skillfolio.stages.boundary.proposals.portfolio import CHOICE, Edge, Portfolio, make_proposal
from skillfolio.text.display import listed

_WORTH = 0.4


def parts(portfolio: Portfolio) -> Iterator[Proposal]:
    """A narrow skill that nothing but its whole refers to could be one of that skill's reference files."""
    by_whole: dict[str, list[Edge]] = defaultdict(list)
    for edge in portfolio.edges({Relation.SPECIALIZATION}):
        whole = edge.own(edge.claim.lead) or edge.a
        part = edge.other(whole)
        if portfolio.loaded_together(whole, part) and _serves_only(part, whole, edge, portfolio):
            by_whole[whole].append(edge)
    for whole, edges in sorted(by_whole.items()):
        narrow = sorted(edge.other(whole) for edge in edges)
        names, kept = listed([portfolio.label(one) for one in narrow], 3), portfolio.label(whole)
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
            replacements=tuple(replacement(one, whole, portfolio) for one in narrow),
            tokens_saved=tokens,
        )


def _serves_only(part: str, whole: str, edge: Edge, portfolio: Portfolio) -> bool:
    tied = edge.claim.naming is not None or edge.claim.overlap.of_smaller >= 0.3
    return tied and set(portfolio.referrers(part)) <= {portfolio.index.first_of(whole)}
