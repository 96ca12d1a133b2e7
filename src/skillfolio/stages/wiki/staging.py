"""Bringing the staging folder in step with a set of pages, without touching a person's work."""

import html
import os
import re
from collections.abc import Mapping
from pathlib import Path

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.text.display import without_home
from skillfolio.text.redaction import secret_spans
from skillfolio.workbench.files import write_atomically

_ALLOWED = re.compile(r"index\.md|(?:skills|proposals)/[a-z0-9-]+\.md")
# A page vouches for itself, so there is no list of pages to lose, to merge or to leave half written.
_SEAL = "\n<!-- skillfolio {} -->\n"
_SEALED = re.compile(rb"(.*)\n<!-- skillfolio ([0-9a-f]{16}) -->\n", re.DOTALL)


def _sealed(page: str) -> bytes:
    return (page + _SEAL.format(sha256(page.encode())[:16])).encode()


def _is_untouched(path: Path) -> bool:
    """Whether the file is a page as skillfolio wrote it. Git may have changed its line endings."""
    if path.is_symlink() or not path.is_file():
        return False
    match = _SEALED.fullmatch(path.read_bytes().replace(b"\r\n", b"\n"))
    return match is not None and sha256(match[1])[:16] == match[2].decode()


def _refuse_leaks(staging: Path, pages: Mapping[str, str]) -> None:
    for name, page in pages.items():
        text = html.unescape(page)
        if not _ALLOWED.fullmatch(name) or secret_spans(text) or without_home(text) != text:
            cause = f"The page {name} would hold a secret or a home path, so no page was written."
            raise StageFailure(Failure.SECURITY_BLOCKED, cause, "Take it out of that skill's name or description.")
    for folder in {staging, *((staging / name).parent for name in pages)}:
        if folder.is_symlink() or folder.is_file():
            raise StageFailure(
                Failure.SECURITY_BLOCKED, f"{folder} is a link or a file, where pages need a folder.", "Move it away."
            )


def synchronize(staging: Path, pages: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The hashes of the pages now in place, and the files that were left alone."""
    _refuse_leaks(staging, pages)
    present = {
        Path(folder, name).relative_to(staging).as_posix() for folder, _, names in os.walk(staging) for name in names
    }
    present |= {name for name in pages if (staging / name).is_dir()}
    left_alone = {name for name in present if not (_ALLOWED.fullmatch(name) and _is_untouched(staging / name))}
    written = {}
    for name in sorted(pages.keys() - left_alone):
        data = _sealed(pages[name])
        if name not in present or (staging / name).read_bytes().replace(b"\r\n", b"\n") != data:
            write_atomically(staging / name, data)
        written[name] = sha256(data)
    for name in present - left_alone - pages.keys():
        (staging / name).unlink()
    return written, sorted(name for name in left_alone if name.endswith(".md"))
