"""The size of an agent's skill list against its budget. An estimate: markup and tokens vary by release and model."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.providers.config import AgentSettings
from skillfolio.providers.description import ListRule
from skillfolio.providers.skill_state import SkillState
from skillfolio.skill.folders import ENTRY

_BYTES_A_TOKEN = 4
# Past this, a setting is a slip, and its product may not fit a JSON integer.
_MOST_CHARACTERS = 10**12


class SkillCost(NamedTuple):
    name: str
    path: Path
    size: int


class PluginCost(NamedTuple):
    name: str
    skills: int
    size: int


@dataclass(frozen=True)
class Budget:
    """Sizes are in characters, and the costliest come first."""

    size: int
    tokens: int
    limit: int | None
    basis: str
    skills: list[SkillCost]
    plugins: list[PluginCost]

    @property
    def over(self) -> bool | None:
        """None where no budget is known."""
        return None if self.limit is None else self.size > self.limit


def estimate(skills: Sequence[SkillState], settings: AgentSettings) -> Budget:
    rule = settings.agent.listing
    costs, total_bytes = [], 0
    sizes, counts = Counter[str](), Counter[str]()
    for skill in (state for state in skills if state.listed):
        text = skill.name + skill.description + (to_text(skill.path / ENTRY) if rule.with_path else "")
        total_bytes += rule.markup + len(text.encode())
        costs.append(SkillCost(skill.name, skill.path, rule.markup + len(text.encode() if rule.in_bytes else text)))
        if plugin := skill.place.plugin:
            sizes[plugin.label] += costs[-1].size
            counts[plugin.label] += 1
    return Budget(
        sum(cost.size for cost in costs),
        total_bytes // _BYTES_A_TOKEN,
        *_limit(rule, settings),
        skills=sorted(costs, key=lambda cost: -cost.size),
        plugins=[PluginCost(to_text(label), counts[label], size) for label, size in sizes.most_common()],
    )


def _limit(rule: ListRule, settings: AgentSettings) -> tuple[int | None, str]:
    for limit in rule.overrides:
        if limit.is_variable:
            value, source = _positive(settings.machine.environment.get(limit.key)), f"the variable {limit.key}"
        elif found := settings.strongest(limit.key):
            value, source = _positive(found.value), str(found)
            if value is None:
                settings.files.complain(found.file.path, f"Its `{limit.key}` is not a positive number.")
        else:
            continue
        if value is not None:
            return max(1, round(min(value * limit.characters, limit.most, _MOST_CHARACTERS))), f"set by {source}"
    return rule.budget, rule.basis


def _positive(value: object) -> float | None:
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if 0 < number < math.inf else None
