"""Find credentials in tables: in the cell after a label, or in the column under one."""

import re
from collections.abc import Iterator

from skillfolio.secrets import labels
from skillfolio.secrets.candidate import Candidate, Kind, Label
from skillfolio.secrets.syntax import is_value_for
from skillfolio.secrets.values import is_generated
from skillfolio.text.search import compiled

_CELL_END = r"[*`\":]*"
# A cell that ends with a label, in a Markdown table or in the header of a CSV or TSV file.
_LABEL_CELL = (
    rf"(?m)({labels.ANY}){_CELL_END} *\||\|[^|\n]*?({labels.ANY}){_CELL_END} *\r?$"
    rf"|^ ?(?:[\w\"-]+[,;\t])+[\w\"-]*?({labels.ANY})\"?(?:[,;\t]|\r?$)"
).encode()
_ENDS_WITH_LABEL = rf"({labels.ANY}){_CELL_END}\s*$".encode()
_ONE_WORD = re.compile(rb"\s*+[*`\"']*+([!#-&*-_a-z{}~]{6,500}?)(?:\*\*|[`\"'])?\s*")
_LONGEST_LABEL = 60


def _cells(line: bytes, offset: int, separator: bytes) -> Iterator[tuple[int, bytes]]:
    for cell in line.split(separator):
        yield offset, cell
        offset += len(cell) + 1


def _label_in(cell: bytes) -> Label | None:
    match = compiled(_ENDS_WITH_LABEL).search(cell) if 3 <= len(cell) <= _LONGEST_LABEL else None
    return labels.label_of(match[1]) if match else None


def _value_in(offset: int, cell: bytes, label: Label | None) -> Iterator[Candidate]:
    if label and (word := _ONE_WORD.fullmatch(cell)):
        value = word[1].decode()
        # Tables of design tokens and of token counts are common.
        if is_value_for(label, value, is_literal=False) and (label is Label.PASSWORD or is_generated(value)):
            yield Candidate(offset + word.start(1), offset + word.end(1), Kind.ASSIGNMENT, label)


def _rows(data: bytes, start: int) -> Iterator[list[tuple[int, bytes]]]:
    """Yield the cells of each line from `start` on, as long as the lines hold the first line's separator."""
    separator = b""
    while start < len(data):
        end = data.find(b"\n", start)
        line = data[start : len(data) if end < 0 else end]
        separator = separator or next((sign for sign in (b"|", b"\t", b";") if sign in line), b",")
        if separator not in line:
            return
        yield list(_cells(line, start, separator))
        start += len(line) + 1


def table_values(data: bytes) -> Iterator[Candidate]:
    """Yield the labelled cells in UTF-8 text, by byte offsets."""
    done = 0
    while done < len(data) and (match := compiled(_LABEL_CELL).search(data, done)):
        done, columns = match.end(), None
        for row in _rows(data, data.rfind(b"\n", 0, match.start()) + 1):
            names = [_label_in(cell) for _, cell in row]
            for above_or_before in (columns or [], [None, *names]):
                for (offset, cell), label in zip(row, above_or_before, strict=False):
                    yield from _value_in(offset, cell, label)
            columns = columns or names
            done = row[-1][0] + len(row[-1][1]) + 1
