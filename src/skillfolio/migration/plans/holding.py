"""Whether one text holds the lines of another, however they are wrapped, numbered or saved."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process

from skillfolio.contracts.decoding import decode
from skillfolio.migration.plans.entries import parts
from skillfolio.skill.outline import read_outline

_MARKER = re.compile(r"\s*(?:#{1,6}|[-*+>]|\d{1,3}[.)])\s+")
_REWORDED = 80
_MOST_LINES_COMPARED = 200


def text_of(data: bytes) -> str | None:
    """None for a file that is not text."""
    text = decode(data).text
    return None if "\0" in text or "\ufffd" in text else text


def _plain(line: str) -> str:
    marker = _MARKER.match(line)
    return " ".join(filter(None, (word.rstrip(".,;:") for word in line[marker.end() if marker else 0 :].split())))


class Holder:
    """`renames` maps the names of the skill that gives way to the keeper's, since a copy speaks of itself."""

    def __init__(self, texts: Iterable[str], renames: Mapping[str, str]) -> None:
        self._lines = [plain for text in texts for line in text.split("\n") if (plain := _plain(line))]
        self._known = set(self._lines)
        self._renames = renames

    @cached_property
    def _stream(self) -> str:
        return f" {' '.join(self._lines)} "

    def holds(self, line: str) -> bool:
        plain = _plain(line)
        if plain in self._known or not any(map(str.isalnum, plain)):
            return True
        forms = {plain, *(plain.replace(old, new) for old, new in self._renames.items())}
        # A word or two turn up inside any text, so a short line must be there as a line.
        return any(form in self._known or (form.count(" ") > 1 and f" {form} " in self._stream) for form in forms)

    def rewords(self, lines: list[str]) -> bool:
        """Whether each has a close counterpart."""
        return len(lines) <= _MOST_LINES_COMPARED and all(
            process.extractOne(_plain(line), self._lines, scorer=fuzz.ratio, score_cutoff=_REWORDED) for line in lines
        )


class Section(NamedTuple):
    title: str
    # By their numbers in the file.
    lines: dict[int, str]
    heading: int | None


def sections(entry: bytes) -> Iterator[Section]:
    header, lines = parts(entry)
    headings = read_outline(lines[header.body_line - 1 :], header.body_line).headings
    starts = [(header.body_line, "(opening)", None), *((one.line, one.text, one.line) for one in headings)]
    for (start, title, heading), end in zip(starts, [*(one.line for one in headings), len(lines) + 1], strict=True):
        yield Section(title, {number: lines[number - 1] for number in range(start, end)}, heading)
