"""What changed between two versions of a skill, file by file, with secrets masked."""

import difflib
from typing import NamedTuple

from skillfolio.audit.history.contents import Snapshot, content_of
from skillfolio.contracts.inventory import SkillRecord, file_changes
from skillfolio.output.diffs import masked_lines, plain
from skillfolio.secrets.redaction import redact
from skillfolio.skill.text_file import TextFile
from skillfolio.workbench.history import Content
from skillfolio.workbench.workbench import Workbench

_CONTEXT_LINES = 3


class FileDiff(NamedTuple):
    path: str
    change: str
    # A unified diff's hunks. Without any, `note` says why.
    hunks: tuple[str, ...] = ()
    note: str = ""

    @property
    def lines(self) -> list[str]:
        name = plain(redact(self.path))
        old = "/dev/null" if self.change == "added" else f"a/{name}"
        new = "/dev/null" if self.change == "removed" else f"b/{name}"
        return [f"--- {old}", f"+++ {new}", *self.hunks, *filter(None, [self.note])]

    @property
    def diff(self) -> str:
        return "\n".join(self.lines) + "\n"

    def count_of(self, sign: str) -> int:
        return sum(line.startswith(sign) for line in self.hunks)


def diff_contents(name: str, change: str, before: Content, after: Content) -> FileDiff:
    old, new = TextFile(name, before.data), TextFile(name, after.data)
    if old.is_binary or new.is_binary:
        return FileDiff(name, change, note="It is a binary file.")
    hunks = list(difflib.unified_diff(*masked_lines(old.text, new.text), n=_CONTEXT_LINES, lineterm=""))[2:]
    if hunks:
        return FileDiff(name, change, tuple(map(plain, hunks)))
    if not (old.data or new.data):
        return FileDiff(name, change, note="It is empty.")
    if old.text == new.text and not (before.masked or after.masked):
        return FileDiff(name, change, note="Only its encoding or line endings differ.")
    return FileDiff(name, change, note="Only a secret, or a line ending, differs.")


def diff_skill(
    was: SkillRecord | Snapshot | None, now: SkillRecord | Snapshot | None, workbench: Workbench
) -> list[FileDiff]:
    def side(skill: SkillRecord | Snapshot | None, name: str) -> Content | None:
        file = next((file for file in skill.files if file.path == name), None) if skill else None
        return content_of(skill, file, workbench) if skill and file else Content(b"")

    diffs = []
    for change in file_changes(was.files if was else (), now.files if now else ()):
        name = change.path
        if change.change == "run-bit":
            diffs.append(FileDiff(name, change.change, note="Its run bit changed."))
        elif (before := side(was, name)) and (after := side(now, name)):
            diffs.append(diff_contents(name, change.change, before, after))
        else:
            diffs.append(FileDiff(name, change.change, note="The history does not hold this version of it."))
    return diffs
