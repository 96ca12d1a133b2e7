"""Roots that the owner names: folders, or zips that are unpacked into a private temporary folder."""

import io
import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout, SkillfolioError
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.limits import DEFAULTS, Name, how_to_raise, in_force, past, the_limit
from skillfolio.secrets.redaction import redact

MAX_MEMBERS = DEFAULTS.zip_entries
MAX_BYTES = DEFAULTS.zip_bytes

_REMEDY = "Unpack it yourself if you trust it, and give the folder."
# The other methods cannot be stopped part of the way through a block that swells without bound.
_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
_INDEX_BYTES_AN_ENTRY = 500
_LONGEST_OTHER_READ = 2_000_000


@contextmanager
def unpacked(archive: Path, *, same_place: bool) -> Iterator[Path]:
    """With `same_place`, one zip always gets one folder, so that its baseline holds from run to run."""
    top = _own_folder(archive) if same_place else Path(tempfile.mkdtemp(prefix="skillfolio-"))
    try:
        folder = top.resolve() / (archive.stem.strip(".") or "export")
        folder.mkdir()
        try:
            _unpack(archive, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
            why = redact(str(getattr(error, "strerror", None) or error))
            raise SkillfolioError(f"{archive} cannot be unpacked ({why}).", "Export it again.") from None
        yield folder
    finally:
        shutil.rmtree(top, ignore_errors=True)


def _own_folder(archive: Path) -> Path:
    key = sha256(os.fsencode(f"{Path.home()}\0{os.path.realpath(archive)}"))[:16]
    folder = Path(tempfile.gettempdir(), f"skillfolio-{key}")
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        cause = f"Another run is reading {archive}, or one was cut off."
        raise SkillfolioError(cause, f"Wait for it, or delete {folder}.") from None
    return folder


def _require_within(archive: Path, name: Name, amount: int, default: int) -> None:
    chosen = getattr(in_force(), name)
    most = default if chosen == getattr(DEFAULTS, name) else chosen
    if amount > most:
        cause = f"{archive} is past {the_limit(name, most)}."
        raise RefusedLayout(cause, f"{how_to_raise(name)}, or unpack it yourself.")


class _Archive(io.FileIO):
    """zipfile reads the whole index at once, and builds every entry before they can be counted."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _LONGEST_OTHER_READ:
            _require_within(Path(self.name), "zip_entries", size // _INDEX_BYTES_AN_ENTRY, MAX_MEMBERS)
        return super().read(size)


def _unpack(archive: Path, folder: Path) -> None:
    with _Archive(archive) as opened, zipfile.ZipFile(opened) as source:
        members, packed_at = source.infolist(), archive.stat().st_mtime
        _require_within(archive, "zip_entries", len(members), MAX_MEMBERS)
        # zipfile gives no more bytes than a member declares, so the declared sizes are a true bound.
        _require_within(archive, "zip_bytes", sum(member.file_size for member in members), MAX_BYTES)
        for member in members:
            if fault := _fault_of(member):
                raise RefusedLayout(f"{archive} holds {redact(member.filename)}, which {fault}.", _REMEDY)
        for member in (info for info in members if not info.filename.endswith(("/", "\\"))):
            target = folder.joinpath(*_parts(member))
            target.parent.mkdir(parents=True, exist_ok=True)
            with source.open(member) as packed, open(target, "xb") as file:
                shutil.copyfileobj(packed, file)
            target.chmod(0o700 if member.external_attr >> 16 & stat.S_IXUSR else 0o600)
            # One time for all, or the order of unpacking would pass for an edit after the install.
            os.utime(target, (packed_at, packed_at))


def _parts(member: zipfile.ZipInfo) -> list[str]:
    return re.split(r"[/\\]", member.filename)


def _fault_of(member: zipfile.ZipInfo) -> str | None:
    parts = _parts(member)
    if not parts[0] or ".." in parts or any(re.match(r"[A-Za-z]:", part) for part in parts):
        return "would land outside its folder"
    if stat.S_ISLNK(member.external_attr >> 16):
        return "is a link"
    if len(parts) > in_force().folder_depth:
        return f"is {past('folder_depth')}"
    if member.flag_bits & 1:
        return "is encrypted"
    return None if member.compress_type in _METHODS else "is packed by an unusual method"


_ZIP_SUFFIXES = {".zip", ".skill"}


@contextmanager
def as_folders(paths: Sequence[Path], *, same_place: bool = False) -> Iterator[dict[Path, Path]]:
    """From each folder to read, to the absolute path that was given for it."""
    with ExitStack() as stack:
        folders = {}
        for path in dict.fromkeys(Path(os.path.abspath(os.path.expanduser(path))) for path in paths):
            if path.suffix.lower() in _ZIP_SUFFIXES and os.path.isfile(path):
                # Most runs have no zip, and are spared the import.

                folders[stack.enter_context(unpacked(path, same_place=same_place))] = path
            else:
                folders[path] = path
        yield folders
