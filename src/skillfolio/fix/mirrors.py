"""Bring mirrors back in step with their canonical skills. A mirror's own edit or extra file is never lost unasked."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.fixable import Tier
from skillfolio.checks.lifecycle.drift import Copy, mirror_drift
from skillfolio.checks.lifecycle.project import MIRRORS, Project
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.limits import in_force
from skillfolio.contracts.limits import refusal as past_limit
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.fix.plan import FileRepair, Item, RepairPlan
from skillfolio.fix.working import RepairedSkill
from skillfolio.migration.changes import ThroughLink
from skillfolio.projects import git
from skillfolio.skill.checkout import find_fault, may_have_fault
from skillfolio.skill.folders import ENTRY, size_of
from skillfolio.skill.text_file import TextFile
from skillfolio.text.display import listed
from skillfolio.workbench.settings import real_path


class Versions:
    """The earlier versions of canonical files, asked of git once for each folder."""

    def __init__(self) -> None:
        self._objects: dict[Path, set[bytes]] = {}

    def is_outdated(self, mirror: Path, canonical: Path) -> bool:
        """Return whether a mirror's file is shown to be the canonical one, as it is or as it was."""
        data, current = mirror.read_bytes(), canonical.read_bytes()
        if data == current or (b"\0" not in data and data.splitlines() == current.splitlines()):
            return True
        blobs = git.blob_ids(data)
        # A mirror from which lines were deleted looks the same, but is the later of the two.
        # Committed files have the time of the checkout, which says nothing.
        is_earlier = mirror.stat().st_mtime_ns < canonical.stat().st_mtime_ns
        if is_earlier and _only_lacks_lines(data, current) and self._committed(mirror.parent).isdisjoint(blobs):
            return True
        return not self._committed(canonical.parent).isdisjoint(blobs)

    def _committed(self, folder: Path) -> set[bytes]:
        if folder not in self._objects:
            self._objects[folder] = _objects_under(folder)
        return self._objects[folder]


def _only_lacks_lines(data: bytes, current: bytes) -> bool:
    remaining = iter(current.splitlines())
    return all(line in remaining for line in data.splitlines())


def _objects_under(folder: Path) -> set[bytes]:
    repository = git.repository_of(folder)
    if repository is None:
        return set()
    try:
        listing = git.run(repository, "--literal-pathspecs", "rev-list", "--objects", "HEAD", "--", folder)
    except git.GitError:
        # Without a history nothing is shown, so the owner is asked.
        return set()
    return {line.partition(b" ")[0] for line in listing.splitlines()}


_RUN_BITS = 0o111


class _Pending(NamedTuple):
    """A copy that is yet to be offered. Its paths are real."""

    # The skill's folder in the mirror.
    skill: Path
    source: Path
    place: Path
    change: FileRepair


def mirror_roots(project: Project) -> dict[Path, Path]:
    """The real folder of each mirror that may be written: one that the owner named, or that stays in the project."""
    defaults = {project.folder / mirror for mirror in MIRRORS}
    top, canonical = real_path(project.folder), real_path(project.canonical)
    real = {mirror: real_path(mirror) for mirror in project.mirrors}
    return {
        mirror: path
        for mirror, path in real.items()
        if (mirror not in defaults or path.is_relative_to(top))
        and not (path.is_relative_to(canonical) or canonical.is_relative_to(path))
    }


def folders_to_write(project: Project) -> list[Path]:
    """Each mirror root, from the first folder on the way to it that has yet to be made."""
    return [
        next((folder for folder in reversed(root.parents) if not os.path.lexists(folder)), root)
        for root in mirror_roots(project).values()
    ]


def repair_mirrors(plan: RepairPlan, project: Project) -> int:
    """Returns the number of drifts that no copy can end."""
    drifts, roots = mirror_drift(project), mirror_roots(project)
    copies = {*(copy for drift in drifts for copy in drift.copies), *_copies_of_repairs(plan, project)}
    repaired = {
        work.folder / work.renamed.get(name, name): (work, name)
        for work in plan.repaired.values()
        for name in work.edited
    }
    pending: list[_Pending] = []
    # Both sides of every copy are held in memory, to be shown and backed up.
    if sum(size_of(str(path)) for copy in copies for path in copy) > in_force().change_bytes:
        raise past_limit(f"The repair of the mirrors of {to_text(project.folder)}", "change_bytes")
    for copy in sorted(copies):
        inner, source = copy.canonical.relative_to(project.canonical), real_path(copy.canonical)
        root = copy.mirror.parents[len(inner.parts) - 1]
        place = real_path(copy.mirror)
        if place == source:
            continue
        home = next((real for real in roots.values() if place == real / inner), None)
        if refusal := ThroughLink(copy.mirror) if home is None else _obstacle(place):
            plan.refused[root / inner.parts[0]] = refusal
        elif home and (change := _change(source, place, repaired.get(source))):
            work, name = repaired.get(source, (None, ""))
            pending.append(_Pending(home / inner.parts[0], work.folder / name if work else source, place, change))
    _offer(plan, project, _without_ignored(plan, _without_faulty(plan, project, pending)))
    mended = {copy.mirror for copy in copies}
    return sum(not drift.copies and mended.isdisjoint({drift.mirror, drift.mirror / ENTRY}) for drift in drifts)


def _without_faulty(plan: RepairPlan, project: Project, pending: list[_Pending]) -> list[_Pending]:
    """Leave out each copy of a file that a checkout or a merge left unfinished."""
    sound = []
    for copy in pending:
        folder, name = project.canonical / copy.skill.name, copy.place.relative_to(copy.skill).as_posix()
        if may_have_fault(copy.change.after) and (fault := find_fault(str(folder), TextFile(name, copy.change.after))):
            plan.refused[copy.source] = RefusedLayout(f"{to_text(copy.source)} is not copied. {fault.cause}", fault.fix)
        else:
            sound.append(copy)
    return sound


def _without_ignored(plan: RepairPlan, pending: list[_Pending]) -> list[_Pending]:
    """Leave out each copy of a file that git ignores to a path that it does not, where it could be committed."""
    try:
        ignored = git.ignored(path for copy in pending for path in (copy.source, copy.place))
    except git.GitError as error:
        plan.refused |= {copy.skill: RefusedLayout(error.cause, error.remedy) for copy in pending[:1]}
        return []
    for copy in pending:
        if copy.source in ignored and copy.place not in ignored:
            cause = f"git ignores {to_text(copy.source)} but not {to_text(copy.place)}, so it is not copied there."
            plan.refused[copy.place] = RefusedLayout(cause, "Add the mirror's path to .gitignore, and run again.")
    return [copy for copy in pending if copy.place not in plan.refused]


def _offer(plan: RepairPlan, project: Project, pending: list[_Pending]) -> None:
    """Offer each skill's copies as one safe repair, and those that may replace an edit as a risky one."""
    versions = Versions()
    groups: dict[tuple[Path, Tier], list[_Pending]] = {}
    for copy in pending:
        is_safe = copy.change.before in {None, copy.change.after} or versions.is_outdated(copy.change.path, copy.source)
        groups.setdefault((copy.skill, "safe" if is_safe else "risky"), []).append(copy)
    for (skill, tier), copies in groups.items():
        names = listed([to_text(copy.place.relative_to(skill)) for copy in copies], 3)
        summary = f"Copy {names} from {project.shown(project.canonical / skill.name)}"
        summary += "." if tier == "safe" else ", over what may be the mirror's own edit."
        plan.offer(Item("mirror", tier, skill, skill, (), summary, tuple(copy.change for copy in copies)))


def _copies_of_repairs(plan: RepairPlan, project: Project) -> Iterator[Copy]:
    for member in project.members.values():
        for work in (work for work in plan.repaired.values() if is_within(work.found.folder, member.real)):
            entry = work.renamed.get(work.found.entry, work.found.entry)
            if entry != ENTRY or not work.skill.frontmatter.fields:
                continue
            # A canonical skill that could not be read before had none of its drifts found.
            for name in work.edited if member.fields else work.skill.records:
                inner = member.folder.name / work.folder.relative_to(member.real) / work.renamed.get(name, name)
                yield from (Copy(project.canonical / inner, root / inner) for root in project.mirrors)


def _obstacle(place: Path) -> RefusedLayout | None:
    nearest = next(path for path in (place, *place.parents) if os.path.lexists(path))
    if nearest.is_file() if nearest == place else nearest.is_dir():
        return None
    kind = "file" if nearest == place else "folder"
    return RefusedLayout(f"{to_text(nearest)} is in the way of a {kind} of that name.", "Move it, and run again.")


def _change(source: Path, place: Path, repaired: tuple[RepairedSkill, str] | None) -> FileRepair | None:
    on_disk = repaired[0].folder / repaired[1] if repaired else source
    data, mode = repaired[0].data(repaired[1]) if repaired else source.read_bytes(), on_disk.stat().st_mode & 0o777
    if repaired and on_disk.name != place.name:
        # The mirror of a misnamed file is renamed with it.
        old = place.with_name(on_disk.name)
        if old.is_file() and not old.is_symlink() and place.name not in os.listdir(place.parent):
            return FileRepair(old, old.read_bytes(), data, new_path=place)
    if not place.exists():
        return FileRepair(place, None, data, new_mode=mode)
    before, own = place.read_bytes(), place.stat().st_mode & 0o7777
    new_mode = own & ~_RUN_BITS | mode & _RUN_BITS if (own ^ mode) & 0o100 else None
    return FileRepair(place, before, data, new_mode=new_mode) if before != data or new_mode else None
