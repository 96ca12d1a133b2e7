"""Writing to a path that the user named, without replacing a file of theirs."""

import re
from pathlib import Path

from skillfolio.contracts.decoding import decode
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.paths import to_text

_HEAD_BYTES = 100_000


def require_replaceable(path: Path, start: re.Pattern[str], what: str, flag: str) -> None:
    """Refuse a path unless it is free, an empty file, or an earlier output, whose text matches `start`."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if not head or start.match(decode(head).text):
            return
    raise RefusedLayout(
        f"{to_text(path)} exists, and is not {what}.", f"Choose another file with {flag}, or delete it."
    )
