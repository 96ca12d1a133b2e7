"""Every asked-for agent's view of this machine, with what could not be read on the way."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.origin import Origin
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.usage import Usage
from skillfolio.providers.agents import AGENTS, CUSTOM
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.disk import Disk
from skillfolio.providers.given import as_folders
from skillfolio.providers.installers import read_installs
from skillfolio.providers.machine import Machine
from skillfolio.providers.places import resolve_agent
from skillfolio.providers.provenance import make_origin, origin_in
from skillfolio.providers.usage.views import count_in_views
from skillfolio.providers.view import View, view_of
from skillfolio.skill.folders import ENTRY


@dataclass(frozen=True)
class Survey:
    views: list[View]
    problems: tuple[Problem, ...]
    # By real folder.
    origins: Mapping[str, Origin]
    # From the temporary folder of each zip, which is gone by now, to the zip.
    zips: Mapping[Path, Path]
    usage: Usage | None = None

    def shown(self, path: Path | str) -> str:
        """A path as the owner knows it: what was unpacked lies under its zip's name."""
        text = to_text(path)
        for folder, archive in self.zips.items():
            text = text.replace(to_text(folder), to_text(archive))
        return text


def survey(names: Sequence[str], paths: Sequence[Path], glm_host: str, *, usage: bool = False) -> Survey:
    names = names or ([CUSTOM.name] if paths else list(AGENTS))
    agents = {agent.name: agent for agent in (resolve_agent(name, glm_host) for name in names)}
    machine, disk = Machine.current(), Disk(ConfigFiles())
    with as_folders(paths) as folders:
        for folder in (folder for folder in folders if not os.path.isdir(folder)):
            fault = "is neither a folder nor a zip" if os.path.exists(folder) else "does not exist"
            raise SkillfolioError(f"{folder} {fault}.", "Give a folder that holds skills, or a zip of one.")
        views = [view_of(agent, machine, disk, list(folders)) for agent in agents.values()]
        origins = _origins(views, machine, disk)
        counts, log_problems = count_in_views(views, given=bool(paths)) if usage else (None, ())
    zips = {folder: given for folder, given in folders.items() if folder != given}
    return Survey(views, (*disk.files.problems, *log_problems), origins, zips, counts)


def _origins(views: list[View], machine: Machine, disk: Disk) -> dict[str, Origin]:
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
