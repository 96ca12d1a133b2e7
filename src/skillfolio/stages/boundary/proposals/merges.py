"""The proposal to keep one skill of several."""

from collections import Counter
from collections.abc import Sequence

from skillfolio.contracts.analysis import Edge, Proposal, ProposalKind, Replacement
from skillfolio.contracts.relations import Action, Relation
from skillfolio.stages.boundary.proposals.keeper import Choice, choose_keeper, replacement
from skillfolio.stages.boundary.proposals.portfolio import CHOICE, Portfolio, make_proposal
from skillfolio.text.display import counted, listed
from skillfolio.text.purpose import backup_of, base_name, version_in_name

_WORTH: dict[ProposalKind, float] = {"backup": 2, "successor": 1.5, "copies": 1.5, "translation": 1, "overlap": 1}
_BY_RELATION: dict[frozenset[Relation], ProposalKind] = {
    frozenset({Relation.TRANSLATION}): "translation",
    frozenset({Relation.OVERLAP}): "overlap",
}


def _kind(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> ProposalKind:
    folders = [portfolio.skills[one].folder for one in members]
    present = set(folders)
    if sum(backup_of(folder) not in present for folder in folders) == 1:
        return "backup"
    if len(set(map(base_name, folders))) == 1 and len(set(map(version_in_name, folders))) > 1:
        return "successor"
    return _BY_RELATION.get(frozenset(edge.claim.relation for edge in edges), "copies")


def merge(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Proposal:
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
        gain=_WORTH[kind] * strength**2 * (tokens + CHOICE * len(together) + 10),
        action=Action.MERGE_EVALUATE,
        kind=kind,
        title=_title(kind, choice.stays, others, portfolio),
        reason=_reason(members, edges),
        advice=_advice(kind, choice, replacements, portfolio),
        keeper=choice.keeper,
        keeper_because=choice.because,
        replacements=replacements,
        tokens_saved=tokens,
        savings=portfolio.savings((one, choice.stays) for one in others),
        contested=tuple(dict.fromkeys(phrase for edge in edges for phrase in edge.claim.contested)),
    )


def _title(kind: ProposalKind, stays: str, others: Sequence[str], portfolio: Portfolio) -> str:
    kept, rest = portfolio.label(stays), [portfolio.label(one) for one in others]
    everyone = listed([kept, *rest], 3)
    folders = listed([portfolio.skills[one].folder for one in others], 3)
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
        return closest.reason.replace("both speak", "all speak") if len(members) > 2 else closest.reason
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
    if kind == "overlap" and len(
        {portfolio.skills[one.skill].name for one in replacements} & {portfolio.skills[choice.stays].name}
    ):
        keep += " An agent may load only one of those that share a name."
    lost = [one.would_lose for one in replacements]
    counts = [(sum(len(getattr(one, part)) for one in lost), part[:-1]) for part in ("sections", "files", "triggers")]
    counts = [count for count in counts if count[0]] or [(sum(one.lines for one in lost), "line")]
    if not counts[0][0]:
        return keep
    others = "the other has" if len(replacements) == 1 else "the others have"
    # A file counts where the keeper has one of its name with other bytes, too.
    form = " in that form" * any(one.files for one in lost)
    return f"{keep} First look at the {listed([counted(*count) for count in counts])} that only {others}{form}."
