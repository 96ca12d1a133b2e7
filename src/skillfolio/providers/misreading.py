"""Where an agent loads a skill, but reads less of its frontmatter than YAML would."""

import re
from dataclasses import replace

from skillfolio.providers.description import Fault, Parsing
from skillfolio.providers.entry_file import MAX_DESCRIPTION, EntryFile, Reason
from skillfolio.skill.frontmatter import read_frontmatter

_PLAIN_DESCRIPTION = re.compile(r"description: +([^\s\"'|>].*)")


def as_read(file: EntryFile, parsing: Parsing) -> tuple[EntryFile, Reason | None]:
    """The file with the fields that this agent gets, and why they differ, if they do."""
    if Fault.NO_FRONTMATTER in file.faults:
        return file, None
    for at, line in enumerate(file.head[1:], 1):
        if parsing.closes_anywhere and "---" in line:
            fields = read_frontmatter([*file.head[:at], line.partition("---")[0], "---"]).values
            why = (f"This agent ends its frontmatter at the --- in line {at + 1}.", "Reword that line.")
            return (file, None) if fields == file.fields else (replace(file, fields=fields), why)
        plain = _PLAIN_DESCRIPTION.fullmatch(line.rstrip()) if parsing.reads_by_line else None
        if plain and len(plain[1]) < len(file.fields.get("description", "")):
            why = ("This agent reads only the first line of its description.", "Put it on one line, or after `>`.")
            faults = {fault: one for fault, one in file.faults.items() if not fault & Fault.LONG_DESCRIPTION}
            fields = file.fields | {"description": plain[1]}
            return replace(file, fields=fields, faults=file.faults if len(plain[1]) > MAX_DESCRIPTION else faults), why
    return file, None
