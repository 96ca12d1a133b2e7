"""A request's skills in order, how often the expected skill wins, and who takes its requests."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.routing.bodies import body_scores
from skillfolio.routing.entries import ListEntry
from skillfolio.routing.lexical import Index, Query, Why
from skillfolio.routing.requests import Request

SIMULATION = "This is a simulation from names and descriptions. A real agent may choose otherwise."
_MEANING = 5.0
# Unrelated texts come this close by chance.
_CHANCE_CLOSENESS = 0.1


class RankedSkill(NamedTuple):
    entry: ListEntry
    score: float
    why: Why
    closeness: float | None


class Ranking(NamedTuple):
    request: Request
    # The skills that the request names, as far as they are listed.
    expected: tuple[ListEntry, ...]
    ranking: tuple[RankedSkill, ...]
    # The best place of an expected skill among all, from 1; None if none is drawn.
    rank: int | None


class Router:
    def __init__(self, entries: Sequence[ListEntry], bodies: Sequence[str] = ()) -> None:
        self._entries, self._bodies = entries, bodies
        self._index = Index([(entry.skill.name, entry.skill.description) for entry in entries])

    def route(self, request: Request, expected: Sequence[int], top: int, closeness: Sequence[float] = ()) -> Ranking:
        """`expected` holds places in the list, and `closeness` a model's cosine for each entry."""
        query = Query(request.prompt)
        scores = self._index.scores(query)
        for at, points in enumerate(body_scores(request.prompt, self._bodies)):
            scores[at] += points
        for at, cosine in enumerate(closeness):
            scores[at] += _MEANING * max(0.0, cosine - _CHANCE_CLOSENESS)
        scores = [round(score, 4) for score in scores]
        drawn = sorted((at for at, score in enumerate(scores) if score > 0), key=lambda at: -scores[at])
        ranking = tuple(
            RankedSkill(self._entries[at], scores[at], self._index.why(query, at), closeness[at] if closeness else None)
            for at in drawn[:top]
        )
        rank = next((place for place, at in enumerate(drawn, 1) if at in expected), None)
        return Ranking(request, tuple(self._entries[at] for at in expected), ranking, rank)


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


def tally(results: Sequence[Ranking]) -> Tally | None:
    """None where no request names a listed skill."""
    wanted = {at: ranking for at, ranking in enumerate(results) if ranking.expected and ranking.request.wanted}
    unwanted = {at: ranking for at, ranking in enumerate(results) if ranking.expected and not ranking.request.wanted}
    if not (wanted or unwanted):
        return None
    return Tally(
        judged=len(wanted),
        first=sum(ranking.rank == 1 for ranking in wanted.values()),
        top_three=sum(ranking.rank in (1, 2, 3) for ranking in wanted.values()),
        unanswered=sum(not ranking.ranking for ranking in wanted.values()),
        negatives=len(unwanted),
        false_triggers=[at for at, ranking in unwanted.items() if ranking.rank == 1],
        unjudged=sum(not ranking.expected for ranking in results if ranking.request.path),
        thefts=_thefts(wanted),
    )


def _thefts(results: dict[int, Ranking]) -> list[Theft]:
    owned = Counter(result.expected[0].skill.id for result in results.values())
    taken: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, ranking in results.items():
        if ranking.ranking and ranking.rank != 1:
            taken[ranking.ranking[0].entry.skill.id, ranking.expected[0].skill.id].append(at)
    thefts = []
    for (_, victim), places in sorted(taken.items(), key=lambda item: (-len(item[1]), item[0])):
        words = Counter(word for at in places for word in results[at].ranking[0].why.matched[:_MOST_WORDS])
        first, usual = results[places[0]], [word for word, _ in words.most_common(_MOST_WORDS)]
        thefts.append(Theft(first.ranking[0].entry.skill, first.expected[0].skill, places, owned[victim], usual))
    return thefts
