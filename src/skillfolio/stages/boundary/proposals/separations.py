"""Proposals about skills that should stay apart, or that cannot be judged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from skillfolio.contracts.analysis import Edge, Proposal
from skillfolio.contracts.relations import REDUNDANT, Action, Relation
from skillfolio.stages.boundary.proposals.portfolio import (
    Portfolio,
    components,
    make_proposal,
    skills_of,
    strongest_edge,
)
from skillfolio.text.display import listed
from skillfolio.text.purpose import own_words, split_purpose


def collisions(portfolio: Portfolio) -> Iterator[Proposal]:
    edges = portfolio.edges({*Relation} - REDUNDANT - {Relation.UNDETERMINED})
    unasked = (edge for edge in edges if not (edge.claim.may_do_one_job and edge.pair in portfolio.spoken_for))
    return collisions_among([edge for edge in unasked if portfolio.loaded_together(*edge.pair)], portfolio)


def collisions_among(edges: Sequence[Edge], portfolio: Portfolio) -> Iterator[Proposal]:
    skills = portfolio.skills
    for members, named in components(edge for edge in edges if skills[edge.a].name == skills[edge.b].name):
        yield make_proposal(
            members,
            named,
            gain=160,
            action=Action.KEEP_SEPARATE,
            kind="name-collision",
            title=f"{len(members)} skills are named {skills[members[0]].name}",
            reason=named[0].claim.reason,
            advice="They are not copies. To keep them all, rename all but one, or an agent may load only one.",
        )
    by_phrases: dict[tuple[str, ...], list[Edge]] = defaultdict(list)
    for edge in edges:
        if edge.claim.contested:
            by_phrases[tuple(sorted(map(str.lower, edge.claim.contested)))].append(edge)
    for competing in by_phrases.values():
        yield _collision(competing, portfolio)


def _collision(edges: Sequence[Edge], portfolio: Portfolio) -> Proposal:
    members = skills_of(edges)
    phrases = edges[0].claim.contested
    aims = {
        member: f"{portfolio.skills[member].name} {split_purpose(portfolio.skills[member].description).stated}"
        for member in members[:3]
    }
    own = {
        skill: own_words(aim, " ".join(text for other, text in aims.items() if other != skill))
        for skill, aim in aims.items()
    }
    apart = "; ".join(
        f"only {portfolio.label(skill)} speaks of {listed(words)}" for skill, words in own.items() if words
    )
    advice = f"Leave each phrase to one of them, and let the others say “not for” it{f': {apart}' if apart else ''}."
    agents = {
        agent for edge in edges for agent in {*portfolio.skills[edge.a].agents} & {*portfolio.skills[edge.b].agents}
    }
    if not portfolio.scope.shows_descriptions(agents):
        advice = (
            f"Only names are listed in {listed(sorted(agents))}, so new descriptions would change nothing there. "
            f"Give them names that tell them apart{f': {apart}' if apart else ''}."
        )
    return make_proposal(
        members,
        edges,
        gain=40 + 20 * min(len(phrases), 5),
        action=Action.KEEP_SEPARATE,
        kind="collision",
        title=f"{listed([*map(portfolio.label, members)], 3)} compete for the same requests",
        reason=f"Their jobs differ, but each description asks for {listed([f'“{phrase}”' for phrase in phrases])}.",
        advice=advice,
        contested=phrases,
    )


def deferred(portfolio: Portfolio) -> Iterator[Proposal]:
    for members, edges in components(portfolio.edges({Relation.UNDETERMINED})):
        yield make_proposal(
            members,
            edges,
            gain=1,
            action=Action.DEFER,
            kind="too-little-evidence",
            title=f"{listed([*map(portfolio.label, members)], 3)} could not be judged",
            reason=edges[0].claim.reason,
            advice="Read them side by side with `skillfolio compare`.",
        )


def justified(portfolio: Portfolio) -> Iterator[Proposal]:
    """Skills that look alike and are rightly apart. These ask nothing; they answer "why was this not flagged?"."""
    by_broad: dict[str, list[Edge]] = defaultdict(list)
    for edge in portfolio.edges({Relation.SPECIALIZATION}):
        if edge.pair not in portfolio.spoken_for:
            by_broad[edge.own(edge.claim.lead) or edge.a].append(edge)
    for broad, edges in sorted(by_broad.items()):
        narrow = sorted({skill for edge in edges for skill in edge[:2]} - {broad})
        yield make_proposal(
            [broad, *narrow],
            edges,
            gain=0,
            action=Action.KEEP_SEPARATE,
            kind="justified",
            title=f"{listed([*map(portfolio.label, narrow)], 3)} "
            f"{'narrows' if len(narrow) == 1 else 'narrow'} {portfolio.label(broad)}",
            reason=strongest_edge(edges).claim.reason,
            advice="Nothing to do.",
        )
