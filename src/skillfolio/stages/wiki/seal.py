"""A page vouches for itself, so there is no list of pages to lose, to merge or to leave half written."""

import re
from pathlib import Path

from skillfolio.contracts.hashing import sha256

_SEALED = re.compile(rb"(.*)\n<!-- skillfolio ([0-9a-f]{16}) -->\n", re.DOTALL)
# The pages of 0.1.0, whose seal did not cover their name.
_RELEASED = re.compile(r"index\.md|skills/[a-z0-9-]+-[0-9a-f]{8}\.md|proposals/p-[0-9a-f]{10}\.md")


def _mark(name: str, text: bytes) -> bytes:
    # With the name in it, a page that a person copied or renamed is theirs.
    return sha256(name.encode() + text)[:16].encode()


def sealed(name: str, page: str) -> bytes:
    return b"%b\n<!-- skillfolio %b -->\n" % (page.encode(), _mark(name, page.encode()))


def as_written(staging: Path, name: str) -> bytes | None:
    """The page, if it is as skillfolio wrote it. A checkout may have changed its line endings."""
    path = staging / name
    if path.is_symlink() or not path.is_file():
        return None
    data = path.read_bytes().replace(b"\r\n", b"\n").removeprefix(b"\xef\xbb\xbf")
    match = _SEALED.fullmatch(data)
    names = (name, "") if _RELEASED.fullmatch(name) else (name,)
    return data if match and any(match[2] == _mark(one, match[1]) for one in names) else None
