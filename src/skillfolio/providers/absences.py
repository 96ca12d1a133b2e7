"""The skills that lie under an agent's roots, but that it has disabled or cannot reach."""

from collections import defaultdict
from collections.abc import Iterable

from skillfolio.contracts.paths import to_text
from skillfolio.providers.agent_settings import AgentSettings
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Disk
from skillfolio.providers.machine import Machine
from skillfolio.providers.places import Place
from skillfolio.providers.reach import Reach
from skillfolio.providers.sighting import Sighting
from skillfolio.providers.switches import Switches
from skillfolio.skill.folders import Fence


def absences(
    readings: Iterable[tuple[Agent, Place]], machine: Machine, files: ConfigFiles, fence: Fence
) -> dict[str, tuple[str, ...]]:
    """By real folder, the agents that leave it out.

    A shadowed skill is not among them, since that is a collision to be ended; nor is one with faulty frontmatter,
    which its owner means to have loaded.
    """
    # The inventory names what is wrong on the disk, so this walk's problems are dropped.
    disk = Disk(ConfigFiles(), fence)
    switches: dict[str, Switches] = {}
    loads: dict[str, dict[str, bool]] = defaultdict(dict)
    for agent, place in readings:
        if agent.name not in switches:
            switches[agent.name] = Switches(AgentSettings(agent, machine, files))
        reach = Reach(agent.search, place, disk)
        for skill in disk.skills_under(place.path):
            is_off = "off" in switches[agent.name].rulings(Sighting(skill, place, agent.naming, disk))
            # One open way to a folder is enough.
            loads[skill.real][agent.name] = loads[skill.real].get(agent.name) or not (
                is_off or any(reach.obstacles(skill))
            )
    left_out = {real: tuple(sorted(name for name, does in by.items() if not does)) for real, by in loads.items()}
    return {to_text(real): agents for real, agents in sorted(left_out.items()) if agents}
