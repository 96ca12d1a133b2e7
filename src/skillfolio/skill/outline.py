"""The block structure of Markdown, by a CommonMark parser."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import pyromark

from skillfolio.contracts.document import CodeBlock, Heading

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)
_SHAPES = {"Paragraph": "p", "Item": "i", "TableRow": "r"}
_HEADING_MARKS = re.compile(r"^[\s>]*#+\s*|\s#+\s*$|[*`]")


@dataclass
class Outline:
    headings: list[Heading] = field(default_factory=list)
    code: list[CodeBlock] = field(default_factory=list)
    shape: list[str] = field(default_factory=list)


def read_outline(lines: list[str], first_line: int) -> Outline:
    """`lines` are the body's, and `first_line` is the number of its first in the file."""
    body = "\n".join(lines)
    # The parser reports offsets in bytes.
    line_ends = list(accumulate(len(line) + 1 for line in body.encode().split(b"\n")))
    outline = Outline()
    events: Any = _PARSER.events_with_range(body)
    for event, span in events:
        if type(event) is not dict or (tag := event.get("Start")) is None:
            continue
        if type(tag) is str:
            outline.shape.append(_SHAPES.get(tag, ""))
            continue
        index = bisect_right(line_ends, span["start"])
        if heading := tag.get("Heading"):
            text = _HEADING_MARKS.sub("", lines[index][:300]).strip()
            outline.headings.append(Heading(first_line + index, int(heading["level"][1]), text))
            outline.shape.append(heading["level"][1])
        elif block := tag.get("CodeBlock"):
            language = "" if block == "Indented" else block["Fenced"].partition(" ")[0][:30].lower()
            last = bisect_right(line_ends, span["end"] - 1)
            outline.code.append(CodeBlock(first_line + index, first_line + last, language))
            outline.shape.append("c")
    return outline
