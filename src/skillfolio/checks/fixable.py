"""Which findings `skillfolio fix` can mend. A repair may still pass over a case that it cannot show to be right."""

from typing import Literal

Tier = Literal["safe", "risky"]

TIERS: dict[str, Tier] = {}


def tier_of(code: str) -> Tier | None:
    """For a code of `check`, `scorecard` or `lifecycle`."""
    return TIERS.get(code)
