"""A rating, and the lines of the skill that it rests on."""

from enum import StrEnum
from typing import Final, Literal, NamedTuple

# On any scale, in place of a level that the text does not settle.
UNDETERMINED: Final = "Undetermined"


class Visibility(StrEnum):
    EXCELLENT = "Excellent"
    GOOD = "Good"
    MODERATE = "Moderate"
    POOR = "Poor"


class Determinism(StrEnum):
    DETERMINISTIC = "Deterministic"
    MOSTLY = "Mostly deterministic"
    MIXED = "Mixed"
    NON = "Non-deterministic"


class Composability(StrEnum):
    HIGH = "High"
    MODERATE = "Moderate"
    LOW = "Low"


Level = Visibility | Determinism | Composability | Literal["Undetermined"]


class Cap(StrEnum):
    NO_OUTPUT_FORMAT = "no-output-format"
    SYNTHESIZED_PROSE = "synthesized-prose"
    WAITS_FOR_APPROVAL = "waits-for-approval"


class Evidence(NamedTuple):
    shows: str
    file: str
    line: int
    # A part of that line as it stands, redacted.
    quote: str


class Rating(NamedTuple):
    level: Level
    # Holds no text of the skill's.
    rationale: str
    evidence: tuple[Evidence, ...]
    cap: Cap | None = None


def rating(level: Level, rationale: str, *cited: Evidence | None, cap: Cap | None = None) -> Rating:
    return Rating(level, rationale, tuple(dict.fromkeys(filter(None, cited))), cap)
