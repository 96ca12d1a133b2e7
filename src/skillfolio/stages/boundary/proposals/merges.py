"""The proposal to keep one skill of several."""

from collections import Counter
from collections.abc import Sequence

from skillfolio.contracts.analysis import Edge, Extras, Proposal, ProposalKind, Replacement
from skillfolio.contracts.relations import Action, Relation
from skillfolio.stages.boundary.proposals.keeper import Choice, choose_keeper, only_in, replacement
from skillfolio.stages.boundary.proposals.portfolio import CHOICE, Portfolio, make_proposal
from skillfolio.text.display import counted, listed
from skillfolio.text.purpose import backup_of, base_name, version_in_name

_WORTH: dict[ProposalKind, float] = {"backup": 2, "successor": 1.5, "copies": 1.5, "translation": 1, "overlap": 1}
_BY_RELATION: dict[frozenset[Relation], ProposalKind] = {
    frozenset({Relation.TRANSLATION}): "translation",
    frozenset({Relation.OVERLAP}): "overlap",
}


def _kind(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> ProposalKind:
    folders = [portfolio.skills[member].folder for member in members]
    present = set(folders)
    if sum(backup_of(folder) not in present for folder in folders) == 1:
        return "backup"
    if len(set(map(base_name, folders))) == 1 and len(set(map(version_in_name, folders))) > 1:
        return "successor"
    return _BY_RELATION.get(frozenset(edge.claim.relation for edge in edges), "copies")


def merge(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Proposal:
    choice, kind = choose_keeper(members, edges, portfolio), _kind(members, edges, portfolio)
    others = [member for member in members if member != choice.stays]
    replacements = tuple(replacement(skill, choice.stays, portfolio, choice.text_from) for skill in sorted(others))
    strength = sum(edge.claim.strength for edge in edges) / len(edges)
    together = [other for other in others if portfolio.loaded_together(other, choice.stays)]
    tokens = portfolio.tokens(together)
    if kind != "overlap":
        portfolio.retired.update(others)
    return make_proposal(
        members,
        edges,
        gain=_WORTH[kind] * strength**2 * (tokens + CHOICE * len(together) + 10),
        action=Action.MERGE_EVALUATE,
        kind=kind,
        title=_title(kind, choice.stays, others, portfolio),
        reason=_reason(members, edges),
        advice=_advice(kind, choice, replacements, portfolio),
        keeper=choice.keeper,
        keeper_because=choice.because,
        text_from=choice.text_from,
        replacements=replacements,
        tokens_saved=tokens,
        savings=portfolio.savings((other, choice.stays) for other in others),
        contested=tuple(dict.fromkeys(phrase for edge in edges for phrase in edge.claim.contested)),
    )


def _title(kind: ProposalKind, stays: str, others: Sequence[str], portfolio: Portfolio) -> str:
    kept, rest = portfolio.label(stays), [portfolio.label(other) for other in others]
    everyone = listed([kept, *rest], 3)
    folders = listed([portfolio.skills[other].folder for other in others], 3)
    titles = {
        "backup": f"A backup of {portfolio.skills[stays].name} is still in the root: {folders}",
        "successor": f"{everyone} are versions of one skill",
        "translation": f"{everyone} are one skill in {len(others) + 1} languages",
        "overlap": f"{everyone} do the same job",
    }
    return titles.get(kind, f"{everyone} are copies of one skill")


def _reason(members: Sequence[str], edges: Sequence[Edge]) -> str:
    relations = Counter(edge.claim.relation for edge in edges)
    closest = max(edges, key=lambda edge: (edge.claim.relation is not Relation.IDENTICAL, edge.claim.strength)).claim
    if len(members) == 2 or relations.keys() <= {Relation.IDENTICAL, Relation.OVERLAP}:
        return closest.reason
    shares = [min(edge.claim.overlap.of_smaller, 1) for edge in edges if edge.claim.relation is Relation.VARIANT]
    span = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (min(shares, default=0), max(shares, default=0))))
    parts = [f"edited copies share {span} of their text"] * bool(shares)
    parts += ["some are identical"] * bool(relations[Relation.IDENTICAL])
    parts += ["some are translations"] * bool(relations[Relation.TRANSLATION])
    return f"These {len(members):,} descend from one skill: {listed(parts)}."


def _what_to_keep(kind: ProposalKind, choice: Choice, portfolio: Portfolio) -> str:
    kept = portfolio.label(choice.stays)
    if choice.text_from:
        source = portfolio.label(choice.text_from)
        name = "the name " * (portfolio.skills[choice.text_from].name != portfolio.skills[choice.stays].name)
        return f"Keep {name}{kept}: {choice.because}. Take the text of {source}: {choice.text_because}."
    if kind == "backup":
        return f"Keep {kept} and move the backup out, since agents load it too."
    return f"Keep {kept}: {choice.because}." if choice.keeper else f"Keep one; {choice.because}."


def _amount(extras: Sequence[Extras]) -> str:
    """Count sections, files, fields and triggers, or else lines. Empty if there are none."""
    counts = {
        part[:-1]: sum(len(getattr(own, part)) for own in extras)
        for part in ("sections", "files", "fields", "triggers")
    }
    counts = counts if any(counts.values()) else {"line": sum(own.lines for own in extras)}
    return listed([counted(count, part) for part, count in counts.items() if count])


def _advice(kind: ProposalKind, choice: Choice, replacements: Sequence[Replacement], portfolio: Portfolio) -> str:
    advice, kept = _what_to_keep(kind, choice, portfolio), portfolio.label(choice.stays)
    going = [move.skill for move in replacements]
    if kind == "overlap" and portfolio.skills[choice.stays].name in {portfolio.skills[skill].name for skill in going}:
        advice += " An agent may load only one of those that share a name."
    lost = [move.would_lose for move in replacements]
    if len(going) > 1:
        sides = {"the others have": lost}
    elif choice.keeper:
        sides = {f"{kept} has" if choice.text_from else "the other has": lost}
    else:
        own = only_in(choice.stays, going[0], portfolio)
        sides = {f"{kept} has": [own], f"{portfolio.label(going[0])} has": lost}
    looks = [
        f"the {amount} with content that only {who}" for who, extras in sides.items() if (amount := _amount(extras))
    ]
    return f"{advice} First look at {', and '.join(looks)}." if looks else advice
