"""The numbers on which the model judges a pair. None depends on which skill comes first, or on its folder."""

import math

from skillfolio.contracts.candidates import Candidate, Reach
from skillfolio.stages.boundary.naming import ROLES
from skillfolio.stages.boundary.pair import Pair


def _generality(reach: Reach) -> float:
    return reach.name_in_name + reach.name_in_purpose + reach.name_in_body - reach.own_subject + reach.topics_in_body


def a_is_broader(candidate: Candidate) -> bool:
    """A narrow skill speaks of the broad one's subject throughout; the broad one only touches on the narrow one's."""
    return _generality(candidate.a_in_b) >= _generality(candidate.b_in_a)


def cues(pair: Pair) -> dict[str, float]:
    candidate = pair.candidate
    broad, narrow = candidate[-2:] if a_is_broader(candidate) else candidate[:-3:-1]
    found = candidate.signals._asdict()
    found |= {f"broad_{name}": value for name, value in broad._asdict().items()}
    found |= {f"narrow_{name}": value for name, value in narrow._asdict().items()}
    found |= {
        "text_of_smaller": math.sqrt(candidate.overlap.of_smaller),
        "text_of_larger": math.sqrt(candidate.overlap.of_larger),
        "two_languages": float(pair.in_two_languages),
        "named": float(bool(pair.namings)),
        "named_both_ways": float(len({naming.skill for naming in pair.namings}) > 1),
        "named_often": min(1, len(pair.namings) / 4),
    }
    return found | {role: float(any(naming.role == role for naming in pair.namings)) for role in ROLES}
