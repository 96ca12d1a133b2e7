"""A Markdown text as sections, each a sequence of lines and of sentences, however it is wrapped or numbered."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from skillfolio.contracts.document import CodeBlock, Heading
from skillfolio.skill.fences import is_fence
from skillfolio.skill.outline import read_outline

OPENING = "(opening)"

_MARKER = re.compile(r"\s*(?:[-*+>]|\d{1,3}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[.!?:;])\s+")


class Unit(NamedTuple):
    """A line or a sentence, in the form in which it is compared."""

    text: str
    lines: tuple[int, ...]
    is_prose: bool


@lru_cache(maxsize=20_000)
def plain(line: str) -> str:
    """Return a line of prose without its list marker, its final punctuation and its extra spaces."""
    marker = _MARKER.match(line)
    return " ".join(line[marker.end() if marker else 0 :].split()).rstrip(".,;:")


@dataclass
class Section:
    title: str
    # The line of its heading.
    heading: int | None
    # The title of the section that it lies in. Empty at the top.
    parent: str
    # Whether it is the page's opening, with the title if there is one.
    is_opening: bool
    # By their numbers in the file, without the heading.
    text: dict[int, str]
    code_lines: set[int]

    @cached_property
    def filled(self) -> list[int]:
        """The lines that say something."""
        return [number for number, line in self.text.items() if self._says_something(number, line)]

    def _says_something(self, number: int, line: str) -> bool:
        if number in self.code_lines:
            return bool(line.strip()) and not is_fence(line)
        return any(map(str.isalnum, line))

    @cached_property
    def lines(self) -> list[Unit]:
        """Code keeps its indentation and punctuation."""
        return [
            Unit(line.rstrip(), (number,), False)
            if number in self.code_lines
            else Unit(plain(line), (number,), not line.lstrip().startswith("|"))
            for number, line in ((number, self.text[number]) for number in self.filled)
        ]

    @cached_property
    def sentences(self) -> list[Unit]:
        blocks: list[list[Unit]] = []
        for unit in self.lines:
            number, last = unit.lines[0], blocks[-1][-1] if blocks else None
            continues = last and last.is_prose and unit.is_prose and last.lines[0] == number - 1
            if continues and not _MARKER.match(self.text[number]):
                blocks[-1].append(unit)
            else:
                blocks.append([unit])
        return [sentence for block in blocks for sentence in (self._split(block) if block[0].is_prose else block)]

    def _split(self, block: list[Unit]) -> Iterator[Unit]:
        pieces: list[str] = []
        numbers: list[int] = []
        for number in (unit.lines[0] for unit in block):
            line = self.text[number]
            marker = _MARKER.match(line)
            for piece in _SENTENCE_END.split(line[marker.end() if marker else 0 :].strip()):
                pieces.append(piece)
                numbers.append(number)
                if piece.endswith((".", "!", "?", ":", ";")):
                    yield Unit(" ".join(" ".join(pieces).split()).rstrip(".,;:"), tuple(numbers), True)
                    pieces, numbers = [], []
        if pieces:
            yield Unit(" ".join(" ".join(pieces).split()).rstrip(".,;:"), tuple(numbers), True)


def sections_of(
    lines: Sequence[str], first_line: int, headings: Sequence[Heading], code: Sequence[CodeBlock]
) -> list[Section]:
    """Split a file's lines from `first_line` on. A first heading of level 1 is the title, and part of the opening."""
    code_lines = {line for block in code for line in range(block.first, block.last + 1)}
    title = headings[0] if headings and headings[0].level == 1 else None
    below = headings[1:] if title else headings
    ends = [*(heading.line for heading in below), len(lines) + 1]
    text = {number: lines[number - 1] for number in range(first_line, ends[0]) if not title or number != title.line}
    found = [Section(title.text if title else OPENING, title.line if title else None, "", True, text, code_lines)]
    above: list[Heading] = []
    for heading, end in zip(below, ends[1:], strict=True):
        above = [outer for outer in above if outer.level < heading.level]
        text = {number: lines[number - 1] for number in range(heading.line + 1, end)}
        found.append(Section(heading.text, heading.line, above[-1].text if above else "", False, text, code_lines))
        above.append(heading)
    return found


def read_sections(lines: list[str], first_line: int = 1) -> list[Section]:
    outline = read_outline(lines[first_line - 1 :], first_line)
    return sections_of(lines, first_line, outline.headings, outline.code)
