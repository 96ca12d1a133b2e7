"""One skill as the audits see it. Everything is read when first asked for, and once."""

import os
from collections.abc import Container
from functools import cached_property
from typing import Any

from skillfolio.checks.place import Context, Place
from skillfolio.checks.text_file import TextFile, is_followed_or_run
from skillfolio.contracts.inventory import FileRecord
from skillfolio.contracts.limits import in_force, past
from skillfolio.contracts.paths import to_text
from skillfolio.skill.discovery import Found
from skillfolio.skill.files import package_hash, read_file
from skillfolio.skill.folders import size_of
from skillfolio.skill.frontmatter import Frontmatter, read_frontmatter

_SNIFFED_BYTES = 1024
_PRINTABLE = bytes(range(32, 127)) + b"\t\r\n"
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff")


def _is_text(data: bytes) -> bool:
    """Return whether the bytes are text. A stray NUL among printable characters does not hide a file."""
    start = data[:_SNIFFED_BYTES]
    if data.startswith(_WIDE_MARKS) or b"\0" not in start:
        return True
    return len(start.translate(None, _PRINTABLE)) * 10 < len(start)


class Skill:
    def __init__(self, found: Found, passed_over: Container[str] = ()) -> None:
        self.folder = found.folder
        self.folder_name = to_text(os.path.basename(found.folder))
        self.entry_name = found.entry
        # Real paths by posix name within the skill.
        self.paths = found.files
        self.records: dict[str, FileRecord] = {}
        self.texts: dict[str, TextFile] = {}
        # By name, why a file's text was not read. A binary file is in neither this nor `texts`.
        self.unread: dict[str, str] = {}
        # Clutter that was read because the skill points to it. It is not part of the hash.
        self.referenced_clutter: set[str] = set()
        self.facts: dict[object, Any] = {}
        held = 0
        for name, path in sorted(found.files.items()):
            if name not in passed_over:
                self.read(name, path)
            held += self.records[name].size if name in self.texts else 0
            if held > in_force().skill_text_bytes:
                # It is refused whole. Scanning a part would let the rest hide behind padding.
                self.paths, self.records, self.texts = {found.entry: found.files[found.entry]}, {}, {}
                self.unread = {found.entry: past("skill_text_bytes")}
                break

    def read(self, name: str, path: str) -> None:
        """Read a file into `records`, and into `texts` or `unread`."""
        if name == self.entry_name and size_of(path) > in_force().file_bytes:
            self.unread[name] = past("file_bytes")
            return
        try:
            self.records[name], data = read_file(name, path)
        except OSError as error:
            self.unread[name] = error.strerror or "it cannot be read"
            return
        if data is None:
            self.unread[name] = past("file_bytes")
        elif is_followed_or_run(name) or _is_text(data):
            self.texts[name] = TextFile(name, data)

    @property
    def unseen(self) -> list[str]:
        """The unread files that could hide anything. Bulk data that is too large to scan is not among them."""
        return [name for name in self.unread if name not in self.records or is_followed_or_run(name)]

    @cached_property
    def hash(self) -> str:
        return package_hash(record for name, record in self.records.items() if name not in self.referenced_clutter)

    @cached_property
    def entry(self) -> TextFile:
        """Its SKILL.md; empty if that is among the `unread`."""
        return self.texts.get(self.entry_name) or TextFile(self.entry_name, b"")

    @cached_property
    def frontmatter(self) -> Frontmatter:
        return read_frontmatter(self.entry.lines)

    @cached_property
    def body(self) -> list[str]:
        """The lines after the frontmatter, without the empty one that a final newline leaves."""
        lines = self.entry.lines[self.frontmatter.body_line - 1 :]
        return lines[:-1] if lines and not lines[-1] else lines

    @property
    def name(self) -> str:
        return self.value("name") or self.folder_name

    def value(self, key: str) -> str:
        """A frontmatter field as it was typed. Nested keys are joined with dots."""
        field = self.frontmatter.fields.get(key)
        return field.value if field else ""

    def field_place(self, key: str) -> Place:
        field = self.frontmatter.fields.get(key)
        return Place(self.entry_name, field.line if field else 1, Context.FRONTMATTER)
