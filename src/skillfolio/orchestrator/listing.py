"""Which skills an agent would tell its model of, and in which words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.paths import to_text
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.machine import Machine
from skillfolio.routing.entries import Entry, LeftOut
from skillfolio.workbench.store import Store

if TYPE_CHECKING:
    from skillfolio.providers.standing import Standing

MANUAL_ONLY = "disable-model-invocation"
YES = frozenset({"true", "yes", "on", "1"})


class Listing:
    """In an agent's own roots, that agent's rules decide. Elsewhere the frontmatter does."""

    def __init__(self, manifest: Manifest, store: Store) -> None:
        self._manifest, self._store = manifest, store
        self._readers = {root.key: root.agents for root in manifest.scope.roots if root.scope != "path"}
        self._standings = _standings({agent for agents in self._readers.values() for agent in agents})

    def _of(self, skill: SkillRecord) -> "list[Standing]":
        ways = ((agent, skill.path) for root in skill.roots for agent in self._readers.get(root, ()))
        return [self._standings[way] for way in ways if way in self._standings]

    def left_out(self) -> Iterator[LeftOut]:
        for skill in self._manifest.skills:
            if found := self._of(skill):
                if not any(one.listed for one in found):
                    yield LeftOut(skill, to_text(found[0].reason or f"It is {found[0].state}."))
            elif self._store.get(skill.document, Document).value(MANUAL_ONLY).lower() in YES:
                yield LeftOut(skill, f"It is kept off the list by {MANUAL_ONLY} in its frontmatter.")

    def as_seen(self, entry: Entry) -> Entry:
        """With the most that any of its agents is told of it."""
        seen = [one.description for copy in entry.copies for one in self._of(copy) if one.listed]
        if not seen:
            return entry
        return entry._replace(skill=entry.skill.model_copy(update={"description": max(seen, key=len)}))


def _standings(agents: set[str]) -> "dict[tuple[str, str], Standing]":
    """By agent and real folder."""
    if not agents:
        return {}
    # Roots given by path are spared the import.
    from skillfolio.providers.disk import Disk
    from skillfolio.providers.view import view_of

    machine, disk = Machine.current(), Disk(ConfigFiles())
    return {
        (agent, to_text(skill.real)): skill
        for agent in agents & AGENTS.keys()
        for skill in view_of(AGENTS[agent], machine, disk).skills
    }
