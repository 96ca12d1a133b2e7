"""Where an agent looks for skills on this machine."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.limits import in_force
from skillfolio.providers.agent_settings import AgentSettings
from skillfolio.providers.agents import AGENTS, GLM, agent_named
from skillfolio.providers.config_files import ConfigFiles, dig, strings
from skillfolio.providers.description import Agent, RootRule, ScopeName
from skillfolio.providers.machine import Machine
from skillfolio.providers.plugins import Plugin, find_plugins, skill_folders
from skillfolio.skill.checkout import placeholder_at
from skillfolio.skill.folders import CLUTTER, is_skill


@dataclass(frozen=True)
class Place:
    label: str
    path: Path
    scope: ScopeName
    owner: str
    plugin: Plugin | None = None
    note: str = ""
    any_depth: bool = False
    unconfirmed: bool = False

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.path)

    @property
    def live(self) -> bool:
        return self.plugin is None or self.plugin.live


def resolve_agent(name: str, glm_host: str) -> Agent:
    """A description by name. GLM's is that of the agent that hosts it."""
    agent = agent_named(name)
    if agent is not GLM:
        return agent
    host = agent_named(glm_host)
    if host.tier != "native":
        raise SkillfolioError(f"{host.name} cannot host GLM.", "Set glm_host to an agent such as claude-code.")
    roots = tuple(replace(rule, owner=rule.owner or host.name) for rule in host.roots)
    note = f"{GLM.note} These are those of {host.name}; set glm_host for another."
    return replace(host, name=GLM.name, tier=GLM.tier, roots=roots, note=note)


def places_of(agent: Agent, machine: Machine, files: ConfigFiles) -> list[Place]:
    """Strongest first, whether they exist or not."""
    places = places_under([rule for rule in agent.roots if not rule.after_plugins], agent, machine, files)
    for plugin in find_plugins(agent, machine, files):
        for folder in skill_folders(plugin, files) or [plugin.folder / "skills"]:
            within = Path(os.path.relpath(folder, plugin.folder)).as_posix()
            label = plugin.label if within in {"skills", "."} else f"{plugin.label}/{within}"
            places.append(Place(label, folder, "plugin", agent.name, plugin))
    return places + places_under([rule for rule in agent.roots if rule.after_plugins], agent, machine, files)


def places_under(rules: Sequence[RootRule], agent: Agent, machine: Machine, files: ConfigFiles) -> list[Place]:
    settings = AgentSettings(agent, machine, files)
    places: list[Place] = []
    for upwards, alike in groupby(rules, key=lambda rule: rule.search == "upwards"):
        found = [_declared(rule, settings) if rule.setting else fixed_places(rule, agent, machine) for rule in alike]
        # Every root of one folder comes before those of its parent.
        places += chain.from_iterable(zip(*found, strict=False) if upwards else found)
    # In the home folder, a project root is the user's root under another name.
    own = {place.path for place in places if place.scope != "project"}
    for place in places:
        if place.scope == "project" and (fault := placeholder_at(str(place.path))):
            files.report(place.path, fault.code, str(fault))
    return [place for place in places if place.scope != "project" or place.path not in own]


def _declared(rule: RootRule, settings: AgentSettings) -> Iterator[Place]:
    machine, owner = settings.machine, settings.agent.name
    top = machine.project_folders[-1]
    for found in settings.every(rule.setting, list):
        if found.file.in_project != (rule.scope == "project"):
            continue
        for text in strings([dig(item, "path") or item for item in found.value]):
            path = machine.as_written(text, found.file.base)
            # A project's settings come with a download, so they may not widen what is read.
            if found.file.in_project and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(top)):
                message = f"Its `{rule.setting}` names {text}, outside the project. To read it, give it by path."
                settings.files.report(found.file.path, "root-outside-project", message)
            else:
                name = path.parent.name if path.name == "skills" else path.name
                yield Place(f"{owner}-declared/{name}", path, rule.scope, owner, note=f"Named by {found}.")


def fixed_places(rule: RootRule, agent: Agent, machine: Machine) -> Iterator[Place]:
    """The places of a rule that needs no settings file."""
    if rule.setting or not machine.has(rule.path) or any(map(machine.environment.get, rule.unless)):
        return
    owner = rule.owner or agent.name
    label = f"{owner}-{rule.scope}"
    if rule.scope != "project":
        paths = machine.listed_in(rule.listed_in) if rule.listed_in else [machine.expand(rule.path, agent)]
        for path in paths:
            yield Place(label, path, rule.scope, owner, None, rule.note, rule.any_depth, rule.unconfirmed)
        return
    way_up = machine.project_folders
    for folder in {"here": way_up[:1], "top": way_up[-1:], "upwards": way_up}[rule.search]:
        below_top = "/".join((label, *folder.relative_to(way_up[-1]).parts))
        yield Place(below_top, folder / rule.path, rule.scope, owner, note=rule.note)


def is_installed(agent: Agent, machine: Machine) -> bool:
    """Whether its own folder is there, or a root that bears its name."""
    if agent.tier != "native":
        return False
    own_roots = (place for rule in agent.roots if not rule.owner for place in fixed_places(rule, agent, machine))
    return os.path.isdir(machine.expand("{config}", agent)) or any(place.exists for place in own_roots)


def installed_agents(machine: Machine) -> list[Agent]:
    return [agent for agent in AGENTS.values() if is_installed(agent, machine)]


def linked_skill_folders(folder: Path, depth: int | None) -> Iterator[Path]:
    """The links under a root that an agent follows to skills, searching `depth` levels."""
    levels = in_force().folder_depth if depth is None else depth
    seen = {folder.resolve()}
    for child in _subfolders(folder):
        yield from _links_to_skills(child, levels, seen)[1]


def _subfolders(folder: Path) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [folder / name for name in names if name not in CLUTTER and os.path.isdir(folder / name)]


def _links_to_skills(folder: Path, levels: int, seen: set[Path]) -> tuple[bool, list[Path]]:
    """Whether a skill lies at or under the folder, and the links that lead to one."""
    holds, links = is_skill(str(folder)), []
    # What a skill itself links to is its author's choice, not the owner's, so the search ends at a skill.
    if not holds and levels > 1 and (real := folder.resolve()) not in seen:
        seen.add(real)
        found = [_links_to_skills(child, levels - 1, seen) for child in _subfolders(folder)]
        holds, links = any(held for held, _ in found), [link for _, below in found for link in below]
    return holds, [folder, *links] if holds and folder.is_symlink() else links
