"""Mirrors that have drifted apart: one proposal for a skill, or one for folders in which several have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from skillfolio.contracts.analysis import PACK_FROM, Edge, Proposal
from skillfolio.contracts.inventory import file_changes
from skillfolio.contracts.relations import Action, Relation
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.stages.boundary.proposals.portfolio import Portfolio, components, make_proposal, skills_of
from skillfolio.text.display import listed

_DRIFT = {
    "added": "only in one",
    "removed": "only in one",
    "content": "content",
    "line-endings": "line endings only",
    "run-bit": "run bit",
}
# The pairs among the mirrors of one skill.
Drift = list[Edge]


def drifted_mirrors(portfolio: Portfolio) -> Iterator[Proposal]:
    edges, going = _drifted_pairs(portfolio), portfolio.replaced_by.keys()
    by_packs: dict[tuple[str, ...], list[Drift]] = defaultdict(list)
    for members, drift in components(edge for edge in edges if going.isdisjoint(edge.pair)):
        by_packs[tuple(sorted(map(pack_of, members)))].append(drift)
    for packs, drifts in by_packs.items():
        # One proposal for each folder that should win, and one for the skills that favour none.
        by_source: dict[str | None, list[Drift]] = defaultdict(list)
        for drift in drifts:
            favoured = _favoured_packs(drift, portfolio)
            if len(favoured) > 1 or len(set(packs)) < len(packs):
                yield _of_skill(drift, portfolio)
            else:
                by_source[min(favoured, default=None)].append(drift)
        for source, alike in by_source.items():
            if len(alike) >= PACK_FROM:
                yield _of_packs(packs, alike, source, portfolio)
            else:
                yield from (_of_skill(drift, portfolio) for drift in alike)
    for _, drift in components(edge for edge in edges if not going.isdisjoint(edge.pair)):
        yield _of_skill(drift, portfolio)


def _drifted_pairs(portfolio: Portfolio) -> list[Edge]:
    skills = portfolio.skills
    by_folder = defaultdict(list)
    for skill in skills.values():
        by_folder[skill.folder].append(skill)

    def has_nearer_mirror(own: str, other: str) -> bool:
        """`deploy-old` in one agent's folder is no mirror of `deploy` in another's that has a `deploy-old` too."""
        namesakes = by_folder[skills[own].folder] if skills[own].folder != skills[other].folder else ()
        return any(map(skills[other].is_loaded_with, namesakes))

    return [
        edge
        for edge in portfolio.edges({Relation.IDENTICAL, Relation.VARIANT}, with_retired=True)
        if skills[edge.a].hash != skills[edge.b].hash
        and not portfolio.loaded_together(*edge.pair)
        and all(skills[skill].agents and not has_nearer_mirror(skill, edge.other(skill)) for skill in edge.pair)
    ]


def _newest(drift: Drift) -> tuple[str | None, str]:
    """Return a mirror that is newer than another and older than none, and the reason."""
    dated = [(newer, edge) for edge in drift if (newer := edge.own(edge.claim.newer))]
    older = {edge.other(newer) for newer, edge in dated}
    for newer, edge in dated:
        if newer not in older:
            return newer, f"it is {edge.claim.newer_wording}, as {edge.claim.newer_because}"
    return None, ""


def _favoured_packs(drift: Drift, portfolio: Portfolio) -> set[str]:
    """Return the folders whose mirror is the newest, or was edited since its install."""
    favoured = {skill for skill in skills_of(drift) if portfolio.skills[skill].edited_since_install}
    if newest := _newest(drift)[0]:
        favoured.add(newest)
    return set(map(pack_of, favoured))


def _changes(drift: Drift, portfolio: Portfolio) -> set[tuple[str, str]]:
    return {
        (change.path, _DRIFT[change.change])
        for edge in drift
        for change in file_changes(portfolio.skills[edge.a].files, portfolio.skills[edge.b].files)
    }


def _gain(drift: Drift, portfolio: Portfolio) -> float:
    return 20 if {kind for _, kind in _changes(drift, portfolio)} == {_DRIFT["line-endings"]} else 170


def _advice(keeper: str | None, because: str) -> str:
    source = f" from {keeper.removesuffix(':')}: {because}" if keeper else ""
    return f"Keep each agent's copy. Unless the difference is meant, bring them in step{source}."


def _of_skill(drift: Drift, portfolio: Portfolio) -> Proposal:
    members, (keeper, because) = skills_of(drift), _newest(drift)
    changes = [f"{path} ({kind})" for path, kind in sorted(_changes(drift, portfolio))]
    return make_proposal(
        members,
        drift,
        gain=_gain(drift, portfolio),
        action=Action.KEEP_SEPARATE,
        kind="mirror-drift",
        title=f"The mirrors of {portfolio.skills[members[0]].name} have drifted apart",
        reason=f"No agent loads both, but they differ in {listed(changes, 6)}.",
        advice=_advice(keeper, because),
        keeper=keeper,
        keeper_because=because,
    )


def _of_packs(packs: Sequence[str], drifts: Sequence[Drift], newer: str | None, portfolio: Portfolio) -> Proposal:
    edges = [edge for drift in drifts for edge in drift]
    names = [portfolio.skills[drift[0].a].name for drift in drifts]
    because = f"its copy seems the newer one in each of the {len(drifts)}" if newer else ""
    return make_proposal(
        skills_of(edges),
        edges,
        gain=sum(_gain(drift, portfolio) for drift in drifts),
        action=Action.KEEP_SEPARATE,
        kind="mirror-drift",
        title=f"{len(drifts):,} skills have drifted apart in {listed([pack.removesuffix(':') for pack in packs])}",
        reason=f"No agent loads these folders together, but they differ in {listed(names, 6)}.",
        advice=_advice(newer, because),
        keeper_pack=newer,
        keeper_because=because,
    )
