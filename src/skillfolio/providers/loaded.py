"""What an agent would load from this machine, and what it has disabled or cannot reach. No agent is run."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillfolio.contracts.paths import to_text
from skillfolio.providers.budget import Budget
from skillfolio.providers.config import AgentSettings, ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.discovered_skill import DiscoveredSkill, SearchReach
from skillfolio.providers.disk import Disk, SkillFolder
from skillfolio.providers.list_entries import entries_of, overhead_of
from skillfolio.providers.list_limit import limit_of
from skillfolio.providers.roots import SearchRoot, command_paths, is_installed, is_on_machine, places_of, places_under
from skillfolio.providers.skill_state import STATES, Conflict, LoadRules, SkillState, settle
from skillfolio.providers.switches import Switches
from skillfolio.skill.folders import PathFilter


@dataclass(frozen=True)
class AgentView:
    agent: Agent
    installed: bool
    # Whether it is installed for this user, and not only named by a project's folder.
    on_machine: bool
    # Strongest first, whether they exist or not.
    places: list[SearchRoot]
    # Each physical skill once.
    skills: list[SkillState]
    conflicts: list[Conflict]
    budget: Budget


def view_of(agent: Agent, machine: Machine, disk: Disk, given: Sequence[Path] = ()) -> AgentView:
    """`given` folders take the place of the agent's own roots."""
    settings = AgentSettings(agent, machine, disk.files)
    places = [SearchRoot(path.name, path, "path", agent.name) for path in given] or places_of(
        agent, machine, disk.files
    )
    commands = [] if given else _command_places(agent, places, machine, disk.files)
    judge = LoadRules(settings)
    standings = []
    for place, candidates in _contents(agent, places, commands, disk):
        reach = SearchReach(agent.search, place, disk)
        standings += [
            judge.standing(DiscoveredSkill(folder, place, agent.naming, disk), reach) for folder in candidates
        ]
    # A synced copy loses even to a command file.
    standings.sort(key=lambda skill: skill.place.scope == "synced")
    skills, conflicts = settle(_each_once(standings), agent.naming)
    live = [place for place in places if place.live]
    for plugin in (place.plugin for place in live if place.plugin and not os.path.isdir(place.plugin.folder)):
        message = f"The plugin {to_text(plugin.label)} is recorded as installed here, but is gone. Install it again."
        disk.files.report(plugin.folder, "plugin-missing", message)
    entries = entries_of(agent, skills, judge, disk)
    budget = Budget(agent.listing, entries, *limit_of(settings), overhead_of(agent.listing, entries, places))
    installed, on_machine = is_installed(agent, machine), is_on_machine(agent, machine)
    return AgentView(agent, installed, on_machine, live, skills, conflicts, budget)


def live_skills(agent: Agent, machine: Machine | None = None, files: ConfigFiles | None = None) -> list[SkillState]:
    """The skill folders that an agent loads. The model is told only of those that are `listed`."""
    view = view_of(agent, machine or Machine.current(), Disk(files or ConfigFiles()))
    return [skill for skill in view.skills if skill.state == "live" and not skill.single_file]


def _contents(
    agent: Agent, places: list[SearchRoot], commands: list[SearchRoot], disk: Disk
) -> Iterator[tuple[SearchRoot, list[SkillFolder]]]:
    for place in places:
        loose = disk.files_in(place.path) if agent.search.loose_files and not place.plugin else []
        packaged = disk.skills_in_packages(place.path) if agent.search.node_modules else []
        # A skill that came with a package is worth a word only if the agent finds it.
        reach = SearchReach(agent.search, place, disk)
        yield (
            place,
            disk.skills_under(place.path) + loose + [skill for skill in packaged if not any(reach.obstacles(skill))],
        )
    for place in commands:
        yield place, disk.commands_in(place.path, nested=agent.commands.nested)


def _command_places(agent: Agent, places: list[SearchRoot], machine: Machine, files: ConfigFiles) -> list[SearchRoot]:
    plugins = dict.fromkeys(place.plugin for place in places if place.live and agent.commands.in_plugins)
    return places_under(agent.commands.roots, agent, machine, files) + [
        SearchRoot(plugin.label, path, "plugin", agent.name, plugin)
        for plugin in filter(None, plugins)
        for path in command_paths(plugin, files)
    ]


def _each_once(standings: list[SkillState]) -> list[SkillState]:
    """Of the ways to one folder, the first of those that come nearest to loading it."""
    best: dict[str, SkillState] = {}
    for skill in sorted(standings, key=lambda state: STATES.index(state.state)):
        best.setdefault(skill.real, skill)
    return [state for state in standings if best[state.real] is state]


def absences(
    readings: Iterable[tuple[Agent, SearchRoot]], machine: Machine, files: ConfigFiles, path_filter: PathFilter
) -> dict[str, tuple[str, ...]]:
    """By real folder, the agents that leave it out.

    A shadowed skill is not among them, since that is a collision to be ended; nor is one with faulty frontmatter,
    which its owner means to have loaded.
    """
    # The inventory names what is wrong on the disk, so this walk's problems are dropped.
    disk = Disk(ConfigFiles(), path_filter)
    switches: dict[str, Switches] = {}
    loads: dict[str, dict[str, bool]] = defaultdict(dict)
    for agent, place in readings:
        if agent.name not in switches:
            switches[agent.name] = Switches(AgentSettings(agent, machine, files))
        reach = SearchReach(agent.search, place, disk)
        for skill in disk.skills_under(place.path):
            is_off = "off" in switches[agent.name].rulings(DiscoveredSkill(skill, place, agent.naming, disk))
            # One open way to a folder is enough.
            loads[skill.real][agent.name] = loads[skill.real].get(agent.name) or not (
                is_off or any(reach.obstacles(skill))
            )
    left_out = {real: tuple(sorted(name for name, does in by.items() if not does)) for real, by in loads.items()}
    return {to_text(real): agents for real, agents in sorted(left_out.items()) if agents}
