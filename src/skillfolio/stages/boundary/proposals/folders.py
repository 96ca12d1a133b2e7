"""Join the merges within one folder that are alike: copies renamed in one way, and identical copies."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from skillfolio.contracts.analysis import PACK_FROM, Proposal, Replacement
from skillfolio.contracts.relations import Action, Relation
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.stages.boundary.proposals.keeper import replacement
from skillfolio.stages.boundary.proposals.portfolio import Portfolio, make_proposal
from skillfolio.text.display import counted, listed


def joined_by_folder(merges: Sequence[Proposal], portfolio: Portfolio) -> Iterator[Proposal]:
    uses = Counter(skill for merge in merges for skill in merge.skills)
    kinds = {
        merge.id: (pack_of(merge.skills[0]), _renaming(merge, portfolio))
        for merge in merges
        if not merge.text_from
        and len(set(map(pack_of, merge.skills))) == 1
        and all(uses[skill] == 1 for skill in merge.skills)
    }
    sizes = Counter(kinds.values())
    alike: dict[tuple[str, tuple[str, str] | None], list[Proposal]] = defaultdict(list)
    for merge in merges:
        if kind := kinds.get(merge.id):
            if kind[1] and sizes[kind] >= PACK_FROM:
                alike[kind].append(merge)
            elif all(move.relation is Relation.IDENTICAL for move in merge.replacements):
                alike[kind[0], None].append(merge)
    joined = {kind: own for kind, own in alike.items() if len(own) >= PACK_FROM}
    yield from (_joined(pack, renaming, own, portfolio) for (pack, renaming), own in joined.items())
    covered = {merge.id for own in joined.values() for merge in own}
    yield from (merge for merge in merges if merge.id not in covered)


def _keeper(merge: Proposal, portfolio: Portfolio) -> str:
    """Where the evidence favours none, the copy with the plainest name stays."""
    if merge.keeper or len(merge.skills) > 2:
        return merge.replacements[0].by
    return min(merge.skills, key=lambda skill: len(portfolio.skills[skill].folder))


def _renaming(merge: Proposal, portfolio: Portfolio) -> tuple[str, str] | None:
    """Return the patterns of the folder that goes and the one that stays, such as `old-*` and `*`."""
    if len(merge.skills) != 2:
        return None
    plain, longer = sorted((portfolio.skills[skill].folder for skill in merge.skills), key=len)
    if not (longer.startswith(plain) or longer.endswith(plain)):
        return None
    pattern = longer.replace(plain, "*", 1)
    return (pattern, "*") if portfolio.skills[_keeper(merge, portfolio)].folder == plain else ("*", pattern)


def _replacements(merge: Proposal, portfolio: Portfolio) -> Iterator[Replacement]:
    keeper = _keeper(merge, portfolio)
    return (replacement(skill, keeper, portfolio) for skill in merge.skills if skill != keeper)


def _joined(pack: str, renaming: tuple[str, str] | None, merges: Sequence[Proposal], portfolio: Portfolio) -> Proposal:
    replacements = tuple(move for merge in merges for move in _replacements(merge, portfolio))
    moves = [(move.skill, move.by) for move in replacements]
    # The merges were made as if another copy stayed, where none was favoured.
    portfolio.retired.difference_update(by for _, by in moves)
    portfolio.retired.update(skill for skill, _ in moves)
    names = listed([portfolio.skills[_keeper(merge, portfolio)].folder for merge in merges], 4)
    identical = sum(move.relation is Relation.IDENTICAL for move in replacements)
    favoured = sum(merge.keeper is not None for merge in merges)
    because = f"the evidence favours that copy in {favoured} of the {len(merges)}" if favoured else "any copy will do"
    if renaming:
        goes, stays = renaming
        what = f"a copy named {stays if goes == '*' else goes}"
        which = "those with the plain name" if stays == "*" else f"those named {stays}"
        because = because if favoured else "nothing in the files shows which is newer"
    else:
        what, which = "an identical copy", "one copy of each"
    lost = {"line": sum(move.would_lose.lines for move in replacements)}
    lost["file"] = sum(len(move.would_lose.files) for move in replacements)
    amount = listed([counted(count, noun) for noun, count in lost.items() if count])
    return make_proposal(
        (skill for merge in merges for skill in merge.skills),
        filter(None, (portfolio.index.edge(*move) for move in moves)),
        gain=sum(merge.gain for merge in merges),
        action=Action.MERGE_EVALUATE,
        kind="pack",
        title=f"{len(merges):,} skills in {pack.removesuffix(':')} have {what} beside them",
        reason=f"They are {names}. Of the {len(moves):,} copies, {identical:,} are identical.",
        advice=f"Keep {which}: {because}." + f" First look at the {amount} that only the others have." * bool(amount),
        keeper_pack=pack,
        keeper_because=because,
        replacements=replacements,
        tokens_saved=portfolio.tokens(skill for skill, _ in moves),
        savings=portfolio.savings(moves),
    )
