"""Fenced blocks as their author meant them.

CommonMark ends a block at the first bare fence, so the second half of a template that holds a code block passes for
prose. An agent reads the text, not its rendering, and so does this. It also costs a fraction of a full parse.
`TextFile.outline` tells how the page is rendered, which is what matters where text may be hidden from a reader.
"""

import re
from typing import NamedTuple

# Each starts with a literal, which keeps it fast.
_FENCES = (
    re.compile(r"(```(?<!````)`*+)([^`\n]*+)$", re.MULTILINE),
    re.compile(r"(~~~(?<!~~~~)~*+)([^~\n]*+)$", re.MULTILINE),
)
_MARGIN = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?")
_LONGEST_MARGIN = 400
_BARE_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})\w*\s*")
_HOLDS_BLOCKS = frozenset({"", "markdown", "md", "mdx", "text"})


class Block(NamedTuple):
    # Offsets in the file's text, fences included.
    start: int
    end: int
    language: str


def find_fenced_blocks(text: str) -> list[Block]:
    found = (mark for fence in _FENCES if fence.pattern[1] in text for mark in fence.finditer(text))
    marks = sorted((mark for mark in found if _starts_line(text, mark.start())), key=re.Match.start)
    blocks = _blocks(marks, len(text), nested=True)
    # A block that runs to the end shows that the author did not nest after all.
    return _blocks(marks, len(text), nested=False) if blocks and blocks[-1].end > len(text) else blocks


def is_fence(line: str) -> bool:
    return bool(_BARE_FENCE.fullmatch(line))


def _starts_line(text: str, offset: int) -> bool:
    if text[offset - 1] == "\n":
        return True
    return bool(_MARGIN.fullmatch(text[max(offset - _LONGEST_MARGIN, 0) : offset].rpartition("\n")[2]))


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
