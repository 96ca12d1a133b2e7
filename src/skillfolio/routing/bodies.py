"""Score skills by how often their instructions use a request's words."""

import math
import re
from collections.abc import Sequence

from skillfolio.text.words import spelled_terms, weight

# The most that one word adds. A word in a description adds about twice as much.
_MOST = 0.8
# The hits in a text of the usual length that give half of that.
_HALF = 2


def body_scores(prompt: str, bodies: Sequence[str]) -> list[float]:
    """`bodies` are in lower case."""
    scores, usual = [0.0] * len(bodies), sum(map(len, bodies)) / max(len(bodies), 1) or 1
    for stem, word in dict(spelled_terms(prompt) if bodies else ()).items():
        start = stem if word.lower().startswith(stem) else word.lower()
        # With its first letter in front, the search is a fast one for a literal.
        pattern = re.compile(rf"{re.escape(start)}(?<![a-z0-9].{{{len(start)}}})")
        hits = [len(pattern.findall(body)) for body in bodies]
        rarity = math.log((len(bodies) + 1) / (sum(map(bool, hits)) + 0.5)) / math.log(len(bodies) + 1)
        for at, count in enumerate(hits):
            scores[at] += (
                _MOST * weight(stem) * rarity * count / (count + _HALF * (0.5 + 0.5 * len(bodies[at]) / usual))
            )
    return scores
