"""Every requested agent's view of this machine, with its usage and what could not be read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Origin, Problem
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.usage import Usage
from skillfolio.providers.agents import AGENTS, CUSTOM
from skillfolio.providers.asking import Answer, ask
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.disk import Disk
from skillfolio.providers.exports import as_folders
from skillfolio.providers.loaded import AgentView, view_of
from skillfolio.providers.origins import make_origin, origin_in, read_installs
from skillfolio.providers.roots import resolve_agent
from skillfolio.providers.skill_state import SkillState
from skillfolio.providers.usage.counting import Counted, Owned, count_usage, plugin_name
from skillfolio.providers.versions import Version, version_of
from skillfolio.skill.folders import ENTRY
from skillfolio.workbench.plans import Named

NOT_INSTALLED = "not installed"


def id_in(view: AgentView, skill: SkillState) -> str:
    return f"{view.agent.name}:{to_text(skill.path)}"


def count_in_views(views: Sequence[AgentView], successors: Mapping[Named, Named] | None, *, given: bool) -> Counted:
    """Only a live skill can answer to its name. `given`: the owner named the folders."""
    owned = []
    for view in views:
        for skill in (skill for skill in view.skills if skill.state == "live" and not skill.single_file):
            plugin = plugin_name(skill.place.plugin.label) if skill.place.plugin else ""
            name, folders = skill.name.removeprefix(f"{plugin}:"), (str(skill.path), skill.real)
            root = skill.place.label if given else ""
            owned.append(Owned(id_in(view, skill), name, folders, (view.agent.name,), plugin, root))
    return count_usage(owned, Machine.current(), successors)


@dataclass(frozen=True)
class AgentViews:
    views: list[AgentView]
    problems: tuple[Problem, ...]
    # By real folder.
    origins: Mapping[str, Origin]
    # From the temporary folder of each zip, which is gone by now, to the zip.
    zips: Mapping[Path, Path]
    usage: Usage | None = None
    # Both by agent. The first has those whose version could be read, and the second those that were to be asked.
    versions: Mapping[str, Version] = field(default_factory=dict)
    answers: Mapping[str, Answer] = field(default_factory=dict)

    def shown(self, path: Path | str) -> str:
        """A path as the owner knows it: what was unpacked lies under its zip's name."""
        text = to_text(path)
        for folder, archive in self.zips.items():
            text = text.replace(to_text(folder), to_text(archive))
        return text


def survey(
    names: Sequence[str],
    paths: Sequence[Path],
    glm_host: str,
    *,
    usage: bool = False,
    ask_agents: bool = False,
    successors: Mapping[Named, Named] | None = None,
) -> AgentViews:
    if ask_agents and paths:
        raise SkillfolioError("An agent can be asked only about its own folders.", "Leave out --ask or the folders.")
    is_asked_for = bool(names or paths)
    names = names or ([CUSTOM.name] if paths else list(AGENTS))
    agents = {agent.name: agent for agent in (resolve_agent(name, glm_host) for name in names)}
    machine, disk = Machine.current(), Disk(ConfigFiles())
    with as_folders(paths) as folders:
        for folder in (folder for folder in folders if not os.path.isdir(folder)):
            fault = "is neither a folder nor a zip" if os.path.exists(folder) else "does not exist"
            raise SkillfolioError(f"{folder} {fault}.", "Give a folder that holds skills, or a zip of one.")
        views = [view_of(agent, machine, disk, list(folders)) for agent in agents.values()]
        views = [view if is_asked_for or view.on_machine else _unmeasured(view) for view in views]
        origins = _origins(views, machine, disk)
        counts, log_problems = count_in_views(views, successors, given=bool(paths)) if usage else (None, ())
    zips = {folder: given for folder, given in folders.items() if folder != given}
    programs = {name: agent.program for name, agent in agents.items() if agent.program}
    versions = {name: version for name, program in programs.items() if (version := version_of(program, machine))}
    asked = [view for view in views if ask_agents and (is_asked_for or view.on_machine)]
    answers = {view.agent.name: ask(view, machine) for view in asked}
    return AgentViews(views, (*disk.files.problems, *log_problems), origins, zips, counts, versions, answers)


def _unmeasured(view: AgentView) -> AgentView:
    return replace(view, budget=replace(view.budget, entries=(), limit=None, basis=NOT_INSTALLED, overhead=0))


def _origins(views: list[AgentView], machine: Machine, disk: Disk) -> dict[str, Origin]:
    roots = {str(place.path) for view in views for place in view.places if place.exists and not place.plugin}
    locked = read_installs(roots, machine, disk.files).origins
    origins = {}
    for skill in {skill.real: skill for view in views for skill in view.skills if not skill.single_file}.values():
        if origin := locked.get(to_text(skill.real)):
            origins[skill.real] = origin
        elif plugin := skill.place.plugin:
            origins[skill.real] = make_origin("plugin", to_text(plugin.label))
        elif origin := origin_in(disk.entry(skill.path / ENTRY).fields):
            origins[skill.real] = origin
    return origins
