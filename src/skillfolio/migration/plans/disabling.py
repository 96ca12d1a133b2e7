"""What the owner does about a skill in a plugin cache, where nothing is written."""

import json
from collections.abc import Iterator

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import to_text
from skillfolio.migration.caches import InPluginCache
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.machine import Machine


def way_to_disable(skill: SkillRecord, refusal: InPluginCache, *, name_stays_in_use: bool) -> str:
    """A switch that goes by name would also turn off a keeper of that name, so it is not offered then."""
    alone = "".join(_single_switches(skill, by_name=not name_stays_in_use))
    return f"{skill.id} is not changed: {refusal.cause} {refusal.remedy} That affects all of the plugin.{alone}"


def _single_switches(skill: SkillRecord, *, by_name: bool) -> Iterator[str]:
    for agent in filter(None, map(AGENTS.get, skill.agents)):
        own = next((name for name in agent.settings if name.startswith("{config}")), "{config}")
        settings = to_text(Machine.current().expand(own, agent))
        for switch in agent.switches:
            if switch.kind == "entries":
                path = json.dumps(f"{skill.path}/{skill.entry}", ensure_ascii=False)
                entry = f"[[{switch.key}]] with path = {path} and enabled = false"
                yield f" For this skill alone, add {entry} to {settings}."
            elif switch.kind == "names" and by_name and not switch.unless:
                yield f' For this skill alone, add "{skill.name}" to {switch.key} in {settings}.'
