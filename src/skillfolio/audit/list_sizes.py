"""The size of each agent's skill list in a run, for comparing it with the baseline's."""

from typing import NamedTuple

from skillfolio.contracts.inventory import Manifest
from skillfolio.providers.agents import CUSTOM
from skillfolio.text.cost import listing_tokens


class ListSize(NamedTuple):
    skills: int
    tokens: int
    # Of its budget. None where no budget is known.
    share: float | None = None


def list_sizes(manifest: Manifest | None) -> dict[str, ListSize]:
    """Where no agent was measured, all skills count as one list."""
    if manifest is None:
        return {}
    if not (lists := manifest.scope.lists):
        tokens = sum(listing_tokens(skill.name, skill.description) for skill in manifest.skills)
        return {CUSTOM.name: ListSize(len(manifest.skills), tokens)}
    return {
        agent: ListSize(
            len(costs.skills), sum(costs.skills.values()), costs.size / costs.limit if costs.limit else None
        )
        for agent, costs in lists.items()
    }
