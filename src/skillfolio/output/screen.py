"""The terminal. Every string is printed as plain text, since any of them may come from a skill."""

import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from skillfolio.secrets.redaction import redact
from skillfolio.text.display import may_style, printable

Part = str | tuple[str, str]

# Output that goes to a file or a mail is wrapped to this.
_WIDTH = 110


def text_of(*parts: Part) -> Text:
    """Join parts, each a string or a string and its style. Secrets are masked here, since a path can hold one."""
    styled = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((printable(redact(words)), style) for words, style in styled))


class Screen:
    def __init__(self, *, errors: bool = False) -> None:
        stream = sys.stderr if errors else sys.stdout
        self.console = Console(
            file=stream,
            markup=False,
            highlight=False,
            emoji=False,
            width=None if stream.isatty() else _WIDTH,
            color_system="auto" if may_style() else None,
        )

    def line(self, *parts: Part, indent: int = 0) -> None:
        """Never broken, so that a path or a command in it can be copied."""
        self.console.print(Text(" " * indent) + text_of(*parts), soft_wrap=True)

    def paragraph(self, *parts: Part, indent: int = 0) -> None:
        for line in text_of(*parts).wrap(
            self.console, max(20, min(self.console.width, _WIDTH) - indent), overflow="fold"
        ):
            line.rstrip()
            self.console.print(Text(" " * indent) + line, soft_wrap=True)

    def heading(self, words: str) -> None:
        self.line()
        self.line((words, "bold"))

    def table(self, headers: Sequence[str], rows: Iterable[Sequence[Part]], *, equal_from: int | None = None) -> None:
        """The columns from `equal_from` on share the width that is left."""
        table = Table(box=None, pad_edge=False, expand=equal_from is not None, header_style="dim")
        for at, header in enumerate(headers):
            table.add_column(
                text_of(header), overflow="fold", ratio=1 if equal_from is not None and at >= equal_from else None
            )
        for row in rows:
            table.add_row(*map(text_of, row))
        self.console.print(Padding(table, (0, 0, 0, 2), expand=False))


_DIFF_STYLES = (("--- ", "bold"), ("+++ ", "bold"), ("@@", "cyan"), ("-", "red"), ("+", "green"), ("", ""))


def print_diff(lines: Iterable[str], screen: Screen) -> None:
    """Print the lines of a diff, which are already masked and printable, and a blank line."""
    if not screen.console.is_terminal:
        # Past rich, which would expand the tabs that a diff has to keep.
        print(*lines, "", sep="\n", file=screen.console.file)
        return
    for line in lines:
        style = next(style for start, style in _DIFF_STYLES if line.startswith(start))
        screen.console.print(Text(line, style), soft_wrap=True)
    screen.line()
