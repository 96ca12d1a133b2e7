"""Paths as JSON can hold them. A byte that is not UTF-8 is written as \\xNN."""

import os
import re
from pathlib import Path

_ESCAPE = re.compile(rb"\\x([89a-f][0-9a-f])")


def to_text(path: str | Path) -> str:
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def from_text(text: str) -> str:
    literal = os.fsdecode(text.encode())
    if "\\x" not in text or os.path.lexists(literal):
        return literal
    return os.fsdecode(_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), text.encode()))


def is_within(path: str, folder: str) -> bool:
    """Whether an absolute path is the folder or lies under it, by name alone."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
