"""Narrow skills that belong inside a broad one."""

from collections import defaultdict
from collections.abc import Iterator

from skillfolio.contracts.analysis import Edge, Proposal
from skillfolio.contracts.relations import Action, Relation
from skillfolio.stages.boundary.proposals.keeper import replacement
from skillfolio.stages.boundary.proposals.portfolio import CHOICE, Portfolio, make_proposal
from skillfolio.text.display import listed
from skillfolio.text.purpose import subject_of

_WORTH = 0.4
_OTHER_USERS = 3
_CLEARLY = 0.65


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
        names, kept = listed([portfolio.label(one) for one in narrow], 3), portfolio.label(whole)
        tokens = portfolio.tokens(narrow)
        yield make_proposal(
            [whole, *narrow],
            edges,
            gain=_WORTH * (tokens + CHOICE) * max(edge.claim.strength for edge in edges),
            action=Action.MERGE_EVALUATE,
            kind="part",
            title=f"{names} {'is a part' if len(narrow) == 1 else 'are parts'} of {kept}",
            reason=f"{edges[0].claim.reason} {_who_else(narrow, whole, portfolio)}",
            advice=f"Unless you ask for {names} by name, "
            f"make {'it a reference file' if len(narrow) == 1 else 'them reference files'} of {kept}.",
            keeper=whole,
            keeper_because="it is the whole",
            replacements=tuple(replacement(one, whole, portfolio) for one in narrow),
            tokens_saved=tokens,
            savings=portfolio.savings((one, whole) for one in narrow),
        )


def _who_else(narrow: list[str], whole: str, portfolio: Portfolio) -> str:
    own = {portfolio.index.first_of(one) for one in (whole, *narrow)}
    users = sorted({portfolio.label(user) for one in narrow for user in portfolio.referrers(one) if user not in own})
    return f"Also named by {listed(users, 3)}." if users else "No other skill refers to it."


def _serves_only(part: str, whole: str, edge: Edge, portfolio: Portfolio) -> bool:
    """Whether the whole calls or holds the part; or else the two name each other and no one else names the part."""
    naming = edge.claim.naming
    others = set(portfolio.referrers(part)) - {portfolio.index.first_of(whole)}
    called = naming is not None and naming.role in {"requires", "calls"} and edge.own(naming.skill) == whole
    tied = (naming is not None and naming.role != "excludes") or edge.claim.overlap.of_smaller >= 0.3
    of_its_subject = called or subject_of(portfolio.skills[whole].name) <= subject_of(portfolio.skills[part].name)
    return (
        tied and (of_its_subject or edge.claim.strength >= _CLEARLY) and len(others) <= (_OTHER_USERS if called else 0)
    )
