"""The first lines of an audit: each agent that is over its budget, or cannot load a skill."""

from collections.abc import Callable

from skillfolio.audit.skill_lists import budgets_of
from skillfolio.contracts.inventory import Manifest
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed


def print_agents_in_trouble(manifest: Manifest, screen: Screen, command: Callable[[str], str]) -> None:
    # A folder that was given by path may not be installed anywhere.
    own = {agent for root in manifest.scope.roots if root.scope != "path" for agent in root.agents}
    for agent, budget, _, unloadable in budgets_of(manifest) if own else ():
        if agent.name in own and budget and budget.over and budget.limit:
            size = f"{budget.size:,} of {budget.limit:,} characters"
            cut = sum(map(len, budget.cuts()))
            screen.line(
                (f"{agent.name}'s list is over its budget ({size}), so it cuts {counted(cut, 'skill')}.", "yellow")
            )
            screen.line(f"To make it fit: {command('fit --usage')}", indent=2)
        if agent.name in own and unloadable:
            screen.line(
                (f"{agent.name} cannot load {counted(len(unloadable), 'skill')}: {listed(unloadable, 3)}.", "yellow")
            )
            screen.line(f"To see why: skillfolio providers --provider {agent.name}", indent=2)
