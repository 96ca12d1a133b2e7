"""What is at a path, exactly enough to put it back."""

import hashlib
import os
import re
import stat
from pathlib import Path
from typing import Literal

from skillfolio.contracts.base import Contract, Sha256
from skillfolio.contracts.paths import to_text

_ESCAPE = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")


class State(Contract):
    # `special` is a pipe, socket or device: it can be seen, but not saved.
    kind: Literal["absent", "file", "link", "folder", "special"]
    sha256: Sha256 | None = None
    mode: int | None = None
    target: str | None = None


ABSENT = State(kind="absent")


def spell(path: str | Path) -> str:
    """As `to_text`, but a name that itself looks like an escape comes back too, once its file is gone."""
    return to_text(os.fsdecode(_ESCAPE.sub(rb"\\x5cx\1", os.fsencode(path))))


def unspell(text: str) -> str:
    return os.fsdecode(_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), text.encode()))


def is_real_folder(path: Path) -> bool:
    """A folder, with no link on the way to it."""
    return os.path.isdir(path) and os.path.realpath(path) == str(path)


def observe(path: Path) -> State:
    """Links are never followed: what can be reached only through one is absent."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    if not is_real_folder(path.parent) or _is_spelled_otherwise(path):
        return ABSENT
    if stat.S_ISLNK(status.st_mode):
        return State(kind="link", target=spell(os.readlink(path)))
    if stat.S_ISDIR(status.st_mode):
        return State(kind="folder", mode=stat.S_IMODE(status.st_mode))
    if not stat.S_ISREG(status.st_mode):
        return State(kind="special")
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return State(kind="file", sha256=sha256, mode=stat.S_IMODE(status.st_mode))


def _is_spelled_otherwise(path: Path) -> bool:
    """On a disk that ignores case, `SKILL.md` answers for `skill.md`."""
    if not os.path.lexists(os.path.join(path.parent, path.name.swapcase())):
        return False
    names = os.listdir(path.parent)
    return path.name not in names and path.name.lower() in map(str.lower, names)
