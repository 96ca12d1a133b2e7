"""Whether a skill is still as a run saw it. A pull can leave the last run behind the files and the wiki."""

import os
from functools import cached_property

from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.output.sharing import sanitized
from skillfolio.skill.discovery import Found, discover
from skillfolio.skill.model import Skill


class Checkout:
    def __init__(self, manifest: Manifest) -> None:
        self._scope = manifest.scope
        self._skills = {sanitized(skill.id): skill for skill in manifest.skills}
        self._roots = {sanitized(root.label): from_text(root.path) for root in manifest.scope.roots}

    @cached_property
    def _on_disk(self) -> dict[str, Found]:
        return discover(self._scope, ()).skills

    def differs(self, skill: str) -> bool:
        """Return whether the skill with this sanitized id has come, gone or changed since the run."""
        if audited := self._skills.get(skill):
            found = self._on_disk.get(from_text(audited.path))
            return found is None or Skill(found).hash != audited.hash
        root = self._roots.get(label_of(skill))
        return root is not None and os.path.join(root, from_text(place_of(skill))) in self._on_disk
