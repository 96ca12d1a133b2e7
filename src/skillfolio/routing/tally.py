"""How often the expected skill wins, and who takes its requests when it does not."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.routing.ranking import Result

_MOST_WORDS = 4


class Theft(NamedTuple):
    thief: SkillRecord
    victim: SkillRecord
    # Places in the results.
    requests: list[int]
    # How many requests the victim has in all.
    of: int
    # What drew them to the thief most often.
    words: list[str]


class Tally(NamedTuple):
    # Requests that should draw a listed skill; the next three are counted among these.
    judged: int
    first: int
    top_three: int
    unanswered: int
    # Requests that should not draw a listed skill, and the places of those that put it first.
    negatives: int
    false_triggers: list[int]
    # Requests from files that name no listed skill.
    unjudged: int
    thefts: list[Theft]


def tally(results: Sequence[Result]) -> Tally | None:
    """None where no request names a listed skill."""
    wanted = {at: one for at, one in enumerate(results) if one.expected and one.request.wanted}
    unwanted = {at: one for at, one in enumerate(results) if one.expected and not one.request.wanted}
    if not (wanted or unwanted):
        return None
    return Tally(
        judged=len(wanted),
        first=sum(one.rank == 1 for one in wanted.values()),
        top_three=sum(one.rank in (1, 2, 3) for one in wanted.values()),
        unanswered=sum(not one.ranking for one in wanted.values()),
        negatives=len(unwanted),
        false_triggers=[at for at, one in unwanted.items() if one.rank == 1],
        unjudged=sum(not one.expected for one in results if one.request.path),
        thefts=_thefts(wanted),
    )


def _thefts(results: dict[int, Result]) -> list[Theft]:
    owned = Counter(one.expected[0].skill.id for one in results.values())
    taken: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, one in results.items():
        if one.ranking and one.rank != 1:
            taken[one.ranking[0].entry.skill.id, one.expected[0].skill.id].append(at)
    thefts = []
    for (_, victim), places in sorted(taken.items(), key=lambda item: (-len(item[1]), item[0])):
        words = Counter(word for at in places for word in results[at].ranking[0].why.matched[:_MOST_WORDS])
        first, usual = results[places[0]], [word for word, _ in words.most_common(_MOST_WORDS)]
        thefts.append(Theft(first.ranking[0].entry.skill, first.expected[0].skill, places, owned[victim], usual))
    return thefts
