"""A repair as a unified diff that is safe to print: no secret, and nothing that steers a terminal."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

from skillfolio.contracts.paths import to_text
from skillfolio.migration.repairs.characters import visible
from skillfolio.migration.repairs.plan import FileChange, Item
from skillfolio.secrets.detector import secret_spans
from skillfolio.secrets.redaction import MASK, redact
from skillfolio.skill.editing import SavedText
from skillfolio.skill.text_file import TextFile
from skillfolio.text.display import printable

_CONTEXT_LINES = 2
_SPELLED_OUT = re.compile(r"[^\t -~]+")


def shown_path(path: Path) -> str:
    here = Path.cwd()
    return plain(redact(to_text(path.relative_to(here) if path.is_relative_to(here) else path)))


def plain(line: str) -> str:
    """As `printable`, but indentation stays as it is."""
    return _SPELLED_OUT.sub(lambda run: printable(to_text(run[0]).replace("\n", "\\n")), line)


def summary_of(item: Item) -> str:
    return plain(redact(item.summary))


def diff_of(item: Item) -> list[str]:
    return [line for change in item.changes for line in _diff(change)]


def _diff(change: FileChange) -> Iterator[str]:
    path = shown_path(change.path)
    yield f"--- {'/dev/null' if change.before is None else path}"
    yield f"+++ {shown_path(change.new_path or change.path)}"
    if change.before == change.after:
        yield "The file is renamed." if change.new_path else f"Its mode becomes {change.new_mode or 0:o}."
        return
    before, after = (SavedText.of(TextFile("", data)) for data in (change.before or b"", change.after))
    if before is None or after is None:
        yield f"Binary file of {len(change.after):,} bytes."
        return
    hunks = list(difflib.unified_diff(*_masked(before, after), n=_CONTEXT_LINES, lineterm=""))[2:]
    if not hunks:
        same_text = before.lines == after.lines
        yield "Only its encoding or line ends differ." if same_text else "Only a secret, or its last line end, differs."
    yield from map(plain, hunks)


def _masked(before: SavedText, after: SavedText) -> tuple[list[str], list[str]]:
    """What is a secret on either side is masked on both, since a repair may be what makes it recognisable."""
    texts = [_to_show(side) for side in (before, after)]
    old, new = ({text[start:end] for start, end in secret_spans(text)} for text in texts)
    sides = []
    for text in map(redact, texts):
        for secret in sorted(old ^ new, key=len, reverse=True):
            text = text.replace(secret, MASK + "\n" * secret.count("\n"))
        sides.append(text.removesuffix("\n").split("\n") if text else [])
    return sides[0], sides[1]


def _to_show(text: SavedText) -> str:
    """A secret that invisible characters break up is joined, so that all of it is masked."""
    lines = (whole if (whole := visible(line)) != line and secret_spans(whole) else line for line in text.lines)
    return text.mark * (text.codec == "utf-8") + "\n".join(lines)
