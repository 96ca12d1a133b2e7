"""A SKILL.md as an agent's loader meets it: its fields, and what could make one skip it."""

import errno
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from skillfolio.contracts.limits import how_to_raise, the_limit
from skillfolio.providers.description import LoadFault, Parsing
from skillfolio.providers.yaml_faults import yaml_faults
from skillfolio.skill.checkout import find_fault
from skillfolio.skill.files import read_text_file
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.frontmatter import Frontmatter
from skillfolio.skill.text_file import TextFile
from skillfolio.text.decoding import UTF8

# These are agents' own limits, so no setting changes them.
MAX_NAME = 64
MAX_DESCRIPTION = 1024

# What is wrong, and the fix.
Reason = tuple[str, str]

_FENCES = {
    "no-frontmatter": ("It has no frontmatter.", "Begin the file with ---, a name, a description and ---."),
    "frontmatter-not-first": ("Blank lines come before its frontmatter.", "Delete them."),
    "frontmatter-unclosed": ("Its frontmatter never ends.", "Close it with a line that holds only ---."),
}
_TEXT_FIELDS = ("name", "description")
_COLLECTIONS = ("list", "mapping")


@dataclass
class EntryFile:
    """Its text is not redacted."""

    fields: dict[str, str] = field(default_factory=dict)
    # The first line that a loader takes for the body, and the first there that is no heading.
    first_line: str = ""
    first_prose: str = ""
    size: int = 0
    faults: dict[LoadFault, Reason] = field(default_factory=dict)
    unreadable: Reason | None = None
    # The frontmatter's lines, with the opening fence.
    head: tuple[str, ...] = ()

    def says(self, key: str) -> bool:
        return self.fields.get(key, "").lower() in {"true", "yes", "on", "1"}

    def faults_under(self, parsing: Parsing, folder: str) -> Iterator[tuple[LoadFault, Reason]]:
        yield from self.faults.items()
        if parsing.most_bytes and self.size > parsing.most_bytes:
            why = f"It is larger than {parsing.most_bytes:,} bytes."
            yield LoadFault.TOO_LARGE, (why, "Move most of its text to reference files.")
        name, kind = self.fields.get("name"), self.fields.get("type")
        if name and parsing.name_pattern and not re.fullmatch(parsing.name_pattern, name):
            yield (
                LoadFault.NAME_CHARACTERS,
                ("Its name has other characters than allowed.", "Use a-z, 0-9 and hyphens."),
            )
        if name and name != folder:
            yield LoadFault.NAME_NOT_FOLDER, ("Its name is not its folder's.", "Make the two agree.")
        if kind and kind not in parsing.types:
            yield (
                LoadFault.UNKNOWN_TYPE,
                (f"Its type is none of {', '.join(parsing.types)}.", "Delete the `type` field."),
            )


def read_entry(path: Path, read: Callable[[Path], bytes] = read_text_file) -> EntryFile:
    try:
        data = read(path)
    except OSError as error:
        if error.errno == errno.EFBIG:
            return EntryFile(unreadable=(f"It is past {the_limit('file_bytes')}.", f"{how_to_raise('file_bytes')}."))
        return EntryFile(unreadable=(f"It cannot be read ({error.strerror}).", "Make it a readable file."))
    file = TextFile(path.name, data)
    frontmatter, lines = file.frontmatter, file.lines
    faults = dict(_file_faults(path, file.encoding))
    for note in frontmatter.notes:
        if note.code in _FENCES:
            faults.setdefault(LoadFault.NO_FRONTMATTER, _FENCES[note.code])
    # Past a frontmatter that is not found, no loader sees a field.
    if LoadFault.NO_FRONTMATTER not in faults:
        faults |= _field_faults(frontmatter, file.head)
    if (checkout := find_fault(str(path.parent), file)) and checkout.hides_fields:
        cause = checkout.cause if checkout.is_placeholder else f"Line {checkout.line} is a marker of a merge conflict."
        faults = dict.fromkeys(faults, (cause, checkout.fix))
    start = 0 if LoadFault.NO_FRONTMATTER in faults else frontmatter.body_line - 1
    first_line = next(filter(None, (line.strip("# \t") for line in lines[start:])), "")
    first_prose = next((line for line in lines[start:] if line.strip() and not line.startswith("#")), "")
    return EntryFile(frontmatter.values, first_line, first_prose, len(data), faults, head=tuple(file.head))


def _file_faults(path: Path, encoding: str) -> Iterator[tuple[LoadFault, Reason]]:
    if path.name != ENTRY and path.name.lower() == ENTRY.lower():
        misnamed = (f"Its file is named {path.name}.", f"Rename it to {ENTRY}.")
        yield LoadFault.FILE_CASE, misnamed
        if not os.path.exists(path.with_name(ENTRY)):
            yield LoadFault.FILE_NAME, misnamed
    if encoding != UTF8:
        other = LoadFault.WIDE_ENCODING if encoding in {"UTF-16", "UTF-32"} else LoadFault.LEGACY_ENCODING
        fault = LoadFault.BOM if encoding.startswith(UTF8) else other
        yield fault, (f"It is saved as {encoding}.", "Save it as plain UTF-8.")


def _field_faults(frontmatter: Frontmatter, head: list[str]) -> Iterator[tuple[LoadFault, Reason]]:
    yield from yaml_faults(frontmatter, head)
    for key, field_read in frontmatter.fields.items():
        kind = frontmatter.kinds.get(key, "text")
        not_text = (f"YAML does not read the value on line {field_read.line} as text.", "Quote the value.")
        if key in _TEXT_FIELDS and kind != "text":
            yield LoadFault.COLLECTION if kind in _COLLECTIONS else LoadFault.NOT_TEXT, not_text
        elif key == "argument-hint" and kind in _COLLECTIONS:
            yield LoadFault.HINT_NOT_TEXT, not_text
    no_description = LoadFault.EMPTY_DESCRIPTION if "description" in frontmatter.fields else LoadFault.NO_DESCRIPTION
    for key, most, missing, long in (
        ("name", MAX_NAME, LoadFault.NO_NAME, LoadFault.LONG_NAME),
        ("description", MAX_DESCRIPTION, no_description, LoadFault.LONG_DESCRIPTION),
    ):
        length = len(frontmatter.fields[key].value) if key in frontmatter.fields else 0
        if not length:
            yield missing, (f"It has no {key}.", f"Add `{key}` at the top level of its frontmatter.")
        elif length > most:
            yield long, (f"Its {key} has {length:,} characters.", f"Shorten it to {most:,}.")
