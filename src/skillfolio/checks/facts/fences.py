"""What lies around an offset in a file: its fenced block, its code span and the rest of its line."""

import re
from bisect import bisect_right
from operator import attrgetter

from skillfolio.skill.fences import Block
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile

_TICKS = re.compile("`+")
SHELL_LANGUAGES = frozenset({"bash", "sh", "shell", "zsh", "console"})
# How far along a line the text around a place is read, so that one long line takes linear time.
REACH = 400


def block_at(file: TextFile, offset: int) -> Block | None:
    blocks = file.fenced_blocks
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
