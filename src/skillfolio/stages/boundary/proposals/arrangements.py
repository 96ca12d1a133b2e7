"""Proposals that keep every skill's subject, but give related skills a shape.

Families and journeys have no gain, since no command can carry them out. They are listed and ask nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

import networkx as nx

from skillfolio.contracts.analysis import ONE_SKILL_FROM, Edge, Proposal
from skillfolio.contracts.relations import Action, Relation
from skillfolio.stages.boundary.proposals.portfolio import (
    Portfolio,
    cliques,
    edges_among,
    graph_of,
    make_proposal,
    skills_of,
    strongest_edge,
)
from skillfolio.text.display import counted, listed
from skillfolio.text.purpose import affixes, own_words

# From this share of repeated text, the common part deserves a home of its own.
MUCH_REPEATED = 0.4
_SAMPLE = 12
_MOST_MODES = 3


def families(portfolio: Portfolio) -> Iterator[Proposal]:
    graph = graph_of(edge for edge in portfolio.edges({Relation.SIBLING}) if portfolio.loaded_together(*edge[:2]))
    for group in portfolio.groups:
        if group.relation is Relation.SIBLING:
            edges = edges_among(graph, (skill for first in group.members for skill in portfolio.standing(first)))
            if edges:
                yield _family(edges, portfolio)
                graph.remove_nodes_from(skills_of(edges))
    for members in cliques(graph, lambda *_: False):
        yield _family(edges_among(graph, members), portfolio)


def _family(edges: Sequence[Edge], portfolio: Portfolio) -> Proposal:
    members = skills_of(edges)
    names = [portfolio.skills[skill].name for skill in members]
    shared = median(edge.claim.overlap.of_smaller for edge in edges)
    patterns = [
        affix
        for affix, count in Counter(a for name in names for a in sorted(affixes(name))).items()
        if count == len(names)
    ]
    who = (
        f"{len(members):,} {patterns[0]} skills"
        if patterns and len(members) > 3
        else listed([*map(portfolio.label, members)], 3)
    )
    subjects = [" ".join(own_words(name, patterns[0] if patterns else "")) or name for name in names]
    common = f"about {shared:.0%} of their text" if shared >= 0.1 else "a template"
    facts = {
        "kind": "family",
        "reason": f"Each has its own subject ({listed(subjects)}), and they share {common}.",
    }
    if shared < MUCH_REPEATED:
        advice = "Keep them, in one folder or plugin that you can turn off as a whole."
        return make_proposal(
            members,
            edges,
            gain=0,
            action=Action.GROUP,
            title=f"{who} are one family",
            advice=advice,
            **facts,
        )
    if len(members) <= _MOST_MODES and all(edge.claim.overlap.of_larger >= ONE_SKILL_FROM for edge in edges):
        return make_proposal(
            members,
            edges,
            gain=60 + portfolio.tokens(members) ** 0.5,
            action=Action.MERGE_EVALUATE,
            title=f"{who} are one skill with {len(members)} modes",
            advice="Merge them into one skill that names each subject in its description, with a mode for each.",
            **facts | {"kind": "modes"},
        )
    loaded: dict[str, list[int]] = defaultdict(list)
    for member in members:
        for agent in portfolio.skills[member].agents:
            loaded[agent].append(portfolio.tokens_in(agent, member))
    return make_proposal(
        members,
        edges,
        gain=0,
        action=Action.ORCHESTRATOR_WORKER,
        title=f"{who} repeat one template",
        advice=f"Put the shared part ({_shared_part(members, portfolio)}) in one orchestrator, "
        "and leave each subject to a worker or a reference file.",
        tokens_saved=_saved_by_one_entry([portfolio.tokens([member]) for member in members]),
        savings={agent: _saved_by_one_entry(sizes) for agent, sizes in loaded.items()},
        **facts,
    )


def _saved_by_one_entry(sizes: Sequence[int]) -> int:
    """An orchestrator's entry is taken to be as long as two of those that it replaces."""
    count, tokens = sum(map(bool, sizes)), sum(sizes)
    if count < 2:
        return 0
    return tokens - 2 * tokens // count if count > 2 else tokens // 3


def _shared_part(members: Sequence[str], portfolio: Portfolio) -> str:
    profiles = [portfolio.run_skills.profile(member) for member in members[:_SAMPLE]]
    holders = Counter(line for profile in profiles for line in profile.body_lines)
    first = profiles[0]
    common = [
        number
        for number, line in enumerate(first.lines, 1)
        if 2 * holders[line.strip()] > len(profiles) and len(line) > 12
    ]
    sections = Counter(first.heading_above(number) for number in common if number not in first.heading_lines)
    named = [f"“{heading[:60]}”" for heading, _ in sections.most_common(3) if heading]
    return listed(named) or "their common wording"


def journeys(portfolio: Portfolio) -> Iterator[Proposal]:
    graph = graph_of(edge for edge in portfolio.edges({Relation.SEQUENTIAL}) if portfolio.loaded_together(*edge[:2]))
    # Communities, not components: one hand-off between two journeys does not make them one.
    for members in sorted(map(sorted, nx.community.louvain_communities(graph, seed=0))) if graph else ():
        if edges := edges_among(graph, members):
            steps = skills_of(edges)
            repeated = median(edge.claim.overlap.of_smaller for edge in edges) >= MUCH_REPEATED
            yield make_proposal(
                steps,
                edges,
                gain=0,
                action=Action.ORCHESTRATOR_WORKER if repeated else Action.GROUP,
                kind="journey",
                title=f"{listed([*map(portfolio.label, steps)], 3)} are steps of one workflow",
                reason=strongest_edge(edges).claim.reason,
                advice="Let one orchestrator hold what they repeat, and call each step as a worker."
                if repeated
                else "Keep them together, and install or remove them as a set.",
            )


def helpers(portfolio: Portfolio) -> Iterator[Proposal]:
    """Callers that name their helper are already arranged as they should be, unless they also repeat it."""
    callers: dict[str, list[Edge]] = defaultdict(list)
    for edge in portfolio.edges({Relation.SHARED_WORKER}):
        if edge.claim.overlap.of_smaller >= MUCH_REPEATED and portfolio.loaded_together(*edge[:2]):
            callers[edge.b if edge.own(edge.claim.lead) == edge.a else edge.a].append(edge)
    for worker, edges in sorted(callers.items()):
        members, name = skills_of(edges), portfolio.label(worker)
        others = [portfolio.label(member) for member in members if member != worker]
        yield make_proposal(
            members,
            edges,
            gain=30 + 5 * min(len(edges), 10),
            action=Action.ORCHESTRATOR_WORKER,
            kind="helper",
            title=f"{name} is both called and repeated by {counted(len(others), 'skill')}",
            reason=f"{edges[0].claim.reason} They also share {edges[0].claim.overlap.of_smaller:.0%} of their text.",
            advice=f"Leave the shared part ({_shared_part(members, portfolio)}) to the worker {name}, "
            f"and cut it from {listed(others, 3)}.",
        )


def private_helpers(portfolio: Portfolio) -> Iterator[Proposal]:
    """A worker with one caller is listed with every prompt. Only the owner knows if they also use it alone."""
    workers: dict[str, list[Edge]] = defaultdict(list)
    for edge in portfolio.edges({Relation.SHARED_WORKER}):
        caller = edge.own(edge.claim.lead) or edge.a
        worker = edge.other(caller)
        is_listed = portfolio.loaded_together(*edge.pair) and portfolio.sources[worker].listed
        if is_listed and not portfolio.has_other_caller(worker, edge.claim.lead):
            workers[caller].append(edge)
    for caller, edges in sorted(workers.items()):
        members = sorted(edge.other(caller) for edge in edges)
        names, name = listed([*map(portfolio.label, members)], 3), portfolio.label(caller)
        yield make_proposal(
            [caller, *members],
            edges,
            gain=0,
            action=Action.ORCHESTRATOR_WORKER,
            kind="helper",
            title=f"Only {name} calls {names}",
            reason=strongest_edge(edges).claim.reason,
            advice=f"Unless you also ask for {names} yourself, make {name} the orchestrator: "
            "move each worker into its reference files, or take it off the agent's list.",
            tokens_saved=portfolio.tokens(members),
            savings=portfolio.savings((member, caller) for member in members),
        )
