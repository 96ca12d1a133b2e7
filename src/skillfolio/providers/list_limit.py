"""The limit on an agent's skill list, by its defaults, settings and variables."""

import math
import re

from skillfolio.providers.config import AgentSettings

# Past this, a setting is a slip, and its product may not fit a JSON integer.
_MOST_CHARACTERS = 10**12


def limit_of(settings: AgentSettings) -> tuple[int | None, str]:
    """Return the limit in characters, if one is known, and where it comes from."""
    default, basis = _default(settings)
    for limit in settings.agent.listing.overrides:
        if limit.is_variable and (variable := settings.variable(limit.key)):
            value, source = _positive(variable[0]), variable[1]
        elif not limit.is_variable and (found := settings.strongest(limit.key)):
            value, source = _positive(found.value), str(found)
            if value is None:
                settings.files.complain(found.file.path, f"Its `{limit.key}` is not a positive number.")
        else:
            continue
        if value is not None:
            characters = value * limit.characters * (default if limit.is_relative and default else 1)
            return max(1, round(min(characters, limit.most, _MOST_CHARACTERS))), f"set by {source}"
    return default, basis


def _default(settings: AgentSettings) -> tuple[int | None, str]:
    rule = settings.agent.listing
    for other in rule.other_defaults:
        setting = settings.strongest(other.key) if other.key else None
        found = settings.variable(other.variable) or (setting and (str(setting.value), str(setting)))
        if found and re.search(other.pattern, found[0]):
            return other.budget, f"the default that follows from {found[1]}"
    return rule.budget, rule.basis


def _positive(value: object) -> float | None:
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if 0 < number < math.inf else None
