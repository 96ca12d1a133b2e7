"""Every repair for some skills, and the change set of those that are taken."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.fixable import REPAIRS, Tier
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.fix import encoding, frontmatter, links
from skillfolio.fix.working import RepairEdit, RepairedSkill
from skillfolio.migration.changes import Draft, observe
from skillfolio.migration.guards import HardLinked, PluginCaches
from skillfolio.skill.discovery import Found
from skillfolio.workbench.files import is_hard_linked

# Each sees what those before it mended, so that one run leaves nothing for a second.
_IN_ORDER = (
    encoding.to_utf8,
    encoding.drop_invisible,
    frontmatter.drop_leading_blanks,
    frontmatter.close_fence,
    frontmatter.mend_yaml,
    frontmatter.lower_keys,
    frontmatter.lift_from_metadata,
    frontmatter.mend_name,
    encoding.rename_entry,
    links.mend_links,
)


class FileRepair(NamedTuple):
    path: Path
    # None for a new file. Neither is redacted.
    before: bytes | None
    after: bytes
    new_path: Path | None = None
    new_mode: int | None = None


class Item(NamedTuple):
    """One repair of one skill."""

    repair: str
    tier: Tier
    skill: Path
    path: Path
    lines: tuple[int, ...]
    summary: str
    changes: tuple[FileRepair, ...]

    @property
    def id(self) -> str:
        """The same from run to run for as long as the repair is."""
        return digest([to_text(self.path), self.repair, self.tier, to_text(self.summary)])[:8]

    @property
    def codes(self) -> tuple[str, ...]:
        return REPAIRS[self.repair].codes


@dataclass
class RepairPlan:
    # Whether to take an item; None if the owner's settings suppress it.
    choose: Callable[[Item], bool | None]
    taken: list[Item] = field(default_factory=list)
    left: list[Item] = field(default_factory=list)
    suppressed: int = 0
    # What would be repaired, if it lay elsewhere.
    refused: dict[Path, RefusedLayout] = field(default_factory=dict)
    # By folder, the skills that change.
    repaired: dict[Path, RepairedSkill] = field(default_factory=dict)
    caches: PluginCaches = field(default_factory=PluginCaches)

    def offer(self, item: Item) -> bool:
        if refusal := self.caches.refusal(item.skill):
            self.refused[item.skill] = refusal
            return False
        if linked := next((change.path for change in item.changes if is_hard_linked(change.path)), None):
            self.refused[linked] = HardLinked(linked)
            return False
        if (chosen := self.choose(item)) is None:
            self.suppressed += 1
        else:
            (self.taken if chosen else self.left).append(item)
        return bool(chosen)

    def repair(self, found: Found) -> None:
        work = RepairedSkill(found)
        for edit in edits_for(work):
            path = work.folder / edit.file
            if (real := found.files[edit.file]) != str(path):
                # Another name for one of its own files, which is repaired under its real one.
                if edit.file != found.entry and is_within(real, found.folder):
                    continue
                cause = f"{to_text(path)} is reached through a link, and other skills may share it."
                self.refused[path] = RefusedLayout(cause, f"Repair {to_text(real)} where it lies.")
            elif self.offer(_item(work, edit)):
                work.take(edit)
                self.repaired[work.folder] = work

    def draft(self, roots: Iterable[Path]) -> Draft:
        draft = Draft(roots)
        originals: dict[Path, bytes | None] = {}
        for change in (change for item in self.taken for change in item.changes):
            original = originals.setdefault(change.path, change.before)
            draft.write(change.path, change.after, change.new_mode, replacing=original)
            if change.new_path:
                draft.remove(change.path)
                draft.write(change.new_path, change.after, observe(change.path).mode)
        # So that the backup holds each repaired skill whole.
        for work in self.repaired.values():
            for name in work.skill.records:
                draft.rely_on(Path(work.found.files[name]))
        return draft


def edits_for(work: RepairedSkill) -> Iterator[RepairEdit]:
    return (edit for propose in _IN_ORDER for edit in propose(work) if not work.garbles(edit))


def _item(work: RepairedSkill, edit: RepairEdit) -> Item:
    path = work.folder / edit.file
    now = work.folder / work.renamed.get(edit.file, edit.file)
    new_path = work.folder / edit.new_name if edit.new_name else None
    mode = os.stat(path).st_mode & 0o7777 if now != path else None
    change = FileRepair(now, work.data(edit.file), edit.text.data, new_path, mode)
    shift = work.lines_lost(edit.file) if REPAIRS[edit.repair].by_line else 0
    lines = tuple(line + shift for line in edit.lines)
    return Item(edit.repair, edit.tier, work.folder, path, lines, edit.summary, (change,))
