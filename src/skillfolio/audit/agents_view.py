"""The first lines of an audit: each agent that is over its budget, or cannot load a skill."""

from collections.abc import Callable

from skillfolio.contracts.inventory import Scope
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed


def print_agents_in_trouble(scope: Scope, screen: Screen, command: Callable[[str], str]) -> None:
    # A folder that was given by path may not be installed anywhere.
    if any(root.scope == "path" for root in scope.roots):
        return
    for agent, costs in (scope.lists or {}).items():
        if costs.limit and costs.size > costs.limit:
            size = f"{costs.size:,} of {costs.limit:,} characters"
            screen.line(
                (f"{agent}'s list is over its budget ({size}), so it cuts {counted(costs.cut, 'skill')}.", "yellow")
            )
            screen.line(f"To make it fit: {command('fit --usage')}", indent=2)
        if names := costs.unloadable:
            screen.line((f"{agent} cannot load {counted(len(names), 'skill')}: {listed(names, 3)}.", "yellow"))
            screen.line(f"To see why: skillfolio providers --provider {agent}", indent=2)
