"""How much a term says about a skill's subject, before any portfolio is seen.

A portfolio of twenty skills cannot show that "workflow" is common and "terraform" is not. `background.tsv` does:
it holds, per thousand public skills, how many use each common term. evals/background.py writes it.
"""

import math
from functools import cache, lru_cache
from importlib.resources import files

RAREST_SHARE = 1 / 500


@cache
def background_shares() -> dict[str, float]:
    rows = (line.split("\t") for line in files(__package__).joinpath("background.tsv").read_text("utf-8").splitlines())
    return {stem: int(per_thousand) / 1000 for per_thousand, stems in rows for stem in stems.split()}


@lru_cache(maxsize=50_000)
def weight(stem: str) -> float:
    """From 0 for a term that every skill uses, to 1 for a rare one."""
    return math.log(max(background_shares().get(stem, 0), RAREST_SHARE)) / math.log(RAREST_SHARE)
