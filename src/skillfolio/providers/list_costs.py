"""What each skill costs in each agent's list, as an input of an audit."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from skillfolio.contracts.inventory import ListCosts
from skillfolio.contracts.paths import to_text
from skillfolio.providers.budget import Budget
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Disk
from skillfolio.providers.list_entries import BYTES_A_TOKEN
from skillfolio.providers.loaded import view_of
from skillfolio.skill.folders import PathFilter


def list_costs(
    agents: Iterable[Agent], machine: Machine, path_filter: PathFilter, given: Sequence[Path]
) -> dict[str, ListCosts]:
    """Return them by agent. `given` folders take the place of the agents' own roots."""
    # The inventory names what is wrong on the disk, so this walk's problems are dropped.
    disk = Disk(ConfigFiles(), path_filter)
    return {agent.name: _costs(view_of(agent, machine, disk, given).budget) for agent in agents}


def _costs(budget: Budget) -> ListCosts:
    return ListCosts(
        skills={to_text(entry.skill.real): entry.tokens for entry in budget.entries if entry.skill},
        excess=max(0, budget.size - (budget.limit or budget.size)) // BYTES_A_TOKEN,
        has_descriptions=budget.has_descriptions,
    )
