"""A plan's drafts as a diff against the skills that they would replace."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from skillfolio.migration.plan import Plan
from skillfolio.output.screen import Screen
from skillfolio.secrets.redaction import redact
from skillfolio.text.decoding import decode
from skillfolio.text.display import printable

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_draft_diff(plan: Plan, contents: dict[str, bytes], screen: Screen) -> None:
    """`contents` holds what the plan would write, by hash."""
    for write in plan.change.writes:
        is_drafted = any(write.location.is_relative_to(member.folder) for member in plan.redrafted)
        if is_drafted and write.after.sha256 and write.location.suffix.lower() == ".md":
            screen.heading(write.path)
            for line in _diff(write.location, contents[write.after.sha256]):
                indent = len(line) - 1 - len(line[1:].lstrip(" "))
                screen.line((line[0] + " " * indent + printable(line[1 + indent :]), _STYLES.get(line[0], "")))
    screen.line()


def _diff(path: Path, data: bytes) -> Iterator[str]:
    old, new = (redact(decode(side).text).splitlines() for side in (path.read_bytes() if path.is_file() else b"", data))
    yield from list(difflib.unified_diff(old, new, n=2, lineterm=""))[2:]
