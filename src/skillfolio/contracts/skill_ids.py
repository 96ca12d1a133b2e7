"""The parts of a skill's id, which is `label:path`."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence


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


def endings_of(skill: str) -> list[str]:
    """Return its folder's name, then with each folder above it, then the id."""
    if place_of(skill) == ".":
        return [label_of(skill), skill]
    parts = place_of(skill).split("/")
    return [*("/".join(parts[-size:]) for size in range(1, len(parts) + 1)), skill]


def distinct_names(names: Mapping[str, str]) -> dict[str, str]:
    """By id: a skill's name, or where others have that name too, the shortest end of its id that is its alone."""
    namesakes = defaultdict(list)
    for skill, name in names.items():
        namesakes[name].append(skill)
    shown = {skills[0]: name for name, skills in namesakes.items() if len(skills) == 1}
    endings = {skill: endings_of(skill) for skill in names if skill not in shown}
    uses = Counter([*shown.values(), *(ending for own in endings.values() for ending in own)])
    return shown | {skill: next((end for end in own if uses[end] == 1), skill) for skill, own in endings.items()}
