"""A pack that repeats another is one finding."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.relations import COPIES, Action, Relation
from skillfolio.stages.boundary.proposals.keeper import replacement
from skillfolio.stages.boundary.proposals.portfolio import Edge, Portfolio, make_proposal
from skillfolio.text.display import counted, listed

# So many copies between two packs are no accident; nor are a few, if they are half of a pack.
MANY, FEW = 6, 3
# How the copies of two packs compare, for the owner.
_WORDS = {Relation.IDENTICAL: "identical", Relation.TRANSLATION: "translated", Relation.VARIANT: "edited"}


def stale_packs(portfolio: Portfolio) -> Iterator[Proposal]:
    skills = portfolio.skills
    sizes = Counter(skill.pack for skill in skills.values())
    between: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in portfolio.edges(COPIES):
        one, other = sorted((skills[edge.a].pack, skills[edge.b].pack))
        if one != other and portfolio.loaded_together(edge.a, edge.b):
            between[one, other].append(edge)
    # The closest packs go first, so that an old copy is matched with its own later version.
    for packs in sorted(between, key=lambda packs: (-len(between[packs]) / sum(sizes[pack] for pack in packs), packs)):
        edges = _one_to_one([edge for edge in between[packs] if portfolio.retired.isdisjoint(edge[:2])])
        if len(edges) >= MANY or (len(edges) >= FEW and 2 * len(edges) >= min(sizes[pack] for pack in packs)):
            yield _proposal(packs, edges, sizes, portfolio)


def _one_to_one(edges: Sequence[Edge]) -> list[Edge]:
    matched: set[str] = set()
    kept = []
    for edge in sorted(
        edges, key=lambda edge: (edge.claim.relation is not Relation.IDENTICAL, -edge.claim.overlap.of_larger, edge[:2])
    ):
        if matched.isdisjoint(edge[:2]):
            matched.update(edge[:2])
            kept.append(edge)
    return kept


def _kept_pack(
    packs: tuple[str, str], edges: Sequence[Edge], sizes: Counter[str], portfolio: Portfolio
) -> tuple[str | None, str]:
    def count_by_pack(skills: Iterator[str | None]) -> list[tuple[int, str]]:
        found = Counter(portfolio.skills[skill].pack for skill in skills if skill)
        return sorted(((found[pack], pack) for pack in packs), reverse=True)

    (most, ahead), (fewest, _) = count_by_pack(
        edge.own(edge.claim.newer) for edge in edges if edge.claim.newer_by != "containment"
    )
    if most > 2 * fewest and 4 * most >= len(edges):
        return ahead, f"its copy is the newer one in {most} of the {len(edges)}"
    foreign = (
        skill for edge in edges for skill in edge[:2] if portfolio.index.first_of(skill) in portfolio.shelf.languages
    )
    (most, _), (fewest, native) = count_by_pack(foreign)
    if 2 * (most - fewest) > len(edges) and 2 * len(portfolio.shelf.languages) < len(portfolio.skills):
        return native, "it is in the language of most of your skills"
    (most, ahead), (fewest, _) = count_by_pack(edge.own(edge.claim.newer) for edge in edges)
    if most > 2 * fewest and 4 * most >= len(edges):
        return ahead, f"its copy is newer, or holds the other and more, in {most} of the {len(edges)}"
    smaller, larger = sorted(packs, key=sizes.__getitem__)
    if sizes[larger] > sizes[smaller] == len(edges):
        return larger, f"it has every skill of the other, and {sizes[larger] - len(edges)} more"
    return None, "nothing in the files shows which is newer"


def _title_of(pack: str) -> str:
    return pack.removesuffix(":")


def _proposal(packs: tuple[str, str], edges: Sequence[Edge], sizes: Counter[str], portfolio: Portfolio) -> Proposal:
    kept, because = _kept_pack(packs, edges, sizes, portfolio)
    stays = kept or max(packs, key=sizes.__getitem__)
    goes = packs[packs[0] == stays]
    moves = [_move(edge, stays, portfolio) for edge in edges]
    tokens = portfolio.tokens(skill for skill, _ in moves)
    replacements = tuple(replacement(skill, by, portfolio) for skill, by in sorted(moves))
    portfolio.retired.update(skill for skill, _ in moves)
    kinds = Counter(_WORDS[edge.claim.relation] for edge in edges)
    how = listed([f"{count} {word}" for word, count in kinds.most_common()])
    share = f"All {len(edges)}" if len(edges) == sizes[goes] else f"{len(edges)} of the {sizes[goes]}"
    exceptions = [portfolio.label(by) for _, by in moves if portfolio.skills[by].pack == goes]
    advice = f"Keep those in {_title_of(stays)}: {because}." if kept else f"Keep one of the two sets; {because}."
    advice += f" The exception is {listed(exceptions)}, newer than its counterpart." if exceptions else ""
    advice += (
        f" That leaves {counted(sizes[goes] - len(edges), 'skill')} in {_title_of(goes)}."
        if sizes[goes] > len(edges)
        else ""
    )
    return make_proposal(
        (skill for edge in edges for skill in edge[:2]),
        edges,
        gain=tokens + sum(150 * edge.claim.strength for edge in edges),
        action=Action.MERGE_EVALUATE,
        kind="pack",
        title=f"{_title_of(goes)} repeats {counted(len(edges), 'skill')} of {_title_of(stays)}",
        reason=f"{share} skills in {_title_of(goes)} have a copy in {_title_of(stays)} ({how}).",
        advice=advice,
        keeper_pack=kept,
        keeper_because=because,
        replacements=replacements,
        tokens_saved=tokens,
    )


def _move(edge: Edge, stays: str, portfolio: Portfolio) -> tuple[str, str]:
    """The skill that would go, and the one that replaces it. A copy known to be newer stays, whatever its pack."""
    by = edge.a if portfolio.skills[edge.a].pack == stays else edge.b
    if edge.claim.newer and edge.claim.newer_by != "containment":
        by = edge.own(edge.claim.newer) or by
    return edge.b if by == edge.a else edge.a, by
