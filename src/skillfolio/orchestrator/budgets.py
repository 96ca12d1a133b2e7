"""The skill list of each agent that a run's roots belong to."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.inventory import Manifest, Root
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.providers.agents import AGENTS, CUSTOM
from skillfolio.providers.budget import Budget
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Disk
from skillfolio.providers.machine import Machine
from skillfolio.providers.view import view_of


class AgentBudget(NamedTuple):
    agent: Agent
    # None where none of the run's skills is in this agent's reach any more.
    budget: Budget | None
    # False if its folders were since given skills, or lost some.
    same_skills: bool


def budgets_of(manifest: Manifest) -> Iterator[AgentBudget]:
    """By each agent's own rules, which read the disk: a run does not hold an agent's settings."""
    roots = [root for root in manifest.scope.roots if not root.retired]
    machine, disk = Machine.current(), Disk(ConfigFiles())
    known = {skill.path for skill in manifest.skills}
    for name in sorted({agent for root in roots for agent in root.agents} & AGENTS.keys() - {CUSTOM.name}):
        agent, its_roots = AGENTS[name], [root for root in roots if name in root.agents]
        given = [Path(from_text(root.path)) for root in its_roots if root.scope == "path"]
        view = view_of(agent, replace(machine, cwd=_working_folder(agent, its_roots, machine)), disk, given)
        seen = {to_text(skill.real): skill.listed for skill in view.skills if not skill.single_file}
        its_skills = [skill.path for skill in manifest.skills if name in skill.agents]
        is_gone = its_skills and seen.keys().isdisjoint(its_skills)
        lost = any(not os.path.isdir(from_text(path)) for path in its_skills if path not in seen)
        gained = any(listed and path not in known for path, listed in seen.items())
        yield AgentBudget(agent, None if is_gone else view.budget, not (lost or gained))


def _working_folder(agent: Agent, roots: Sequence[Root], machine: Machine) -> Path:
    """The project that was audited, wherever the report is asked for. Without one, a folder that is no project."""
    ends = [Path(rule.path).parts for rule in agent.roots if rule.scope == "project" and rule.path]
    paths = [Path(from_text(path)) for root in roots if root.scope == "project" for path in (root.path, *root.aliases)]
    projects = [path.parents[len(end) - 1] for path in paths for end in ends if path.parts[-len(end) :] == end]
    return max(projects, key=lambda project: len(project.parts), default=Path(machine.home.anchor))
