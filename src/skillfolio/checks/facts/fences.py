"""Fenced blocks as their author meant them.

CommonMark ends a block at the first bare fence, so the second half of a template that holds a code block passes for
prose. An agent reads the text, not its rendering, and so does this. It also costs a fiftieth of a full parse.
`TextFile.context` tells how the page is rendered, which is what matters where text may be hidden from a reader.
"""

import re
from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.place import Context, Place
from skillfolio.checks.text_file import TextFile

# Each starts with a literal, which keeps it fast.
_FENCES = (
    re.compile(r"(```(?<!````)`*+)([^`\n]*+)$", re.MULTILINE),
    re.compile(r"(~~~(?<!~~~~)~*+)([^~\n]*+)$", re.MULTILINE),
)
_MARGIN = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?")
_TICKS = re.compile("`+")
SHELL_LANGUAGES = frozenset({"bash", "sh", "shell", "zsh", "console"})
_HOLDS_BLOCKS = frozenset({"", "markdown", "md", "mdx", "text"})
# How far along a line the text around a place is read, so that one long line takes linear time.
REACH = 400


class Block(NamedTuple):
    # Offsets in the file's text, fences included.
    start: int
    end: int
    language: str


@fact
def fenced_blocks(file: TextFile) -> list[Block]:
    marks, size = _marks(file.text) if file.language == "markdown" else [], len(file.text)
    blocks = _blocks(marks, size, nested=True)
    # A block that runs to the end shows that the author did not nest after all.
    return _blocks(marks, size, nested=False) if blocks and blocks[-1].end > size else blocks


def block_at(file: TextFile, offset: int) -> Block | None:
    blocks = fenced_blocks(file)
    index = bisect_right(blocks, offset, key=attrgetter("start"))
    return blocks[index - 1] if index and offset < blocks[index - 1].end else None


def place_at(file: TextFile, offset: int) -> Place:
    line = file.line_at(offset)
    if file.language != "markdown" or line < file.body_line:
        return file.place(line)
    return Place(file.name, line, Context.EXAMPLE if block_at(file, offset) else Context.PROSE)


def text_before(text: str, offset: int) -> str:
    """What its line holds before an offset."""
    return text[max(offset - REACH, 0) : offset].rpartition("\n")[2]


def text_after(text: str, offset: int) -> str:
    return text[offset : offset + REACH].partition("\n")[0]


def in_code_span(text: str, offset: int) -> bool:
    opened = ""
    for run in _TICKS.findall(text_before(text, offset)):
        opened = "" if run == opened else opened or run
    return bool(opened) and opened in text_after(text, offset)


def _marks(text: str) -> list[re.Match[str]]:
    found = [mark for fence in _FENCES if fence.pattern[1] in text for mark in fence.finditer(text)]
    starting = (
        mark for mark in found if text[mark.start() - 1] == "\n" or _MARGIN.fullmatch(text_before(text, mark.start()))
    )
    return sorted(starting, key=re.Match.start)


def _blocks(marks: list[re.Match[str]], size: int, *, nested: bool) -> list[Block]:
    blocks: list[Block] = []
    fence, language, start, depth = "", "", 0, 0
    for mark in marks:
        info = mark[2].strip()
        if not depth:
            fence, language, start, depth = mark[1], info.partition(" ")[0][:30].lower(), mark.start(), 1
        elif not mark[1].startswith(fence):
            continue
        elif info:
            depth += nested and language in _HOLDS_BLOCKS
        elif not (depth := depth - 1):
            blocks.append(Block(start, mark.end(), language))
    return [*blocks, Block(start, size + 1, language)] if depth else blocks
