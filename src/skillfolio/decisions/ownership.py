"""Which project a record's skills belong to, so that it never answers for another with the same folder names."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from skillfolio.contracts.decisions import StoredRecord
from skillfolio.contracts.inventory import Fingerprint, Manifest, SkillRecord
from skillfolio.contracts.paths import from_text, is_within
from skillfolio.projects.locate import fingerprint, is_same_project, main_checkout, project_of, short_hash
from skillfolio.workbench.pointers import Pointers


def owner_of(skill: SkillRecord, manifest: Manifest) -> Fingerprint:
    """Return the fingerprint of a skill's project, or else of its root."""
    if project := project_of(_folder(skill).parent):
        return fingerprint(project)
    roots = [root.path for root in manifest.scope.roots if is_within(skill.path, root.path)]
    return Fingerprint(folder=short_hash(from_text(min(roots, default=skill.path))), project=False)


def _folder(skill: SkillRecord) -> Path:
    return Path(from_text(skill.path))


def _lies_in(path: Path, owner: Fingerprint) -> bool:
    return owner.folder in map(short_hash, (path, *path.parents))


class Ownership:
    def __init__(
        self,
        manifest: Manifest,
        pointers: Pointers,
        workbench: Path,
        owners_when_decided: Callable[[str], Mapping[str, Fingerprint]],
    ) -> None:
        """`owners_when_decided` serves records that name no owners. It takes a record's id."""
        self._manifest, self._pointers, self._workbench = manifest, pointers, workbench
        self._owners_when_decided = owners_when_decided
        self._projects: dict[Path, Path | None] = {}
        self._in_run: dict[Fingerprint, bool] = {}

    def _owner(self, filed: StoredRecord, member: str) -> Fingerprint | None:
        return (filed.record.belongs_to or self._owners_when_decided(filed.record.id)).get(member)

    def _project(self, folder: Path) -> Path | None:
        if folder not in self._projects:
            self._projects[folder] = project_of(folder)
        return self._projects[folder]

    @cached_property
    def _folders(self) -> set[Path]:
        """The run's roots, and the folders that hold its skills."""
        roots = {Path(from_text(root.path)) for root in self._manifest.scope.roots}
        return roots | {Path(from_text(path)) for path in {os.path.dirname(s.path) for s in self._manifest.skills}}

    @cached_property
    def _originals(self) -> dict[str, Path]:
        return {short_hash(main_checkout(project)): project for project in self._pointers.known_projects()}

    def _owns(self, owner: Fingerprint, folder: Path) -> bool:
        if not owner.project:
            return _lies_in(folder, owner)
        project = self._project(folder)
        return project is not None and is_same_project(owner, project, self._originals.get(owner.folder))

    def _is_in_run(self, owner: Fingerprint) -> bool:
        if owner not in self._in_run:
            self._in_run[owner] = any(self._owns(owner, folder) for folder in self._folders)
        return self._in_run[owner]

    def _is_beside(self, filed: StoredRecord, folder: Path) -> bool:
        """A record that is kept with the skills travels with them, into a copy without git too."""
        records = Path(from_text(filed.path)).parent
        if records.is_relative_to(self._workbench):
            return False
        project = self._project(folder)
        return project in {self._project(records), records.parent} if project else folder.is_relative_to(records.parent)

    def admits(self, filed: StoredRecord, member: str, skill: SkillRecord) -> bool:
        """Whether a skill may be that member. It may have moved, but not from one project to another."""
        owner, folder = self._owner(filed, member), _folder(skill).parent
        if owner is None or self._owns(owner, folder) or self._is_beside(filed, folder):
            return True
        in_projects = [owner.project, self._project(folder) is not None]
        return not any(in_projects) or (not all(in_projects) and self._is_in_run(owner))

    def is_foreign(self, filed: StoredRecord) -> bool:
        """Whether the record is about a project that this run did not read."""
        owners = {self._owner(filed, member) for member in filed.record.source_hashes}
        unread = any(owner and owner.project and not self._is_in_run(owner) for owner in owners)
        return unread and not any(self._is_beside(filed, folder) for folder in self._folders)

    def decided_in(self, filed: StoredRecord, member: str, skill: SkillRecord) -> str | None:
        """Return the root that a record was made on, if that is still there and the skill is only a copy from it."""
        owner = self._owner(filed, member)
        if owner is None or owner.project or self._is_in_run(owner) or self._is_beside(filed, _folder(skill).parent):
            return None
        roots = (baseline.root.path for baseline in self._pointers.baselines.values())
        found = (root for root in roots if short_hash(from_text(root)) == owner.folder)
        return None if _lies_in(_folder(skill), owner) else next(filter(os.path.isdir, map(from_text, found)), None)
