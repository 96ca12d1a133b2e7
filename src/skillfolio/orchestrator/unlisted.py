"""The skills that no agent would tell its model of, each with the reason."""

from collections.abc import Iterator

from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.paths import to_text
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.machine import Machine
from skillfolio.routing.entries import LeftOut
from skillfolio.workbench.store import Store

_MANUAL_ONLY = "disable-model-invocation"
_YES = frozenset({"true", "yes", "on", "1"})


def unlisted(manifest: Manifest, store: Store) -> Iterator[LeftOut]:
    """In an agent's own roots, that agent's rules decide. Elsewhere the frontmatter does."""
    readers = {root.key: root.agents for root in manifest.scope.roots if root.scope != "path"}
    reasons = _reasons({agent for agents in readers.values() for agent in agents})
    for skill in manifest.skills:
        ways = [(agent, skill.path) for root in skill.roots for agent in readers.get(root, ())]
        if said := [reasons[way] for way in ways if way in reasons]:
            if all(said):
                yield LeftOut(skill, said[0])
        elif store.get(skill.document, Document).value(_MANUAL_ONLY).lower() in _YES:
            yield LeftOut(skill, f"It is kept off the list by {_MANUAL_ONLY} in its frontmatter.")


def _reasons(agents: set[str]) -> dict[tuple[str, str], str]:
    """By agent and real folder; empty for a skill that is listed."""
    if not agents:
        return {}
    # Roots given by path are spared the import.
    from skillfolio.providers.disk import Disk
    from skillfolio.providers.view import view_of

    machine, disk = Machine.current(), Disk(ConfigFiles())
    return {
        (agent, to_text(skill.real)): "" if skill.listed else to_text(skill.reason or f"It is {skill.state}.")
        for agent in agents & AGENTS.keys()
        for skill in view_of(AGENTS[agent], machine, disk).skills
    }
