"""The parts of a skill's id, which is `label:path`."""

import re
from collections.abc import Sequence


def label_of(skill: str) -> str:
    return skill.partition(":")[0]


def place_of(skill: str) -> str:
    """Its path within its root."""
    return skill.partition(":")[2]


def pack_of(skill: str) -> str:
    return f"{label_of(skill)}:{place_of(skill).rpartition('/')[0]}"


def lone_label(labels: Sequence[str]) -> re.Pattern[str] | None:
    """Finds the label of the only root in a sentence, where it tells nothing apart. None with several roots."""
    return re.compile(rf"(?<![^\s(]){re.escape(labels[0])}:(?=\w)") if len(labels) == 1 else None
