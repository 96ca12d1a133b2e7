"""One file of a skill, decoded and parsed when first asked for, and once. The text is not redacted."""

import os
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, count
from operator import add
from posixpath import splitext
from typing import Any, Literal

from skillfolio.skill.fences import Block, find_fenced_blocks
from skillfolio.skill.frontmatter import Frontmatter, find_bounds, read_frontmatter
from skillfolio.skill.outline import Outline, read_outline
from skillfolio.skill.place import Context, Place
from skillfolio.skill.sections import Section, sections_of
from skillfolio.text.decoding import Decoded, decode
from skillfolio.text.search import one_byte_each

Language = Literal["markdown", "text", "python", "shell", "javascript", "typescript", "other-code", "data"]

_SUFFIXES: dict[Language, str] = {
    "markdown": ".md .markdown .mdx .mdc",
    "text": ".txt .rst .adoc",
    "python": ".py",
    "shell": ".sh .bash .zsh",
    "javascript": ".js .cjs .mjs .jsx",
    "typescript": ".ts .cts .mts .tsx",
    "other-code": ".rb .go .rs .java .kt .swift .c .h .cpp .cs .php .pl .lua .r .ps1 .bat .cmd .sql",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_INTERPRETERS: dict[str, Language] = {"python": "python", "node": "javascript", "sh": "shell"}
_SHEBANG = re.compile(r"#![^\n]{0,100}?\b(?:(python)|(node)|(?:ba|z|da)?(sh)\b)")
_SNIFFED_BYTES = 1024
_ASCII = bytes(range(128))
_PRINTABLE = bytes(range(32, 127)) + b"\t\r\n"
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff")
_COMMENT = re.compile(r"[ \t]*(?:#|//|/\*|\* )")


def is_followed_or_run(name: str) -> bool:
    """Whether its suffix makes it a page or a script, whatever its bytes are."""
    return _LANGUAGES.get(os.path.splitext(name)[1].lower(), "text") != "text"


class TextFile:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.data = data
        self.facts: dict[object, Any] = {}

    @property
    def is_binary(self) -> bool:
        """A stray NUL among printable characters does not hide a file, and no byte hides a page or a script."""
        start = self.data[:_SNIFFED_BYTES]
        if b"\0" not in start or start.startswith(_WIDE_MARKS) or is_followed_or_run(self.name):
            return False
        return len(start.translate(None, _PRINTABLE)) * 10 >= len(start)

    @cached_property
    def _decoded(self) -> Decoded:
        return decode(self.data)

    @cached_property
    def text(self) -> str:
        return self._decoded.text

    @property
    def encoding(self) -> str:
        return self._decoded.encoding

    @cached_property
    def language(self) -> Language:
        if language := _LANGUAGES.get(splitext(self.name)[1].lower()):
            return language
        shebang = _SHEBANG.match(self.text)
        return _INTERPRETERS[shebang[shebang.lastindex or 0]] if shebang else "data"

    @property
    def is_script(self) -> bool:
        return self.language not in {"markdown", "text", "data"}

    @cached_property
    def one_byte_each(self) -> bytes:
        """For quick searches whose offsets hold in `text`."""
        return one_byte_each(self.text)

    @cached_property
    def lowered(self) -> bytes:
        return self.one_byte_each.lower()

    @cached_property
    def beyond_ascii(self) -> str:
        """The other characters that it holds. They are few, and so quick to search."""
        if self.text.isascii():
            return ""
        return self.text.encode(errors="replace").translate(None, _ASCII).decode()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        # Each line's length, and one more for each line break so far.
        return [0, *map(add, accumulate(map(len, self.lines)), count(1))]

    def offset_of(self, line: int) -> int:
        return self._line_starts[line - 1]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def body_line(self) -> int:
        """The first line after any frontmatter."""
        bounds = find_bounds(self.lines) if self.language == "markdown" else None
        return bounds.body_line if bounds else 1

    @cached_property
    def frontmatter(self) -> Frontmatter:
        return read_frontmatter(self.lines)

    @property
    def head(self) -> list[str]:
        """The lines before the closing fence of the frontmatter, the opening fence among them."""
        return self.lines[: bounds.end] if (bounds := find_bounds(self.lines)) else []

    @cached_property
    def fenced_blocks(self) -> list[Block]:
        return find_fenced_blocks(self.text) if self.language == "markdown" else []

    @cached_property
    def outline(self) -> Outline:
        return read_outline(self.lines[self.body_line - 1 :], self.body_line)

    @cached_property
    def sections(self) -> list[Section]:
        return sections_of(self.lines, self.body_line, self.outline.headings, self.outline.code)

    @cached_property
    def example_lines(self) -> set[int]:
        return {line for block in self.outline.code for line in range(block.first, block.last + 1)}

    def context(self, line: int) -> Context:
        if self.language == "markdown":
            if line < self.body_line:
                return Context.FRONTMATTER
            return Context.EXAMPLE if line in self.example_lines else Context.PROSE
        if self.language == "text":
            return Context.PROSE
        if _COMMENT.match(self.lines[line - 1]):
            return Context.COMMENT
        return Context.CODE if self.is_script else Context.DATA

    def place(self, line: int) -> Place:
        return Place(self.name, line, self.context(line))
