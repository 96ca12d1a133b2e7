"""Bring the staging folder in step with a set of pages. Pages carry a checksum, so a person's edit is never lost."""

import html
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.wiki import WikiChanges
from skillfolio.output.sharing import leak_in
from skillfolio.workbench.files import write_atomically

_WITH_CHECKSUM = re.compile(rb"(.*)\n<!-- skillfolio ([0-9a-f]{16}) -->\n", re.DOTALL)
# The pages of 0.1.0, whose checksum did not cover their name.
_RELEASED = re.compile(r"index\.md|skills/[a-z0-9-]+-[0-9a-f]{8}\.md|proposals/p-[0-9a-f]{10}\.md")


def _mark(name: str, text: bytes) -> bytes:
    # With the name in it, a page that a person copied or renamed is theirs.
    return sha256(name.encode() + text)[:16].encode()


def with_checksum(name: str, page: str) -> bytes:
    return b"%b\n<!-- skillfolio %b -->\n" % (page.encode(), _mark(name, page.encode()))


def as_written(staging: Path, name: str) -> bytes | None:
    """The page, if it is as skillfolio wrote it. A checkout may have changed its line endings."""
    path = staging / name
    if path.is_symlink() or not path.is_file():
        return None
    data = path.read_bytes().replace(b"\r\n", b"\n").removeprefix(b"\xef\xbb\xbf")
    match = _WITH_CHECKSUM.fullmatch(data)
    names = (name, "") if _RELEASED.fullmatch(name) else (name,)
    return data if match and any(match[2] == _mark(name, match[1]) for name in names) else None


_ALLOWED = re.compile(
    r"(?:index|changelog|proposals|clusters|decisions)\.md"
    r"|(?:skills|proposals|clusters|decisions|lists|changes)/[a-z0-9-]+\.md"
)
# Markdown's, and Mermaid's, which have no ampersand.
_REFERENCE = re.compile(r"&?#(\d{1,7});")
_ID = re.compile(r"^- Id: (.+)$", re.MULTILINE)
_DAY = re.compile(rb"^## (\d{4}-\d\d-\d\d)$", re.MULTILINE)


def _refuse_leaks(pages: Mapping[str, str]) -> None:
    for name, page in pages.items():
        text = html.unescape(_REFERENCE.sub(r"&#\1;", page))
        if not _ALLOWED.fullmatch(name) or leak_in(text):
            cause = f"The page {name} would hold a secret or a home path, so no page was written."
            remedy = "Take it out of the name, description or decision record that the page shows."
            raise StageFailure(Failure.SECURITY_BLOCKED, cause, remedy)


def _refuse_links(staging: Path, pages: Mapping[str, str]) -> None:
    for folder in sorted({staging / part for part in {"", *(name.rpartition("/")[0] for name in pages)}}):
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            raise StageFailure(
                Failure.SECURITY_BLOCKED, f"{folder} is a link or a file, where pages need a folder.", "Move it away."
            )


def _markdown_in(staging: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(staging):
        # Those are git's and Obsidian's.
        folders[:] = [name for name in folders if not name.startswith(".")]
        prefix = Path(folder).relative_to(staging).as_posix()
        yield from (f"{prefix}/{name}".removeprefix("./") for name in names if name.lower().endswith(".md"))


def _days_in(pages: Mapping[str, bytes]) -> set[bytes]:
    return {day for name, data in pages.items() if name.startswith("change") for day in _DAY.findall(data)}


class StagingPlan:
    """What a sync has to do. Whatever would stop it does so here, before anything is written."""

    def __init__(self, staging: Path, pages: Mapping[str, str]) -> None:
        _refuse_leaks(pages)
        _refuse_links(staging, pages)
        present = set(_markdown_in(staging))
        own = {name: data for name in present if _ALLOWED.fullmatch(name) and (data := as_written(staging, name))}
        # The disk is asked too: a folder may have the name, or a person's file in another case.
        theirs = (present - own.keys()) | {name for name in pages.keys() - present if os.path.lexists(staging / name)}
        self._staging = staging
        self._pages = {name: with_checksum(name, pages[name]) for name in sorted(pages.keys() - theirs)}
        removed = sorted(own.keys() - pages.keys())
        ids = (_ID.search(own[name].decode(errors="replace")) for name in removed if name.startswith("skills/"))
        self.hashes = {name: sha256(data) for name, data in self._pages.items()}
        self.left_alone = sorted(theirs)
        self.changes = WikiChanges(
            added=tuple(name for name in self._pages if name not in own),
            updated=tuple(name for name, data in self._pages.items() if own.get(name, data) != data),
            removed=tuple(removed),
            departed=tuple(html.unescape(match[1]) for match in ids if match),
            days_dropped=len(_days_in(own) - _days_in(self._pages)),
        )

    def carry_out(self) -> None:
        # In this order, a sync that is cut short leaves the old pages no dead link.
        for name in (*self.changes.added, *self.changes.updated):
            write_atomically(self._staging / name, self._pages[name])
        for name in self.changes.removed:
            (self._staging / name).unlink(missing_ok=True)
        for folder in {name.rpartition("/")[0] for name in self.changes.removed} - {""}:
            with suppress(OSError):
                (self._staging / folder).rmdir()


def synchronize(staging: Path, pages: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The hashes of the pages now in place, and the files that were left alone."""
    plan = StagingPlan(staging, pages)
    plan.carry_out()
    return plan.hashes, plan.left_alone
