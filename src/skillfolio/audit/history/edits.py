"""Tell an owner's edit from the version that it was made on, by the lines of each version."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skillfolio.audit.history.contents import Snapshot, content_of
from skillfolio.contracts.inventory import FileRecord, SkillRecord
from skillfolio.secrets.redaction import redact
from skillfolio.skill.text_file import TextFile
from skillfolio.workbench.history import Version
from skillfolio.workbench.workbench import Workbench

# How many versions back the base of an edit is sought.
_MOST_BASES = 20


class Line(NamedTuple):
    file: str
    # Masked and stripped. A binary file, or one that was not kept, has one line: its hash.
    text: str


class VersionLines:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench = workbench
        self._files: dict[str, list[str]] = {}

    def of(self, skill: SkillRecord | Snapshot) -> dict[Line, int | None]:
        """Return each line that is not blank, with its first number."""
        found: dict[Line, int | None] = {}
        for file in skill.files:
            if not (lines := self._read(skill, file)):
                found[Line(file.path, file.sha256)] = None
            for number, text in enumerate(lines, 1):
                if text:
                    found.setdefault(Line(file.path, text), number)
        return found

    def _read(self, skill: SkillRecord | Snapshot, file: FileRecord) -> list[str]:
        if file.sha256 not in self._files:
            content = content_of(skill, file, self._workbench)
            read = TextFile(file.path, content.data) if content else None
            lines = redact(read.text).split("\n") if read and not read.is_binary else []
            self._files[file.sha256] = [line.strip() for line in lines]
        return self._files[file.sha256]

    def base_of(
        self, edited: SkillRecord, bases: Sequence[SkillRecord], update: SkillRecord | Snapshot
    ) -> SkillRecord | None:
        """Return the version that a lock file vouches for, or else the one that is closest to the update."""
        if installed := next((base for base in bases if base.edited_since_install is False), None):
            return installed
        lines = self.of(update).keys()
        others = [base for base in bases if base.hash != edited.hash]
        return min(others, key=lambda base: len(self.of(base).keys() ^ lines), default=None)


def possible_bases(edited: SkillRecord, run: str, versions: Iterable[Version]) -> list[SkillRecord]:
    """Return the versions of the same install from before the run that saw the edited one, newest first."""
    earlier = (version.record for version in versions if version.record and version.run < run)
    return [base for base in earlier if (base.path, base.origin) == (edited.path, edited.origin)][:_MOST_BASES]
