"""Find a skill by what the owner types, and its version at an earlier run."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.history.contents import Snapshot
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Manifest, SkillRecord, file_changes
from skillfolio.contracts.paths import from_text, is_within, to_text
from skillfolio.contracts.skill_ids import endings_of
from skillfolio.skill.discovery import discover
from skillfolio.skill.files import read_file
from skillfolio.skill.folders import PathFilter, Remarks, list_package
from skillfolio.text.display import listed
from skillfolio.workbench.history import Version
from skillfolio.workbench.settings import real_path
from skillfolio.workbench.workbench import Workbench


class Comparison(NamedTuple):
    """A skill at an earlier run, and on the disk now. Either side is None where the skill is absent."""

    id: str
    path: str
    run: str
    was: SkillRecord | None
    now: Snapshot | None

    @property
    def differs(self) -> bool:
        return bool(file_changes(self.was.files if self.was else (), self.now.files if self.now else ()))


def _named(word: str, folder: str, skills: list[tuple[str, SkillRecord]]) -> set[str]:
    return (
        {path for path, skill in skills if word == skill.id}
        or {path for path, skill in skills if folder == skill.path}
        or {path for path, skill in skills if word in (skill.name, skill.folder, *endings_of(skill.id))}
    )


class Timeline:
    """The skills of the last accepted run's roots, with the removed ones."""

    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench
        self.run = workbench.load_run()
        self.manifest = workbench.store.get(self.run.artifacts["manifest"], Manifest)
        self._audited = {skill.path: skill for skill in self.manifest.skills}
        self._path_filter = PathFilter(self.manifest.scope)
        self._skills_by_run: dict[str, dict[str, SkillRecord]] = {}
        self._roots = {root.key for root in self.manifest.scope.roots}
        self.versions: dict[str, list[Version]] = defaultdict(list)
        for version in workbench.history.versions():
            if version.path in self._audited or (version.record and self._roots.intersection(version.record.roots)):
                self.versions[version.path].append(version)

    @cached_property
    def _latest(self) -> dict[str, SkillRecord]:
        ended = {path: version.record for path, own in self.versions.items() for version in own[::-1] if version.record}
        return ended | self._audited

    def find(self, reference: str) -> str:
        """Return the folder of the skill that has this id, path or name."""
        folder = to_text(real_path(reference)).removesuffix(f"{os.sep}SKILL.md")
        word = reference.rstrip("/")
        # What a skill was called before a move counts only if no skill is called so now.
        former = [(path, old.record) for path, own in self.versions.items() for old in own if old.record]
        found = _named(word, folder, list(self._latest.items())) or _named(word, folder, former)
        if len(found) > 1:
            cause = f"{reference} could be {listed(sorted(self._latest[path].id for path in found), 6)}."
            raise SkillfolioError(cause, "Give one of these ids, or the skill's folder.")
        if not found:
            cause = f"The last audit and its history have no skill {reference}."
            raise SkillfolioError(cause, "Give an id, a name or a folder. If it is in another root, audit that first.")
        return found.pop()

    def compare(self, path: str, run: str | None) -> Comparison:
        """Compare the disk with a run, or by default with the newest version that is different."""
        name, now = self._latest[path].id if path in self._latest else self._new_id(path), self._snapshot(path)
        if run:
            return Comparison(name, path, run, self._at(path, run), now)
        known = [(self.run.id, self._audited.get(path)), *((old.run, old.record) for old in self.versions[path])]
        comparisons = [Comparison(name, path, seen, record, now) for seen, record in known]
        return next((comparison for comparison in comparisons if comparison.differs), comparisons[0])

    def compare_all(self, run: str | None) -> list[Comparison]:
        """Compare the disk with a run. By default that is the last one, or if nothing differs, the one before it."""
        paths = {*self._latest, *map(to_text, discover(self.manifest.scope, ()).skills)}
        found = [self.compare(path, run or self.run.id) for path in paths]
        if not run and not any(comparison.differs for comparison in found):
            found = [self.compare(version.path, version.run) for version in self._ended_by_last_run()]
        return sorted((comparison for comparison in found if comparison.differs), key=lambda entry: entry.id)

    def _ended_by_last_run(self) -> Iterator[Version]:
        return (version for own in list(self.versions.values()) for version in own if version.ended == self.run.id)

    def _at(self, path: str, run: str) -> SkillRecord | None:
        later = [version for version in self.versions[path] if version.run >= run]
        record = later[-1].record if later else self._audited.get(path)
        if not self._workbench.has_run(run) and run in self._runs_of_versions:
            return record
        if run not in self._skills_by_run:
            self._skills_by_run[run] = {skill.path: skill for skill in self._manifest_of(run).skills}
        skills = self._skills_by_run[run]
        # The history knows where a skill lay before it moved.
        return skills.get(record.path if record else path) or skills.get(path, record if later else None)

    def _manifest_of(self, run: str) -> Manifest:
        if not (address := self._workbench.load_run(run).artifacts.get("manifest")):
            raise SkillfolioError(f"The run {run} read no skills.", "Give another run.")
        manifest = self._workbench.store.get(address, Manifest)
        if self._roots.isdisjoint(root.key for root in manifest.scope.roots):
            raise SkillfolioError(f"The run {run} is of other roots than the last audit.", "Give another run.")
        return manifest

    @cached_property
    def _runs_of_versions(self) -> set[str]:
        return {version.run for own in self.versions.values() for version in own}

    def _snapshot(self, path: str) -> Snapshot | None:
        if not os.path.lexists(folder := from_text(path)) or self._is_left_behind(path):
            return None
        remarks = Remarks()
        files = list_package(folder, self._path_filter, remarks).files
        if problem := next((problem for problem in remarks.problems if problem.blocking), None):
            raise SkillfolioError(f"{problem.path} cannot be compared.", problem.message)
        records = tuple(sorted(read_file(name, real)[0] for name, real in files.items()))
        return Snapshot(path, records) if records else None

    def _is_left_behind(self, path: str) -> bool:
        """Return whether a folder is of a plugin's earlier version, which stays on the disk but is not in use."""
        if path in self._audited or path not in self._latest:
            return False
        roots = [root for root in self.manifest.scope.roots if root.key in self._latest[path].roots]
        return all(root.scope == "plugin" and (root.retired or not is_within(path, root.path)) for root in roots)

    def _new_id(self, path: str) -> str:
        root = next((root for root in self.manifest.scope.roots if is_within(path, root.path)), None)
        return f"{root.label}:{Path(path).relative_to(root.path).as_posix()}" if root else path
