"""Bring the staging folder in step with a set of pages. Pages carry a checksum, so a person's edit is never lost."""

import html
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.wiki import RECORDS, Layout, SyncRecord, WikiChanges
from skillfolio.output.sharing import leak_in
from skillfolio.stages.wiki.layout import FLAT_INDEX, MKDOCS, SETTINGS, SIDEBAR
from skillfolio.stages.wiki.merges import has_conflict, is_merge_of_own_pages
from skillfolio.workbench.files import write_atomically
from skillfolio.workers.pool import in_batches

_WITH_CHECKSUM = re.compile(rb"(.*)\n(?:# )?<!-- skillfolio ([0-9a-f]{16}) -->\n", re.DOTALL)
_SIGNED = b"<!-- skillfolio "
# The pages of 0.1.0, whose checksum did not cover their name.
_RELEASED = re.compile(r"index\.md|skills/[a-z0-9-]+-[0-9a-f]{8}\.md|proposals/p-[0-9a-f]{10}\.md")


def _mark(name: str, text: bytes) -> bytes:
    # With the name in it, a page that a person copied or renamed is theirs.
    return sha256(name.encode() + text)[:16].encode()


def with_checksum(name: str, page: str) -> bytes:
    comment = b"# " * (name in SETTINGS)
    return b"%b\n%b<!-- skillfolio %b -->\n" % (page.encode(), comment, _mark(name, page.encode()))


def _is_as_written(name: str, data: bytes) -> bool:
    match = _WITH_CHECKSUM.fullmatch(data)
    names = (name, "") if _RELEASED.fullmatch(name) else (name,)
    return bool(match and any(match[2] == _mark(name, match[1]) for name in names))


def _read(path: Path) -> bytes:
    """A checkout may have changed its line endings. A link reads as empty."""
    if path.is_symlink() or not path.is_file():
        return b""
    return path.read_bytes().replace(b"\r\n", b"\n").removeprefix(b"\xef\xbb\xbf")


def _is_own(staging: Path, name: str, data: bytes) -> bool:
    """Return whether a page holds nothing that a person wrote."""
    is_own = partial(_is_as_written, name)
    return is_own(data) or (_SIGNED in data and is_merge_of_own_pages(staging / name, data, is_own))


def layout_of(staging: Path) -> Layout:
    """Return the layout in which a wiki was last staged."""
    # People often write their own Home.md and _Sidebar.md.
    flat = (*staging.glob("topics-*.md"), staging / FLAT_INDEX)
    is_flat = any(_SIGNED in _read(page) for page in flat) and not _is_as_written(MKDOCS, _read(staging / MKDOCS))
    return Layout.FLAT if is_flat else Layout.FOLDERS


_ALLOWED = re.compile(
    r"(?:index|changelog|retired|proposals|clusters|decisions|terms)\.md"
    r"|(?:skills|topics|proposals|clusters|decisions|lists|changes)[/-][a-z0-9-]+\.md"
    f"|{'|'.join(map(re.escape, (FLAT_INDEX, SIDEBAR, *SETTINGS)))}"
)
# Markdown's, and Mermaid's, which have no ampersand.
_REFERENCE = re.compile(r"&?#(\d{1,7});")
_ID = re.compile(r"^- Id: (.+)$", re.MULTILINE)
_DAY = re.compile(rb"^## (\d{4}-\d\d-\d\d)$", re.MULTILINE)
_BATCH = 100


def _refuse_leaks(pages: Mapping[str, str]) -> None:
    if names := [name for batch in in_batches(_leaking, list(pages.items()), _BATCH) for name in batch]:
        cause = f"The page {names[0]} would hold a secret or a home path, so no page was written."
        remedy = "Take it out of the name, description or decision record that the page shows."
        raise StageFailure(Failure.SECURITY_BLOCKED, cause, remedy)


def _leaking(pages: Sequence[tuple[str, str]]) -> list[str]:
    return [
        name
        for name, page in pages
        if not _ALLOWED.fullmatch(name) or leak_in(html.unescape(_REFERENCE.sub(r"&#\1;", page)))
    ]


def _record_files(records: Sequence[SyncRecord]) -> dict[str, bytes]:
    """Name each by its content, so that no two clones write different files of one name."""
    files = {}
    for record in records:
        values = [*record.starts, *(text for event in record.events for text in event.texts)]
        if leak := next(filter(None, map(leak_in, values)), None):
            cause = f"The wiki's history would hold {leak}, so no page was written."
            raise StageFailure(Failure.SECURITY_BLOCKED, cause, f"Take it out of the files in {RECORDS}.")
        data = record.model_dump_json(exclude_defaults=True, indent=1).encode() + b"\n"
        files[f"{RECORDS}/{sha256(data)[:16]}.json"] = data
    return files


def _refuse_links(staging: Path, pages: Iterable[str]) -> None:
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


def _ids_in(pages: Mapping[str, bytes]) -> set[str]:
    found = (_ID.search(data.decode(errors="replace")) for name, data in pages.items() if name.startswith("skills"))
    return {html.unescape(match[1]) for match in found if match}


def _days_in(pages: Mapping[str, bytes]) -> set[bytes]:
    return {day for name, data in pages.items() if name.startswith("change") for day in _DAY.findall(data)}


class StagingPlan:
    """What a sync has to do. Whatever would stop it does so here, before anything is written."""

    def __init__(self, staging: Path, pages: Mapping[str, str], records: Sequence[SyncRecord] = ()) -> None:
        _refuse_leaks(pages)
        self._records = _record_files(records)
        _refuse_links(staging, [*pages, f"{RECORDS}/", *SETTINGS])
        present = {*_markdown_in(staging), *(name for name in SETTINGS if os.path.lexists(staging / name))}
        found = {name: _read(staging / name) for name in present if _ALLOWED.fullmatch(name)}
        own = {name: data for name, data in found.items() if _is_own(staging, name, data)}
        # The disk is asked too: a folder may have the name, or a person's file in another case.
        theirs = (present - own.keys()) | {name for name in pages.keys() - present if os.path.lexists(staging / name)}
        self._staging = staging
        self._pages = {name: with_checksum(name, pages[name]) for name in sorted(pages.keys() - theirs)}
        removed = sorted(own.keys() - pages.keys())
        departed = _ids_in({name: own[name] for name in removed}) - _ids_in(self._pages)
        self.hashes = {name: sha256(data) for name, data in self._pages.items()}
        self.left_alone = sorted(theirs)
        self.changes = WikiChanges(
            added=tuple(name for name in self._pages if name not in own),
            updated=tuple(name for name, data in self._pages.items() if own.get(name, data) != data),
            removed=tuple(removed),
            departed=tuple(sorted(departed)),
            conflicted=tuple(name for name in self.left_alone if has_conflict(found.get(name, b""))),
            days_dropped=len(_days_in(own) - _days_in(self._pages)),
        )

    def carry_out(self) -> None:
        # In this order, a sync that is cut short loses no history and leaves the old pages no dead link.
        stored = {f"{RECORDS}/{path.name}" for path in (self._staging / RECORDS).glob("*.json") if path.is_file()}
        for name in self._records.keys() - stored:
            write_atomically(self._staging / name, self._records[name])
        for name in stored - self._records.keys():
            (self._staging / name).unlink()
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
