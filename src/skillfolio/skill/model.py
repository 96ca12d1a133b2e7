"""One skill on disk. Each file is read when first asked for, and once."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import FileRecord
from skillfolio.contracts.limits import in_force, past
from skillfolio.contracts.paths import to_text
from skillfolio.skill.checkout import CheckoutFault, find_fault
from skillfolio.skill.discovery import Found
from skillfolio.skill.files import package_hash, read_file
from skillfolio.skill.folders import ENTRY, size_of
from skillfolio.skill.frontmatter import Frontmatter
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile, is_followed_or_run


class File(NamedTuple):
    record: FileRecord | None
    content: TextFile | None
    # Why there is no content. A file that is only too large still has a record.
    unread: str = ""


class _Contents(NamedTuple):
    paths: dict[str, str]
    records: dict[str, FileRecord]
    texts: dict[str, TextFile]
    unread: dict[str, str]

    def add(self, name: str, file: File) -> None:
        if file.record:
            self.records[name] = file.record
        if file.content is None:
            self.unread[name] = file.unread
        elif not file.content.is_binary:
            self.texts[name] = file.content


class Skill:
    def __init__(self, found: Found) -> None:
        self.found = found
        self.folder = found.folder
        self.folder_name = to_text(os.path.basename(found.folder))
        self.entry_name = found.entry
        # Clutter that was read because the skill points to it. It is not part of the hash.
        self.referenced_clutter: set[str] = set()
        self.facts: dict[object, Any] = {}
        self._files: dict[str, File] = {}
        self._held_bytes = 0
        self._passed_over: frozenset[str] = frozenset()

    @classmethod
    def of_entry(cls, folder: str, entry: str = ENTRY) -> "Skill":
        """Return a skill that consists of its SKILL.md alone."""
        return cls(Found(folder, entry, {entry: os.path.join(folder, entry)}, whole=True))

    @classmethod
    def of_contents(cls, folder: str, entry: str, contents: Mapping[str, bytes]) -> "Skill":
        """Return a skill whose files are given, as an earlier version's are."""
        files = {entry: b"", **contents}
        skill = cls(Found(folder, entry, {name: os.path.join(folder, name) for name in files}, whole=True))
        for name, data in files.items():
            skill._files[name] = File(FileRecord(name, sha256(data), len(data), False, None), TextFile(name, data))
        return skill

    def passing_over(self, names: Iterable[str]) -> "Skill":
        """Return a copy that has these files in `paths` alone. What was read so far is not read again."""
        skill = Skill(self.found)
        skill._files, skill._held_bytes, skill._passed_over = dict(self._files), self._held_bytes, frozenset(names)
        return skill

    def edited(self, contents: Iterable[TextFile]) -> "Skill":
        """Return a copy with other contents for some files. Their records stay those of the files on disk."""
        skill = self.passing_over(self._passed_over)
        skill._files |= {content.name: self.file(content.name)._replace(content=content) for content in contents}
        return skill

    def file(self, name: str) -> File:
        """Return one file. Past the limit on a skill's text, further files are read but not kept."""
        if name in self._files:
            return self._files[name]
        file = self._read(name, self.found.files[name])
        self._held_bytes += len(file.content.data) if file.content else 0
        if self._held_bytes <= in_force().skill_text_bytes or file.content is None or name == self.entry_name:
            self._files[name] = file
        return file

    def content(self, name: str) -> TextFile:
        """Return a file's content whatever its size, for copying it. Raises OSError if it cannot be read."""
        return self.file(name).content or TextFile(name, Path(self.found.files[name]).read_bytes())

    def add_clutter(self, name: str, path: str) -> None:
        self._contents.add(name, self._read(name, path))

    def _read(self, name: str, path: str) -> File:
        if name == self.entry_name and size_of(path) > in_force().file_bytes:
            return File(None, None, past("file_bytes"))
        try:
            record, data = read_file(name, path)
        except OSError as error:
            return File(None, None, error.strerror or "it cannot be read")
        return File(record, None, past("file_bytes")) if data is None else File(record, TextFile(name, data))

    @cached_property
    def _contents(self) -> _Contents:
        contents, size, entry = _Contents(self.found.files, {}, {}, {}), 0, self.entry_name
        for name in sorted(self.found.files.keys() - self._passed_over):
            contents.add(name, self.file(name))
            size += contents.records[name].size if name in contents.texts else 0
            if size > in_force().skill_text_bytes:
                # It is refused whole. Scanning a part would let the rest hide behind padding.
                return _Contents({entry: self.found.files[entry]}, {}, {}, {entry: past("skill_text_bytes")})
        return contents

    @property
    def paths(self) -> dict[str, str]:
        """Real paths by posix name within the skill."""
        return self._contents.paths

    @property
    def records(self) -> dict[str, FileRecord]:
        return self._contents.records

    @property
    def texts(self) -> dict[str, TextFile]:
        return self._contents.texts

    @property
    def unread(self) -> dict[str, str]:
        """By name, why a file's text was not read. A binary file is in neither this nor `texts`."""
        return self._contents.unread

    @cached_property
    def checkout_faults(self) -> dict[str, CheckoutFault]:
        """By name, the files that a checkout or a merge left unfinished."""
        return {name: fault for name, file in self.texts.items() if (fault := find_fault(self.folder, file))}

    @property
    def header_fault(self) -> CheckoutFault | None:
        """The checkout fault that keeps the frontmatter from being read."""
        fault = self.checkout_faults.get(self.entry_name)
        return fault if fault and fault.hides_fields else None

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
        return self.entry.frontmatter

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
