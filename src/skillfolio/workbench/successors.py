"""Which skill stands in for which, by the applied plans and fits. It only reads."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from skillfolio.contracts.paths import from_text
from skillfolio.workbench.plans import UNREADABLE, Named, applied_plans

FITS = "fits"
# How a stored fit begins its reason for taking a copy off the list. The original's name or path follows.
COPY_OF = "It is a copy of "


class CopyOff(NamedTuple):
    """A skill that a fit took off an agent's list, because the original was on it."""

    copy: Named
    original: Named


def successors(workbench_path: Path) -> dict[Named, Named]:
    """Map each skill that a plan retired to its keeper, and each deleted original to the copy that a fit hid."""
    found = {
        original: copy
        for _, copies in _applied_fits(workbench_path)
        for copy, original in reversed(copies)
        if os.path.lexists(from_text(copy.path)) and not os.path.lexists(from_text(original.path))
    }
    found |= _retired(workbench_path)
    by_path = {skill.path: successor for skill, successor in found.items()}
    return {skill: _last(skill, by_path) for skill in found}


def copies_off(workbench_path: Path) -> dict[str, list[CopyOff]]:
    """By agent, those of its last fit. An original that a plan has retired since is replaced by its keeper."""
    last = dict(_applied_fits(workbench_path))
    retired = {skill.path: keeper for skill, keeper in _retired(workbench_path).items()} if any(last.values()) else {}
    return {
        agent: [CopyOff(copy, _last(original, retired)) for copy, original in copies] for agent, copies in last.items()
    }


def _retired(workbench_path: Path) -> dict[Named, Named]:
    return {skill: keeper for plan in applied_plans(workbench_path) for skill, keeper in plan.retired}


def _last(skill: Named, following: Mapping[str, Named]) -> Named:
    """Follow a keeper that was retired in its turn."""
    seen = set()
    while skill.path in following and skill.path not in seen:
        seen.add(skill.path)
        skill = following[skill.path]
    return skill


def _applied_fits(workbench_path: Path) -> Iterator[tuple[str, list[CopyOff]]]:
    """Yield each agent of each applied fit with its copies, oldest first. An unreadable fit is left out."""
    fits = []
    for path in workbench_path.glob("backups/fit-*/record.json"):
        with suppress(*UNREADABLE):
            if (backup := orjson.loads(path.read_bytes()))["status"] == "applied":
                fit = orjson.loads((workbench_path / FITS / f"{backup['subject']}.json").read_bytes())
                fits += [(fit["made"], agent["agent"], _copies(agent["choices"])) for agent in fit["agents"]]
    return ((agent, copies) for _, agent, copies in sorted(fits))


def _copies(choices: list[dict[str, str]]) -> list[CopyOff]:
    originals = {
        f"{COPY_OF}{choice[key]}.": Named(choice["name"], choice["path"])
        for choice in choices
        for key in ("name", "path")
        if choice["listing"] != "off"
    }
    copies = (
        CopyOff(Named(choice["name"], choice["path"]), originals[choice["because"]])
        for choice in choices
        if choice["listing"] == "off" and choice["because"] in originals
    )
    return sorted(copies, key=lambda entry: (len(entry.copy.path), entry))
