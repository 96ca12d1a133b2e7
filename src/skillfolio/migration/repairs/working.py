"""A skill with the repairs so far, and the next edit that a repair proposes for it."""

import re
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.facts.checkout import checkout_faults
from skillfolio.checks.fixable import Tier
from skillfolio.checks.skill import Skill
from skillfolio.checks.text_file import TextFile
from skillfolio.contracts.decoding import GUESSED
from skillfolio.migration.repairs.saved_text import SavedText
from skillfolio.skill.discovery import Found

# In Shift JIS, GBK and Big5, the second byte of a character may be that of a letter or a backslash.
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+(?:\\+|[@-~])?")


class Edit(NamedTuple):
    # A key of `fixable.REPAIRS`.
    repair: str
    tier: Tier
    file: str
    lines: tuple[int, ...]
    # It tells this edit from the file's others, and so is part of its id. Not redacted.
    summary: str
    text: SavedText
    new_name: str | None = None


class Working:
    def __init__(self, found: Found) -> None:
        self.found = found
        self.folder = Path(found.folder)
        self.skill = Skill(found)
        # By the name that a file has on disk.
        self.originals: dict[str, bytes] = {}
        self.edited: dict[str, bytes] = {}
        self.renamed: dict[str, str] = {}

    def data(self, name: str) -> bytes:
        if name not in self.originals:
            self.originals[name] = Path(self.found.files[name]).read_bytes()
        return self.edited.get(name, self.originals[name])

    def text(self, name: str) -> SavedText | None:
        """None if it cannot be edited, or is no longer what the audits read."""
        if name not in self.skill.texts or name in checkout_faults(self.skill):
            return None
        data = self.data(name)
        return SavedText.of(data) if TextFile(name, data).text == self.skill.texts[name].text else None

    def garbles(self, edit: Edit) -> bool:
        """Return whether an edit changes more than ASCII in a file whose encoding is unknown."""
        if self.skill.texts[edit.file].encoding != GUESSED:
            return False
        return sorted(_BEYOND_ASCII.findall(self.data(edit.file))) != sorted(_BEYOND_ASCII.findall(edit.text.data))

    def lines_lost(self, name: str) -> int:
        """To the repairs so far. Only those of the frontmatter add or drop lines."""
        if name not in self.edited:
            return 0
        return len(TextFile(name, self.originals[name]).lines) - len(self.skill.texts[name].lines)

    def take(self, edit: Edit) -> None:
        self.edited[edit.file] = edit.text.data
        if edit.new_name:
            self.renamed[edit.file] = edit.new_name
        self.skill = Skill(self.found)
        self.skill.texts |= {name: TextFile(name, data) for name, data in self.edited.items()}
