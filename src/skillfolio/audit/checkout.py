"""Whether a skill is still as a run saw it. A pull or a migration leaves the last run behind the files."""

import os
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from skillfolio.contracts.inventory import Manifest, Root
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.output.sharing import sanitized
from skillfolio.skill.discovery import Found, discover
from skillfolio.skill.model import Skill
from skillfolio.text.display import counted, listed

_MOST_NAMED = 12


def is_from_a_zip(folder: str) -> bool:
    """It was unpacked only while the audit ran. A later audit notices an edit by its hash."""
    return bool(re.search(r"[/\\]skillfolio-[0-9a-f]{16}[/\\]", folder)) and not os.path.exists(folder)


def changed_since_audit(skills: Collection[str]) -> str:
    count = counted(len(skills), "skill has", "skills have")
    return f"{count} changed since this audit: {listed(sorted(skills), _MOST_NAMED)}."


class Checkout:
    def __init__(self, manifest: Manifest) -> None:
        self._scope = manifest.scope
        self._skills = {sanitized(skill.id): skill for skill in manifest.skills}
        self._roots = {sanitized(root.label): from_text(root.path) for root in manifest.scope.roots}

    @cached_property
    def _on_disk(self) -> dict[str, Found]:
        return discover(self._scope, ()).skills

    def outdated(self) -> list[str]:
        """Return the ids of the skills that have come, gone or changed since the run."""
        return sorted({*self.changed(), *self.added(self._scope.roots).values()})

    def changed(self) -> list[str]:
        """Return the ids of the run's skills that have been edited or are gone."""
        return [
            skill.id for name, skill in self._skills.items() if not is_from_a_zip(skill.path) and self.differs(name)
        ]

    def added(self, roots: Collection[Root]) -> dict[Path, str]:
        """Return, by folder, the id of each skill that has come to these roots."""
        new = map(Path, self._on_disk.keys() - {from_text(skill.path) for skill in self._skills.values()})
        return {
            folder: f"{root.label}:{to_text(folder.relative_to(from_text(root.path)).as_posix())}"
            for folder in new
            for root in roots
            if folder.is_relative_to(from_text(root.path))
        }

    def differs(self, skill: str) -> bool:
        """Return whether the skill with this sanitized id has come, gone or changed since the run."""
        if audited := self._skills.get(skill):
            found = self._on_disk.get(from_text(audited.path))
            return found is None or Skill(found).hash != audited.hash
        root = self._roots.get(label_of(skill))
        return root is not None and os.path.join(root, from_text(place_of(skill))) in self._on_disk
