"""What an agent would load from this machine, worked out from its description. No agent is run."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillfolio.contracts.paths import to_text
from skillfolio.providers.agent_settings import AgentSettings
from skillfolio.providers.budget import Budget, estimate
from skillfolio.providers.clashes import Conflict, settle
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Candidate, Disk
from skillfolio.providers.machine import Machine
from skillfolio.providers.places import Place, is_installed, places_of, places_under
from skillfolio.providers.reach import Reach
from skillfolio.providers.sighting import Sighting
from skillfolio.providers.standing import STATES, Judge, Standing


@dataclass(frozen=True)
class View:
    agent: Agent
    installed: bool
    # Strongest first, whether they exist or not.
    places: list[Place]
    # Each physical skill once.
    skills: list[Standing]
    conflicts: list[Conflict]
    budget: Budget


def view_of(agent: Agent, machine: Machine, disk: Disk, given: Sequence[Path] = ()) -> View:
    """`given` folders take the place of the agent's own roots."""
    settings = AgentSettings(agent, machine, disk.files)
    places = [Place(path.name, path, "path", agent.name) for path in given] or places_of(agent, machine, disk.files)
    commands = [] if given else places_under(agent.commands, agent, machine, disk.files)
    judge = Judge(settings)
    standings = []
    for place, candidates in _contents(agent, places, commands, disk):
        reach = Reach(agent.search, place, disk)
        standings += [judge.standing(Sighting(one, place, agent.naming, disk), reach) for one in candidates]
    # A synced copy loses even to a command file.
    standings.sort(key=lambda one: one.place.scope == "synced")
    skills, conflicts = settle(_each_once(standings), agent.naming)
    live = [place for place in places if place.live]
    for plugin in (place.plugin for place in live if place.plugin and not os.path.isdir(place.plugin.folder)):
        message = f"The plugin {to_text(plugin.label)} is recorded as installed here, but is gone. Install it again."
        disk.files.report(plugin.folder, "plugin-missing", message)
    return View(agent, is_installed(agent, machine), live, skills, conflicts, estimate(skills, settings))


def live_skills(agent: Agent, machine: Machine | None = None, files: ConfigFiles | None = None) -> list[Standing]:
    """The skill folders that an agent loads. The model is told only of those that are `listed`."""
    view = view_of(agent, machine or Machine.current(), Disk(files or ConfigFiles()))
    return [skill for skill in view.skills if skill.state == "live" and not skill.single_file]


def _contents(
    agent: Agent, places: list[Place], commands: list[Place], disk: Disk
) -> Iterator[tuple[Place, list[Candidate]]]:
    for place in places:
        loose = disk.files_in(place.path) if agent.search.loose_files and not place.plugin else []
        yield place, disk.skills_under(place.path) + loose
    for place in commands:
        yield place, disk.files_in(place.path)


def _each_once(standings: list[Standing]) -> list[Standing]:
    """Of the ways to one folder, the first of those that come nearest to loading it."""
    best: dict[str, Standing] = {}
    for one in sorted(standings, key=lambda one: STATES.index(one.state)):
        best.setdefault(one.real, one)
    return [one for one in standings if best[one.real] is one]
