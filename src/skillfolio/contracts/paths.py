"""Paths as JSON can hold them. A byte that is not UTF-8 is written as \\xNN."""

import os
import re
import sys
import unicodedata
from pathlib import Path

# Stands for the home folder of a user who has none.
NO_HOME = os.path.join(os.sep, "nonexistent", "home")

# In an ASCII locale, names on disk are taken for UTF-8.
_ENCODING = sys.getfilesystemencoding().replace("ascii", "utf-8")
_ESCAPE = re.compile(rb"\\x([89a-f][0-9a-f])")


def to_text(path: str | Path) -> str:
    return os.fspath(path).encode(_ENCODING, sys.getfilesystemencodeerrors()).decode("utf-8", "backslashreplace")


def from_text(text: str) -> str:
    literal = os.fsdecode(text.encode())
    if "\\x" not in text or os.path.lexists(literal):
        return literal
    return os.fsdecode(_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), text.encode()))


def composed(text: str) -> str:
    """A keyboard gives `é` as one character, and macOS may have stored it as two."""
    return unicodedata.normalize("NFC", text)


def as_on_disk(typed: str | Path) -> str:
    """A path as typed or printed, with each name spelled as its folder holds it. What is absent stays as it is."""
    path = os.fspath(typed)
    if (path.isascii() and "\\x" not in path) or os.path.lexists(os.path.expanduser(path)):
        return path
    found = Path()
    for name in Path(os.path.expanduser(path)).parts:
        found /= name if os.path.lexists(found / name) else _only_twin(name, found)
    return str(found)


def _only_twin(name: str, folder: Path) -> str:
    try:
        twins = [entry for entry in os.listdir(folder) if composed(to_text(entry)) == composed(to_text(name))]
    except OSError:
        return name
    return twins[0] if len(twins) == 1 else name


def is_within(path: str, folder: str) -> bool:
    """Whether an absolute path is the folder or lies under it, by name alone."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative_or_whole(path: str | Path, start: str | Path) -> str:
    """No relative path leads from one Windows drive to another."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return os.fspath(path)


def common_folder(paths: list[str]) -> str | None:
    """None for paths on several Windows drives."""
    try:
        return os.path.commonpath(paths)
    except ValueError:
        return None
