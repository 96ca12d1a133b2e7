"""Lines of a fixed width, for a screen that is drawn whole. As on any screen, every string is plain text."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from skillfolio.report.screen import Part, text_of
from skillfolio.text.display import printable

Lines = list[Text]


def cut_in_front(name: str, width: int) -> str:
    """Ids differ at their end."""
    name = printable(name)
    if cell_len(name) <= width:
        return name
    name = name[-max(width, 1) :]
    while name and cell_len(name) >= width:
        name = name[1:]
    return f"…{name}"


def _padded(text: Text, width: int) -> Text:
    text.truncate(width, overflow="crop", pad=True)
    return text


class Page:
    def __init__(self, width: int) -> None:
        self.width = width
        self._console = Console(width=width)

    def wrap(self, *parts: Part, most: int | None = None, width: int | None = None) -> Lines:
        """No text gives no line. What is cut off leaves an ellipsis."""
        text, width = text_of(*parts), max(4, width or self.width)
        lines = list(text.wrap(self._console, width, overflow="fold")) if text else []
        for line in lines:
            line.rstrip()
        if most and len(lines) > most:
            last = Text(" ").join(lines[most - 1 : most + 1]) + Text(" …")
            last.truncate(width, overflow="ellipsis")
            lines[most - 1 :] = [last]
        return lines

    def labelled(self, label: str, indent: int, *parts: Part, most: int | None = None) -> Lines:
        lines = self.wrap(*parts, most=most, width=self.width - indent)
        return [_padded(text_of((label * (at == 0), "cyan")), indent) + line for at, line in enumerate(lines)]

    def columns(self, label: Sequence[Part], indent: int, *cells: Part, most: int | None = None) -> Lines:
        """Two cells side by side. Each part of the label takes a line."""
        width = max(4, (self.width - indent - 2) // 2)
        rows = zip_longest(map(text_of, label), *(self.wrap(cell, most=most, width=width) for cell in cells))
        return [
            _padded(head or Text(), indent) + Text("  ").join(_padded(cell or Text(), width) for cell in row)
            for head, *row in rows
        ]

    def rule(self, title: str = "") -> Text:
        words = printable(f"── {title} " if title else "")
        return text_of((words + "─" * (self.width - cell_len(words)), "dim"))
