"""Repairs to how a file was saved: its encoding, its name, and characters that cannot be seen."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillfolio.checks.facts.hidden import invisible_in
from skillfolio.checks.fixable import Tier
from skillfolio.contracts.decoding import UTF8
from skillfolio.migration.repairs.working import Edit, Working
from skillfolio.skill.folders import ENTRY
from skillfolio.text.display import counted

_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_WESTERN = re.compile("(?!â€)[À-ÖØ-öø-ÿŒœ€£©®™°§±µ×·«»¡¿½¼¾²ºª…‘’“”„•–—\xa0]+")
_LONGEST_RUN = 3
# A flag's tags come first, to be kept. One joiner between other than ASCII is a part of an emoji or of a script.
_INVISIBLE = re.compile(
    "(\U0001f3f4[\U000e0030-\U000e007a]{3,6}\U000e007f)"
    "|[\u200b\u180e\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
    "|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}"
)
_STRAY_JOINERS = re.compile("[\u200c\u200d]{2,}|(?<![^\0-\x7f])[\u200c\u200d](?![^\0-\x7f])")


def to_utf8(work: Working) -> Iterator[Edit]:
    name, encoding = work.skill.entry_name, work.skill.entry.encoding
    if encoding == UTF8 or not (text := work.text(name)):
        return
    if tier := _tier_of_stray_bytes("\n".join(text.lines)):
        lines = tuple(_STRAY_BYTES.sub(lambda run: _as_windows_1252(run[0]), line) for line in text.lines)
        plain = replace(text, lines=lines, codec="utf-8", mark="")
        yield Edit("encoding", tier, name, (1,), f"Save it as plain UTF-8; it is {encoding}.", plain)


def _as_windows_1252(run: str) -> str:
    return run.encode(errors="surrogateescape").decode("cp1252", "replace")


def _tier_of_stray_bytes(text: str) -> Tier | None:
    """Windows-1252 is only a guess: GBK, Shift JIS and Cyrillic files decode as it too, into nonsense."""
    tier: Tier = "safe"
    for run in _STRAY_BYTES.finditer(text):
        read = _as_windows_1252(run[0])
        if len(read) > _LONGEST_RUN or "\ufffd" in read:
            return None
        in_a_word = re.search("[A-Za-z]", text[max(run.start() - 1, 0) : run.end() + 1])
        if not _WESTERN.fullmatch(read) or (len(read) > 1 and not in_a_word):
            tier = "risky"
    return tier


def visible(line: str) -> str:
    return line if line.isascii() else _STRAY_JOINERS.sub("", _INVISIBLE.sub(r"\1", line))


def drop_invisible(work: Working) -> Iterator[Edit]:
    """Scripts and data are left alone, since such a character may be what they test for."""
    for name, file in list(work.skill.texts.items()):
        places = tuple(one.line for one in invisible_in(file)) if file.language == "markdown" else ()
        if places and (text := work.text(name)):
            lines = tuple(visible(line) if at in places else line for at, line in enumerate(text.lines, 1))
            if gone := sum(map(len, text.lines)) - sum(map(len, lines)):
                summary = f"Remove {counted(gone, 'invisible character')}."
                yield Edit("invisible", "risky", name, places, summary, replace(text, lines=lines))


def rename_entry(work: Working) -> Iterator[Edit]:
    name = work.skill.entry_name
    # Without frontmatter it may be a page about skills, which the new name would turn into one.
    if name != ENTRY and work.skill.frontmatter.fields and (text := work.text(name)):
        yield Edit("file-name", "risky", name, (1,), f"Rename {name} to {ENTRY}.", text, ENTRY)
