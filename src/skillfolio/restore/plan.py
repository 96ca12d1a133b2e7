"""What a restore would write, and what it cannot."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.alerts.storage import alerts_file, read_alerts
from skillfolio.audit.history.contents import Snapshot, content_of, location_of, on_disk
from skillfolio.audit.history.diffs import FileDiff, diff_contents
from skillfolio.audit.history.edits import VersionLines, possible_bases
from skillfolio.audit.history.own_writes import OwnWrites
from skillfolio.audit.history.timeline import Comparison, Timeline
from skillfolio.contracts.alerts import AlertKind
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import FileRecord, SkillRecord
from skillfolio.contracts.paths import from_text, is_within
from skillfolio.migration.changes import Draft, observe
from skillfolio.migration.guards import require_allowed
from skillfolio.restore.merge import merge_file, shared_lines
from skillfolio.restore.unmasking import unmasked
from skillfolio.secrets.redaction import MASK
from skillfolio.skill.text_file import TextFile
from skillfolio.text.display import listed
from skillfolio.workbench.history import Content
from skillfolio.workbench.workbench import Workbench

_RISKS = {AlertKind.DANGER, AlertKind.TOOLS, AlertKind.HOOK}
_NOT_KEPT = "The history does not hold this version of it."


@dataclass
class RestorePlan:
    skill: str
    path: str
    # The run whose version comes back.
    run: str
    draft: Draft
    files: list[FileDiff] = field(default_factory=list)
    # Each file that stays as it is, with the reason.
    left_out: dict[str, str] = field(default_factory=dict)
    # Files that both sides changed in one place. Their diffs show the markers, which are never written.
    conflicts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class RestoreOptions(NamedTuple):
    merge: bool
    keep_both: bool
    # Whether a file that is kept masked is written with its masks.
    masked: bool


def plan_restore(reference: str, run: str | None, workbench: Workbench, options: RestoreOptions) -> RestorePlan:
    timeline, (merge, keep_both, masked) = Timeline(workbench), options
    path = timeline.find(reference)
    if merge and run is None:
        alerts = read_alerts(alerts_file(workbench, timeline.run.id))
        run = max(
            (alert.since for alert in alerts if (alert.kind, alert.path) == (AlertKind.LOST_EDIT, path)), default=None
        )
    comparison = timeline.compare(path, run)
    if (was := comparison.was) is None:
        cause = f"{comparison.id} did not exist at the run {comparison.run}, so there is no version to put back."
        raise SkillfolioError(cause, "To remove the skill, delete its folder.")
    if comparison.now is None and os.path.lexists(from_text(os.path.join(path, was.entry))):
        cause = f"{comparison.id} is only in a version of its plugin that is no longer in use."
        raise SkillfolioError(cause, f"To keep the skill, copy {path} into a folder of your own skills.")
    planner = _Planner(comparison, was, _root_of(path, timeline), workbench, masked=masked)
    if comparison.now and not (run or merge):
        anyway = f"To put that version back: skillfolio restore {shlex.quote(comparison.id)} --run {comparison.run}"
        if OwnWrites(workbench.path).restored(was, comparison.now):
            planner.plan.notes.append(
                f"It is already restored: the version before is the one that a restore replaced. {anyway}"
            )
            return planner.plan
        if ended := _risks(was, comparison.run, workbench) - _risks(was, timeline.run.id, workbench):
            cause = f"The version before the latest change had an alert that has ended since: {listed(sorted(ended))}."
            raise SkillfolioError(cause, anyway)
    if merge and comparison.now:
        bases = possible_bases(was, comparison.run, timeline.versions[path])
        planner.merge(VersionLines(workbench).base_of(was, bases, comparison.now), keep_both=keep_both)
    else:
        planner.replace()
    plan = planner.plan
    if comparison.now is None and was.entry in plan.left_out:
        raise SkillfolioError(f"{was.entry} of {plan.skill} cannot be restored.", plan.left_out[was.entry])
    require_allowed(plan.draft.change_set())
    return plan


def _risks(skill: SkillRecord, run: str, workbench: Workbench) -> set[str]:
    """A secret is no such risk, since it comes back only while it is still on the disk."""
    return {
        alert.kind
        for alert in read_alerts(alerts_file(workbench, run))
        if alert.path == skill.path and alert.kind in _RISKS
        if not all(cause.key.startswith("hardcoded_secret") for cause in alert.causes)
    }


def _root_of(path: str, timeline: Timeline) -> Path:
    roots = [root.path for root in timeline.manifest.scope.roots if is_within(path, root.path)]
    return Path(from_text(min(roots, default=path)))


class _Planner:
    def __init__(
        self, comparison: Comparison, was: SkillRecord, root: Path, workbench: Workbench, *, masked: bool
    ) -> None:
        self._masked = masked
        self._was, self._now, self._workbench = was, comparison.now or Snapshot(comparison.path, ()), workbench
        self._folder = Path(from_text(comparison.path))
        self._mine, self._present = ({file.path: file for file in side.files} for side in (was, self._now))
        self.plan = RestorePlan(comparison.id, comparison.path, comparison.run, Draft([root]))

    def replace(self) -> None:
        for name in sorted(self._mine.keys() | self._present.keys()):
            self._take_mine(name)
        self._remove_emptied_folders()

    def merge(self, base: SkillRecord | None, *, keep_both: bool) -> None:
        original = {file.path: file for file in base.files} if base else {}
        if base is None:
            self.plan.notes.append(
                "No audit saw the version that you edited, so every line that the update lacks is taken for yours."
            )
        for name in sorted(self._mine.keys() | original.keys()):
            old, mine, update = (_content_hash(side.get(name)) for side in (original, self._mine, self._present))
            if mine in {old, update}:
                continue
            if update == old:
                self._take_mine(name)
            elif mine and update:
                self._merge_file(name, base, original.get(name), keep_both=keep_both)
            elif keep_both and mine:
                self._take_mine(name)
            elif not keep_both:
                self._conflict(
                    name,
                    "You deleted it, and the update changed it."
                    if update
                    else "You changed it, and the update deleted it.",
                )
        self._remove_emptied_folders()

    def _path(self, name: str) -> Path:
        return Path(location_of(self.plan.path, name))

    def _take_mine(self, name: str) -> None:
        mine, present = self._mine.get(name), self._present.get(name)
        if mine is None:
            self.plan.draft.remove(self._path(name))
            self._show(name, "removed", b"")
        elif mine != present and (data := self._exact(self._was, mine)) is not None:
            self._write(name, data, executable=mine.executable)

    def _merge_file(self, name: str, base: SkillRecord | None, original: FileRecord | None, *, keep_both: bool) -> None:
        mine, update = self._exact(self._was, self._mine[name]), self._exact(self._now, self._present[name])
        old = self._exact(base, original) if base and original else b""
        if mine is None or update is None or old is None:
            return
        if any(b"\0" in data or TextFile(name, data).is_binary for data in (old, mine, update)):
            self._conflict(name, "You and the update both changed it, and it cannot be merged by lines.")
            return
        merged = merge_file(old if base else shared_lines(mine, update), mine, update, keep_both=keep_both)
        if merged.conflicts:
            self.plan.conflicts.append(name)
            self._show(name, "content", merged.data)
        elif merged.data != update:
            self._write(name, merged.data, executable=self._present[name].executable)

    def _exact(self, skill: SkillRecord | Snapshot, file: FileRecord) -> bytes | None:
        content = content_of(skill, file, self._workbench)
        if content is None:
            self.plan.left_out[file.path] = _NOT_KEPT
            return None
        if not content.masked:
            return content.data
        present = on_disk(self._now.path, self._present[file.path]) if file.path in self._present else None
        if (data := unmasked(content.data, file, present or b"")) is not None:
            return data
        lines = [str(number) for number, line in enumerate(content.data.split(b"\n"), 1) if MASK.encode() in line]
        where = f"{'line' if len(lines) == 1 else 'lines'} {listed(lines, 10)}"
        if self._masked and lines:
            self.plan.notes.append(f"{file.path} has {MASK} in place of a possible secret, on {where}.")
            return content.data
        self.plan.left_out[file.path] = (
            f"The history has only a masked copy, since {where} held a possible secret that is no longer on the disk. "
            f"To write that copy: skillfolio restore {shlex.quote(self.plan.skill)} --run {self.plan.run} --masked"
            if lines
            else _NOT_KEPT
        )
        return None

    def _write(self, name: str, data: bytes, *, executable: bool) -> None:
        state, present = observe(self._path(name)), self._present.get(name)
        mode = (state.mode if state.kind == "file" else None) or 0o644
        if present is None or present.executable != executable or state.kind != "file":
            mode = mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
        if state.kind == "folder":
            self.plan.left_out[name] = "A folder has taken its name."
            return
        replacing = content_of(self._now, present, self._workbench) if present else None
        self.plan.draft.write(self._path(name), data, mode, replacing=replacing.data if replacing else None)
        if replacing and replacing.data == data:
            self.plan.files.append(FileDiff(name, "run-bit", note="Its run bit changes."))
        else:
            self._show(name, "content" if present else "added", data)

    def _show(self, name: str, change: str, data: bytes) -> None:
        present = self._present.get(name)
        before = content_of(self._now, present, self._workbench) if present else Content(b"")
        unseen = FileDiff(name, change, note="It is too large to show.")
        self.plan.files.append(diff_contents(name, change, before, Content(data)) if before else unseen)

    def _conflict(self, name: str, note: str) -> None:
        self.plan.conflicts.append(name)
        self.plan.files.append(FileDiff(name, "content", note=note))

    def _remove_emptied_folders(self) -> None:
        writes = self.plan.draft.change_set().writes
        gone = {write.location for write in writes if write.after.kind == "absent"}
        needed = {folder for write in writes if write.location not in gone for folder in write.location.parents}
        above = {folder for path in gone for folder in path.parents if self._folder in folder.parents}
        for folder in sorted(above - needed, reverse=True):
            if all(folder / name in gone for name in os.listdir(folder)):
                self.plan.draft.remove(folder)
                gone.add(folder)


def _content_hash(file: FileRecord | None) -> str | None:
    return file and (file.lf_sha256 or file.sha256)
