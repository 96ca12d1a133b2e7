"""Repairs to how a file was saved: its encoding, its name, and characters that cannot be seen."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillfolio.checks.facts.prose.hidden_text import invisible_in
from skillfolio.fix.working import RepairEdit, RepairedSkill
from skillfolio.skill.folders import ENTRY
from skillfolio.text.decoding import GUESSED, UTF8
from skillfolio.text.display import counted

# A flag's tags come first, to be kept. One joiner between other than ASCII is a part of an emoji or of a script.
_INVISIBLE = re.compile(
    "(\U0001f3f4[\U000e0030-\U000e007a]{3,6}\U000e007f)"
    "|[\u200b\u180e\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}"
)
_STRAY_JOINERS = re.compile("[\u200c\u200d]{2,}|(?<![^\0-\x7f])[\u200c\u200d](?![^\0-\x7f])")


def to_utf8(work: RepairedSkill) -> Iterator[RepairEdit]:
    """Convert from a Unicode encoding. Nothing in a file tells one code page from another, so those are left."""
    name, encoding = work.skill.entry_name, work.skill.entry.encoding
    if encoding not in {UTF8, GUESSED} and (text := work.text(name)):
        plain = replace(text, codec="utf-8", mark="")
        yield RepairEdit("encoding", "safe", name, (1,), f"Save it as plain UTF-8; it is {encoding}.", plain)


def visible(line: str) -> str:
    return line if line.isascii() else _STRAY_JOINERS.sub("", _INVISIBLE.sub(r"\1", line))


def drop_invisible(work: RepairedSkill) -> Iterator[RepairEdit]:
    """Scripts and data are left alone, since such a character may be what they test for."""
    for name, file in list(work.skill.texts.items()):
        places = tuple(character.line for character in invisible_in(file)) if file.language == "markdown" else ()
        if places and (text := work.text(name)):
            lines = tuple(visible(line) if at in places else line for at, line in enumerate(text.lines, 1))
            if gone := sum(map(len, text.lines)) - sum(map(len, lines)):
                summary = f"Remove {counted(gone, 'invisible character')}."
                yield RepairEdit("invisible", "risky", name, places, summary, replace(text, lines=lines))


def rename_entry(work: RepairedSkill) -> Iterator[RepairEdit]:
    name = work.skill.entry_name
    # Without frontmatter it may be a page about skills, which the new name would turn into one.
    if name != ENTRY and work.skill.frontmatter.fields and (text := work.text(name)):
        yield RepairEdit("file-name", "risky", name, (1,), f"Rename {name} to {ENTRY}.", text, ENTRY)
