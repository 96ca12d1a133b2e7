"""The skills of a run, each beside its version in the baseline."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from skillfolio.contracts.failures import StageFailure
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.skill_ids import label_of
from skillfolio.skill.installer_files import has_hash
from skillfolio.skill.matching import Matching, match_skills
from skillfolio.workbench.pointers import Baseline
from skillfolio.workbench.store import Store


class SkillChange(NamedTuple):
    # None for an added skill.
    was: SkillRecord | None
    # None for a removed one.
    now: SkillRecord | None
    # The baseline's run.
    since: str

    @property
    def is_edit(self) -> bool:
        return bool(self.was and self.now and not has_hash(self.now, self.was.hash))


def _with_renames(matching: Matching) -> Matching:
    """Pair a removed skill with an added one of its root, if only those two share a body, description or name.

    Otherwise a new name would end the skill's alerts, and hide what it gained at the same time.
    """
    traits: tuple[Callable[[SkillRecord], str], ...] = (
        lambda skill: skill.fields.get("body", ""),
        lambda skill: skill.description,
        lambda skill: skill.name,
    )
    for trait in traits if matching.removed and matching.added else ():
        old, new = (_unique(skills, trait) for skills in (matching.removed, matching.added))
        pairs = [(was, new[key]) for key, was in old.items() if key in new]
        taken = {skill.path for pair in pairs for skill in pair}
        matching = matching._replace(
            moved=matching.moved + pairs,
            added=[skill for skill in matching.added if skill.path not in taken],
            removed=[skill for skill in matching.removed if skill.path not in taken],
        )
    return matching


def _unique(skills: Sequence[SkillRecord], trait: Callable[[SkillRecord], str]) -> dict[tuple[str, str], SkillRecord]:
    """Return, by their root's label and a trait, the skills that share those with no other."""
    keys = [(label_of(skill.id), trait(skill)) for skill in skills]
    counts = Counter(keys)
    return {key: skill for key, skill in zip(keys, skills, strict=True) if key[1] and counts[key] == 1}


class Changes:
    """`baselines` are by the key of this run's roots, oldest first."""

    def __init__(self, manifest: Manifest, baselines: Mapping[str, Baseline], store: Store) -> None:
        self.manifest = manifest
        self.earlier: dict[str, Manifest] = {}
        for address in dict.fromkeys(baseline.manifest for baseline in baselines.values()):
            # The inventory has reported a lost baseline.
            with suppress(StageFailure):
                self.earlier[address] = store.get(address, Manifest)
        self.baselines = {key: baseline for key, baseline in baselines.items() if baseline.manifest in self.earlier}
        self.since = max((baseline.run for baseline in self.baselines.values()), default="")
        self._before = {
            skill.path: (skill, baseline.run)
            for baseline in self.baselines.values()
            for skill in self.earlier[baseline.manifest].skills
            if baseline.root.key in skill.roots
        }
        before = [was for was, _ in self._before.values()]
        self._matching = _with_renames(match_skills(before, manifest.skills, manifest.out_of_reach))

    @cached_property
    def comparable(self) -> Manifest | None:
        """The newest baseline, unless it is of another project or of other folders, which have other lists."""
        if not (newest := max(self.baselines.values(), key=lambda baseline: baseline.run, default=None)):
            return None
        earlier = self.earlier[newest.manifest]
        own, theirs = (
            {root.key for root in side.scope.roots if root.scope in {"project", "path"}}
            for side in (self.manifest, earlier)
        )
        return (
            earlier
            if {self.baselines[key].root.key if key in self.baselines else key for key in own} == theirs
            else None
        )

    @cached_property
    def successors(self) -> dict[str, SkillRecord]:
        """Map the folder of each skill of the baseline to that skill now."""
        return {was.path: now for was, now in (*self._matching.stayed, *self._matching.moved)}

    @cached_property
    def predecessors(self) -> dict[str, SkillRecord]:
        """Map each present id to that skill in the baseline."""
        return {now.id: was for was, now in (*self._matching.stayed, *self._matching.moved)}

    @cached_property
    def skills(self) -> list[SkillChange]:
        """The skills that were edited, moved, added or removed. The first audit of a folder adds none."""
        matching = self._matching
        kept = [(was, now) for was, now in matching.stayed if not has_hash(now, was.hash)] + matching.moved
        # A plugin that is installed, or a skill that is linked in, brings its own root.
        arriving = {root.key for root in self.manifest.scope.roots if root.scope in {"plugin", "link"} and self.since}
        watched = arriving | self.baselines.keys()
        return [
            *(SkillChange(was, now, self._before[was.path][1]) for was, now in kept),
            *(SkillChange(None, now, self.since) for now in matching.added if watched.intersection(now.roots)),
            *(SkillChange(was, None, self._before[was.path][1]) for was in matching.removed),
        ]
