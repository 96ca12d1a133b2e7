"""What each skill costs in each agent's list, as an input of an audit."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from skillfolio.contracts.inventory import ListCosts
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Disk
from skillfolio.providers.list_entries import BYTES_A_TOKEN
from skillfolio.providers.loaded import AgentView, view_of
from skillfolio.skill.folders import PathFilter, is_skill
from skillfolio.workbench.plans import Named
from skillfolio.workbench.successors import CopyOff


def list_costs(
    agents: Iterable[Agent],
    machine: Machine,
    path_filter: PathFilter,
    given: Sequence[Path],
    copies: Mapping[str, Sequence[CopyOff]],
) -> dict[str, ListCosts]:
    """Return them by agent. `given` folders take the place of the agents' own roots."""
    # The inventory names what is wrong on the disk, so this walk's problems are dropped.
    disk = Disk(ConfigFiles(), path_filter)
    return {agent.name: _costs(view_of(agent, machine, disk, given), copies.get(agent.name, ())) for agent in agents}


def stranded_copies(view: AgentView, copies: Sequence[CopyOff]) -> dict[str, Named]:
    """By the real folder of one copy each, the originals that are gone and of which the agent lists no copy."""
    skills = {to_text(path): skill for skill in view.skills for path in (skill.real, skill.path)} if copies else {}
    served = {original for copy, original in copies if copy.path in skills and skills[copy.path].listed}
    first: dict[Named, str] = {}
    for copy, original in copies:
        # Another project's skill is out of sight, and not gone.
        is_there = original.path in skills or is_skill(from_text(original.path))
        if copy.path in skills and not (is_there or original in served):
            first.setdefault(original, skills[copy.path].real)
    return {real: original for original, real in first.items()}


def _costs(view: AgentView, copies: Sequence[CopyOff]) -> ListCosts:
    budget, folders = view.budget, {skill.path for skill in view.skills}
    working = {skill.name for skill in view.skills if skill.state != "unloadable"}
    return ListCosts(
        skills={to_text(entry.skill.real): entry.tokens for entry in budget.entries if entry.skill},
        excess=max(0, budget.size - (budget.limit or budget.size)) // BYTES_A_TOKEN,
        has_descriptions=budget.has_descriptions,
        size=budget.size,
        limit=budget.limit,
        cut=sum(map(len, budget.cuts())),
        unloadable=tuple(
            skill.name
            for skill in view.skills
            if skill.state == "unloadable" and folders.isdisjoint(skill.path.parents) and skill.name not in working
        ),
        skipped={
            to_text(skill.real): to_text(skill.reason)
            for skill in view.skills
            if skill.state in {"unloadable", "shadowed"}
        },
        stranded={to_text(real): original.path for real, original in stranded_copies(view, copies).items()},
    )
