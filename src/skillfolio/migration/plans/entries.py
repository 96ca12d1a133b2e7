"""Edits to a SKILL.md that leave every other byte as it was saved."""

import json
import re
from collections.abc import Mapping

from skillfolio.contracts.decoding import GUESSED, decode
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.migration.repairs.header import KEY, blocks, values_of
from skillfolio.migration.repairs.saved_text import SavedText
from skillfolio.skill.frontmatter import Frontmatter, read_frontmatter
from skillfolio.skill.sections import Section, read_sections
from skillfolio.text.display import shorten

_PLAIN = re.compile(r"[a-z]{4}[a-z0-9-]*|\d{4}-\d\d-\d\d")
_YAML_WORDS = {"true", "false", "null"}
_UNFENCED = {"no-frontmatter", "frontmatter-unclosed"}


def parts(data: bytes) -> tuple[Frontmatter, list[str]]:
    lines = decode(data).text.split("\n")
    return read_frontmatter(lines), lines


def sections_in(data: bytes) -> list[Section]:
    header, lines = parts(data)
    return read_sections(lines, header.body_line)


def fields_of(data: bytes) -> dict[str, str]:
    return values_of(parts(data)[0])


def in_encoding_of(data: bytes, line: str) -> str:
    """Return a new line for a file. One in a code page, which can only be guessed, takes nothing but ASCII."""
    if line.isascii() or decode(data).encoding != GUESSED:
        return line
    cause = f"“{shorten(line, 60)}” cannot be added to a file whose encoding is unknown."
    raise SkillfolioError(cause, "Save the skill's files as UTF-8, and plan again.")


def _saved(data: bytes, skill: str) -> SavedText:
    if (text := SavedText.of(data)) is None:
        raise SkillfolioError(f"The SKILL.md of {skill} cannot be edited without harm.", "Save it as UTF-8 first.")
    return text


def with_fields(data: bytes, skill: str, values: Mapping[str, str]) -> bytes:
    """Each in place of its old lines, or else last. The result is read back, to prove that nothing else changed."""
    text, header = _saved(data, skill), parts(data)[0]
    end = header.body_line - 2
    unfit = SkillfolioError(f"The frontmatter of {skill} cannot be edited safely.", "Mend it with `skillfolio fix`.")
    if any(note.code in _UNFENCED for note in header.notes):
        raise unfit
    for key, value in values.items():
        old = [one for one in blocks(text.lines, end) if (found := KEY.match(text.lines[one[0]])) and found[1] == key]
        start, stop = (old[-1].start, old[-1].stop) if old else (end, end)
        while stop > start + 1 and text.lines[stop - 1][:1] in {"", "#"}:
            stop -= 1
        is_plain = _PLAIN.fullmatch(value) and value not in _YAML_WORDS
        line = f"{key}: {value if is_plain else json.dumps(value, ensure_ascii=False)}"
        text, end = text.spliced(start, stop, [in_encoding_of(data, line)]), end + 1 - (stop - start)
    if fields_of(text.data) != {**values_of(header), **values}:
        raise unfit
    return text.data


def with_lines(data: bytes, skill: str, lines: list[str], *, first: bool = False) -> bytes:
    """After a blank line, at the end of the body or at its start."""
    text = _saved(data, skill)
    added = ["", *(in_encoding_of(data, line) for line in lines)]
    if first and (at := parts(data)[0].body_line - 1) < len(text.lines):
        return text.spliced(at, at, added + [""] * bool(text.lines[at].strip())).data
    last = len(text.lines) - 1
    return text.spliced(last, last + 1, [*filter(None, text.lines[last:]), *added, ""]).data
