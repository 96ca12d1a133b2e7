"""What each skill costs in each agent's list, as an input of an audit."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from skillfolio.contracts.inventory import ListCosts
from skillfolio.contracts.paths import to_text
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Disk
from skillfolio.providers.list_entries import BYTES_A_TOKEN
from skillfolio.providers.loaded import AgentView, view_of
from skillfolio.skill.folders import PathFilter


def list_costs(
    agents: Iterable[Agent], machine: Machine, path_filter: PathFilter, given: Sequence[Path]
) -> dict[str, ListCosts]:
    """Return them by agent. `given` folders take the place of the agents' own roots."""
    # The inventory names what is wrong on the disk, so this walk's problems are dropped.
    disk = Disk(ConfigFiles(), path_filter)
    return {agent.name: _costs(view_of(agent, machine, disk, given)) for agent in agents}


def _costs(view: AgentView) -> ListCosts:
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
    )
