"""Skills that were over the body limit before there was one, each with the most lines that it may have.

They are the ones that py-gzkit delivers to its projects, which would otherwise pass its audit and fail this one.
An entry may be removed or lowered, never added or raised, and no setting adds one.
"""

from types import MappingProxyType

CEILINGS = MappingProxyType(
    {
        "ghi-author": 380,
        "ghi-close": 502,
        "gz-adr-audit": 366,
        "gz-adr-closeout-ceremony": 401,
        "gz-adr-evaluate": 345,
        "gz-obpi-pipeline": 1710,
        "gz-obpi-specify": 365,
        "gz-obpi-sync": 313,
        "gz-patch-release": 438,
        "gz-plan-audit": 323,
        "gz-session-handoff": 497,
        "gz-tech-debt-review": 367,
    }
)
