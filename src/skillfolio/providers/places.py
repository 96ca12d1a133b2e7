"""Where an agent looks for skills on this machine."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.providers.agents import AGENTS, GLM, agent_named
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.description import Agent, RootRule, ScopeName
from skillfolio.providers.machine import Machine
from skillfolio.providers.plugins import Plugin, find_plugins, skill_folders
from skillfolio.skill.folders import CLUTTER, MAX_DEPTH, is_skill


@dataclass(frozen=True)
class Place:
    label: str
    path: Path
    scope: ScopeName
    owner: str
    plugin: Plugin | None = None
    note: str = ""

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
    places = [place for rule in agent.roots for place in _places_by(rule, agent, machine)]
    # In the home folder, a project root is the user's root under another name.
    own = {place.path for place in places if place.scope != "project"}
    places = [place for place in places if place.scope != "project" or place.path not in own]
    for plugin in find_plugins(agent, machine, files):
        for folder in skill_folders(plugin, files) or [plugin.folder / "skills"]:
            within = Path(os.path.relpath(folder, plugin.folder)).as_posix()
            label = plugin.label if within in {"skills", "."} else f"{plugin.label}/{within}"
            places.append(Place(label, folder, "plugin", agent.name, plugin))
    return places


def _places_by(rule: RootRule, agent: Agent, machine: Machine) -> Iterator[Place]:
    if any(machine.environment.get(variable) for variable in rule.unless):
        return
    owner = rule.owner or agent.name
    label = f"{owner}-{rule.scope}"
    if rule.scope != "project":
        paths = machine.listed_in(rule.listed_in) if rule.listed_in else [machine.expand(rule.path, agent)]
        yield from (Place(label, path, rule.scope, owner, note=rule.note) for path in paths)
        return
    chain = machine.project_folders
    for folder in {"here": chain[:1], "top": chain[-1:], "upwards": chain}[rule.search]:
        below_top = "/".join((label, *folder.relative_to(chain[-1]).parts))
        yield Place(below_top, folder / rule.path, rule.scope, owner, note=rule.note)


def is_installed(agent: Agent, machine: Machine) -> bool:
    """Whether its own folder is there, or a root that bears its name."""
    if agent.tier != "native":
        return False
    own_roots = (place for rule in agent.roots if not rule.owner for place in _places_by(rule, agent, machine))
    return os.path.isdir(machine.expand("{config}", agent)) or any(place.exists for place in own_roots)


def installed_agents(machine: Machine) -> list[Agent]:
    return [agent for agent in AGENTS.values() if is_installed(agent, machine)]


def linked_skill_folders(folder: Path, depth: int | None) -> Iterator[Path]:
    """The links under a root that an agent follows to skills, searching `depth` levels."""
    levels = MAX_DEPTH if depth is None else depth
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
