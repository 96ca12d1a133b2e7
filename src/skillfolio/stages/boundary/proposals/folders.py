"""Join the merges within one folder that are alike: copies renamed in one way, and identical copies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillfolio.contracts.analysis import PACK_FROM, Proposal, Replacement
from skillfolio.contracts.relations import Action, Relation
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.stages.boundary.proposals.keeper import replacement
from skillfolio.stages.boundary.proposals.portfolio import Portfolio, make_proposal
from skillfolio.text.display import counted, listed


class _Likeness(NamedTuple):
    """What the merges of one proposal have in common. With no pattern, it is that their copies are identical."""

    pack: str
    # Such as `old-*`.
    pattern: str = ""
    pattern_stays: bool = False


def joined_by_folder(merges: Sequence[Proposal], portfolio: Portfolio) -> Iterator[Proposal]:
    # A skill may be in several merges only as the keeper of each.
    uses = Counter(skill for merge in merges for skill in merge.skills)
    kept = Counter(merge.keeper for merge in merges)
    candidates = [
        (merge, [*_likenesses(merge, portfolio)])
        for merge in merges
        if not merge.text_from
        and len(set(map(pack_of, merge.skills))) == 1
        and all(uses[skill] in {1, kept[skill]} for skill in merge.skills)
    ]
    sizes = Counter(likeness for _, likenesses in candidates for likeness in likenesses)
    alike: dict[_Likeness, list[Proposal]] = defaultdict(list)
    for merge, likenesses in candidates:
        if likenesses:
            alike[max(likenesses, key=sizes.__getitem__)].append(merge)
    joined = {likeness: own for likeness, own in alike.items() if len(own) >= PACK_FROM}
    yield from (_joined(likeness, own, portfolio) for likeness, own in joined.items())
    covered = {merge.id for own in joined.values() for merge in own}
    yield from (merge for merge in merges if merge.id not in covered)


def _keeper(merge: Proposal, portfolio: Portfolio) -> str:
    """Where the evidence favours none, the copy with the plainest name stays."""
    if merge.keeper or len(merge.skills) > 2:
        return merge.replacements[0].by
    return min(merge.skills, key=lambda skill: len(portfolio.skills[skill].folder))


def _patterns(folder: str) -> set[str]:
    """Return `old-*` and `*-export` for `old-invoice-export`."""
    parts = re.split(r"([-_. ])", folder)
    return {f"{parts[0]}{parts[1]}*", f"*{parts[-2]}{parts[-1]}"} if len(parts) > 1 else set()


def _likenesses(merge: Proposal, portfolio: Portfolio) -> Iterator[_Likeness]:
    keeper = _keeper(merge, portfolio)
    staying = _patterns(portfolio.skills[keeper].folder)
    going = [_patterns(portfolio.skills[skill].folder) for skill in merge.skills if skill != keeper]
    pack = pack_of(keeper)
    yield from (_Likeness(pack, pattern) for pattern in sorted(set.intersection(*going) - staying))
    yield from (_Likeness(pack, pattern, pattern_stays=True) for pattern in sorted(staying.difference(*going)))
    if all(move.relation is Relation.IDENTICAL for move in merge.replacements):
        yield _Likeness(pack)


def _replacements(merge: Proposal, portfolio: Portfolio) -> Iterator[Replacement]:
    keeper = _keeper(merge, portfolio)
    return (replacement(skill, keeper, portfolio) for skill in merge.skills if skill != keeper)


def _joined(likeness: _Likeness, merges: Sequence[Proposal], portfolio: Portfolio) -> Proposal:
    pack, pattern, pattern_stays = likeness
    replacements = tuple(move for merge in merges for move in _replacements(merge, portfolio))
    moves = [(move.skill, move.by) for move in replacements]
    # The merges were made as if another copy stayed, where none was favoured.
    portfolio.retired.difference_update(by for _, by in moves)
    portfolio.retired.update(skill for skill, _ in moves)
    names = [*dict.fromkeys(portfolio.skills[by].folder for _, by in moves)]
    identical = sum(move.relation is Relation.IDENTICAL for move in replacements)
    favoured = sum(merge.keeper is not None for merge in merges)
    because = (
        f"the evidence favours that copy in {favoured} of the {len(merges)}"
        if favoured
        else "nothing in the files favours another"
    )
    what, which = "an identical copy", "one copy of each"
    if pattern:
        what, which = f"a copy named {pattern}", f"those {'named' if pattern_stays else 'not named'} {pattern}"
    lost = {"line": sum(move.would_lose.lines for move in replacements)}
    lost["file"] = sum(len(move.would_lose.files) for move in replacements)
    amount = listed([counted(count, noun) for noun, count in lost.items() if count])
    return make_proposal(
        (skill for merge in merges for skill in merge.skills),
        filter(None, (portfolio.index.edge(*move) for move in moves)),
        gain=sum(merge.gain for merge in merges),
        action=Action.MERGE_EVALUATE,
        kind="pack",
        title=f"{counted(len(names), 'skill')} in {pack.removesuffix(':')} have {what} beside them",
        reason=f"They are {listed(names, 4)}. Of the {len(moves):,} copies, {identical:,} are identical.",
        advice=f"Keep {which}: {because}." + f" First look at the {amount} that only the others have." * bool(amount),
        keeper_pack=pack,
        keeper_because=because,
        replacements=replacements,
        tokens_saved=portfolio.tokens(skill for skill, _ in moves),
        savings=portfolio.savings(moves),
    )
