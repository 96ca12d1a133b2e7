"""What an agent does with skills of one name."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.providers.description import Naming
from skillfolio.providers.standing import Standing

_UNKNOWN = "Which one it uses is unconfirmed."


class Conflict(NamedTuple):
    """A name that no rule of the agent gives to one skill."""

    name: str
    paths: tuple[Path, ...]
    consequence: str


def settle(skills: list[Standing], naming: Naming) -> tuple[list[Standing], list[Conflict]]:
    """`skills` come strongest first."""
    by_name: dict[str, list[Standing]] = defaultdict(list)
    for skill in skills:
        if skill.state == "live":
            by_name[skill.name.lower() if naming.any_case else skill.name].append(skill)
    losers: dict[str, Standing] = {}
    conflicts = []
    for first, *others in by_name.values():
        rivals = [one for one in others if not _beats(first, one, naming)]
        losers |= {one.real: _shadowed(one, first) for one in others if _beats(first, one, naming)}
        if rivals:
            coexist = naming.plugins == "coexist" and first.place.plugin and first.place != rivals[0].place
            consequence = "Each is listed." if coexist else naming.consequence or _UNKNOWN
            conflicts.append(Conflict(first.name, tuple(one.path for one in (first, *rivals)), consequence))
    return [losers.get(skill.real, skill) for skill in skills], sorted(conflicts)


def _beats(first: Standing, other: Standing, naming: Naming) -> bool:
    if naming.clash != "first" or other.place.scope == "path":
        return False
    # Roots have an order; the skills of one root, and plugins among themselves, have none that is documented.
    return first.place != other.place and not (first.place.plugin and other.place.plugin)


def _shadowed(loser: Standing, winner: Standing) -> Standing:
    return replace(
        loser,
        state="shadowed",
        shadowed_by=winner.path,
        reason=f"{to_text(winner.path)} has the same name, in a stronger root.",
        fix="Rename or remove one of them.",
        listed=False,
        description="",
        cut_from=None,
    )
