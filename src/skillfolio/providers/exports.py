"""A zip of skills, unpacked for as long as it is read. Nothing is written outside a private temporary folder."""

import os
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout, SkillfolioError
from skillfolio.contracts.hashing import sha256
from skillfolio.skill.folders import MAX_DEPTH
from skillfolio.text.redaction import redact

MAX_MEMBERS = 20_000
MAX_BYTES = 200_000_000

_REMEDY = "Unpack it yourself if you trust it, and give the folder."
# The other methods cannot be stopped part of the way through a block that swells without bound.
_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}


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


def _unpack(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as source:
        members = source.infolist()
        # zipfile gives no more bytes than a member declares, so the declared sizes are a true bound.
        if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_BYTES:
            raise RefusedLayout(f"{archive} holds more than {MAX_MEMBERS:,} files or {MAX_BYTES:,} bytes.", _REMEDY)
        for member in members:
            if fault := _fault_of(member):
                raise RefusedLayout(f"{archive} holds {redact(member.filename)}, which {fault}.", _REMEDY)
        for member in (one for one in members if not one.filename.endswith(("/", "\\"))):
            target = folder.joinpath(*_parts(member))
            target.parent.mkdir(parents=True, exist_ok=True)
            with source.open(member) as packed, open(target, "xb") as file:
                shutil.copyfileobj(packed, file)
            target.chmod(0o700 if member.external_attr >> 16 & stat.S_IXUSR else 0o600)


def _parts(member: zipfile.ZipInfo) -> list[str]:
    return re.split(r"[/\\]", member.filename)


def _fault_of(member: zipfile.ZipInfo) -> str | None:
    parts = _parts(member)
    if not parts[0] or ".." in parts or any(re.match(r"[A-Za-z]:", part) for part in parts):
        return "would land outside its folder"
    if stat.S_ISLNK(member.external_attr >> 16):
        return "is a link"
    if len(parts) > MAX_DEPTH:
        return f"is more than {MAX_DEPTH} folders deep"
    if member.flag_bits & 1:
        return "is encrypted"
    return None if member.compress_type in _METHODS else "is packed by an unusual method"
