"""A request's skills in order, and the place of the one that it was meant for."""

from collections.abc import Sequence
from typing import NamedTuple

from skillfolio.routing.entries import Entry
from skillfolio.routing.lexical import Index, Query, Why
from skillfolio.routing.requests import Request

SIMULATION = (
    "This is a simulation from names and descriptions. No agent was asked, and a real one may choose otherwise."
)
_MEANING = 5.0
# Unrelated texts come this close by chance.
_CHANCE_CLOSENESS = 0.1


class Match(NamedTuple):
    entry: Entry
    score: float
    why: Why
    closeness: float | None


class Result(NamedTuple):
    request: Request
    # The skills that the request names, as far as they are listed.
    expected: tuple[Entry, ...]
    ranking: tuple[Match, ...]
    # The best place of an expected skill among all, from 1; None if none is drawn.
    rank: int | None


class Router:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._index = Index([(entry.skill.name, entry.skill.description) for entry in entries])

    def route(self, request: Request, expected: Sequence[int], top: int, closeness: Sequence[float] = ()) -> Result:
        """`expected` holds places in the list, and `closeness` a model's cosine for each entry."""
        query = Query(request.prompt)
        scores = self._index.scores(query)
        for at, cosine in enumerate(closeness):
            scores[at] += _MEANING * max(0.0, cosine - _CHANCE_CLOSENESS)
        scores = [round(score, 4) for score in scores]
        drawn = sorted((at for at, score in enumerate(scores) if score > 0), key=lambda at: -scores[at])
        ranking = tuple(
            Match(self._entries[at], scores[at], self._index.why(query, at), closeness[at] if closeness else None)
            for at in drawn[:top]
        )
        rank = next((place for place, at in enumerate(drawn, 1) if at in expected), None)
        return Result(request, tuple(self._entries[at] for at in expected), ranking, rank)
