"""A skill with the repairs so far, and the next edit that a repair proposes for it."""

import re
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.fixable import Tier
from skillfolio.skill.discovery import Found
from skillfolio.skill.editing import SavedText
from skillfolio.skill.model import Skill
from skillfolio.skill.text_file import TextFile
from skillfolio.text.decoding import GUESSED

# In Shift JIS, GBK and Big5, the second byte of a character may be that of a letter or a backslash.
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+(?:\\+|[@-~])?")


class RepairEdit(NamedTuple):
    # A key of `fixable.REPAIRS`.
    repair: str
    tier: Tier
    file: str
    lines: tuple[int, ...]
    # It tells this edit from the file's others, and so is part of its id. Not redacted.
    summary: str
    text: SavedText
    new_name: str | None = None


class RepairedSkill:
    def __init__(self, found: Found) -> None:
        self.found = found
        self.folder = Path(found.folder)
        self.skill = self._on_disk = Skill(found)
        # By the name that a file has on disk.
        self.edited: dict[str, TextFile] = {}
        self.renamed: dict[str, str] = {}

    def data(self, name: str) -> bytes:
        return self.skill.content(name).data

    def text(self, name: str) -> SavedText | None:
        """None if it cannot be edited."""
        if name not in self.skill.texts or name in self.skill.checkout_faults:
            return None
        return SavedText.of(self.skill.texts[name])

    def garbles(self, edit: RepairEdit) -> bool:
        """Return whether an edit changes more than ASCII in a file whose encoding is unknown."""
        if self.skill.texts[edit.file].encoding != GUESSED:
            return False
        return sorted(_BEYOND_ASCII.findall(self.data(edit.file))) != sorted(_BEYOND_ASCII.findall(edit.text.data))

    def lines_lost(self, name: str) -> int:
        """To the repairs so far. Only those of the frontmatter add or drop lines."""
        if name not in self.edited:
            return 0
        return len(self._on_disk.texts[name].lines) - len(self.edited[name].lines)

    def take(self, edit: RepairEdit) -> None:
        self.edited[edit.file] = TextFile(edit.file, edit.text.data)
        if edit.new_name:
            self.renamed[edit.file] = edit.new_name
        self.skill = self._on_disk.edited(self.edited.values())
