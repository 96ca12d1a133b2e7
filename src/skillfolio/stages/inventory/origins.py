"""Where each skill came from, and whether it still has the digest that its installer recorded."""

import hashlib
import math
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import Origin, Scope, SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.providers.origins import SOURCE_FIELDS, make_origin, origin_in
from skillfolio.skill.files import read_file
from skillfolio.skill.folders import CLUTTER
from skillfolio.skill.installer_files import is_installer_file, with_installer_files
from skillfolio.skill.walk import Folder, is_folder, walk
from skillfolio.workbench.store import Store

MAX_BYTES = 50_000_000

_TREE_ID_LENGTH = 40
_INSTALL_SECONDS = 60
# The order in which JavaScript's localeCompare puts ASCII. Case only breaks ties, the small letter first.
_COLLATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"


class _File(NamedTuple):
    path: str
    data: bytes
    executable: bool


def is_edited(skill: SkillRecord, digest: str, lock: str | None) -> bool | None:
    """Return None where neither the digest nor the files' times can tell."""
    files = _contents(skill)
    if files is None:
        return None
    is_tree = len(digest) == _TREE_ID_LENGTH
    methods: list[Callable[[list[_File]], str]] = [_tree_id] if is_tree else [_folder_sha256, _framed_sha256]
    # A repository may hold another installer's records, which this one then counted.
    counted = [files[: len(skill.files)], files] if skill.installer_files else [files]
    variants = (variant for subset in counted for variant in _as_installed(subset, with_run_bits=is_tree))
    if any(compute(variant) == digest for variant in variants for compute in methods):
        return False
    order_is_known = is_tree or all(file.path.isascii() for file in files)
    return True if order_is_known and _is_all_there_is(skill) and _was_written_later(skill, lock) else None


def _was_written_later(skill: SkillRecord, lock: str | None) -> bool:
    """Return whether some file was written after the install.

    The digest is of the source, of which the installer leaves out some files and resolves the links. So a fresh
    install may differ from it too. The installer writes the whole folder at once, and then the lock file.
    """
    folder = from_text(skill.path)
    try:
        times = [os.stat(os.path.join(folder, file.path)).st_mtime for file in skill.files]
        status = os.stat(folder)
        locked = os.stat(from_text(lock)).st_mtime if lock else math.inf
    except OSError:
        return False
    first, last = min(*times, status.st_mtime, getattr(status, "st_birthtime", math.inf)), max(times)
    # A pull writes only the files that changed, together with the lock file.
    return last > locked or first + _INSTALL_SECONDS < last < locked - _INSTALL_SECONDS


def _contents(skill: SkillRecord) -> list[_File] | None:
    """Read the skill's files, and then its installer's."""
    if skill.state == "partial" or sum(record.size for record in skill.files) > MAX_BYTES:
        return None
    files = []
    for record in with_installer_files(skill):
        try:
            now, data = read_file(record.path, os.path.join(from_text(skill.path), record.path))
        except OSError:
            return None
        if data is None or (now.sha256 != record.sha256 and record not in skill.installer_files):
            return None
        files.append(_File(record.path, data, record.executable))
    return files


def _as_installed(files: list[_File], *, with_run_bits: bool) -> Iterator[list[_File]]:
    """The files, and what they may have been before a checkout or a download changed line endings or run bits."""
    with_lf = [file if b"\0" in file.data else file._replace(data=file.data.replace(b"\r\n", b"\n")) for file in files]
    for variant in [files] if with_lf == files else [files, with_lf]:
        yield variant
        if with_run_bits:
            yield [file._replace(executable=False) for file in variant]
            yield [file._replace(executable=file.data.startswith(b"#!")) for file in variant]


def _is_all_there_is(skill: SkillRecord) -> bool:
    """The installer also counted excluded files and those of inner skills, and saw a link as a link."""
    count = 0
    for folder in walk(Folder(from_text(skill.path))):
        folder.skip(*CLUTTER)
        children = [child for child in folder.children if not (child.name in CLUTTER and is_folder(child))]
        if any(child.is_symlink() for child in children):
            return False
        names = [child.name for child in children if not (child.is_dir() or is_installer_file(child.path))]
        count += sum(name not in CLUTTER and not name.startswith("._") for name in names)
    return count == len(skill.files)


def _collation_key(file: _File) -> tuple[list[int], list[bool]]:
    return [_COLLATION.find(letter) for letter in file.path.lower()], [letter.isupper() for letter in file.path]


def _folder_sha256(files: list[_File]) -> str:
    digest = hashlib.sha256()
    for file in sorted(files, key=_collation_key):
        digest.update(file.path.encode() + file.data)
    return digest.hexdigest()


def _framed_sha256(files: list[_File]) -> str:
    """Compute the digest of a project's lock file of version 2."""
    digest = hashlib.sha256()
    for name, data in sorted((file.path.encode(), file.data) for file in files):
        digest.update(b"%b\0%d\0%b" % (name, len(data), data))
    return digest.hexdigest()


def _object_id(kind: bytes, data: bytes) -> bytes:
    return hashlib.sha1(b"%b %d\0%b" % (kind, len(data), data), usedforsecurity=False).digest()


def _tree_id(files: list[_File]) -> str:
    # Git orders a folder as if its name ended in a slash.
    entries: dict[bytes, tuple[bytes, bytes]] = {}
    folders: dict[str, list[_File]] = {}
    for file in files:
        name, slash, rest = file.path.partition("/")
        if slash:
            folders.setdefault(name, []).append(file._replace(path=rest))
        else:
            entries[name.encode()] = b"100755" if file.executable else b"100644", _object_id(b"blob", file.data)
    entries |= {f"{name}/".encode(): (b"40000", bytes.fromhex(_tree_id(inner))) for name, inner in folders.items()}
    listing = (b"%b %b\0%b" % (mode, name.rstrip(b"/"), target) for name, (mode, target) in sorted(entries.items()))
    return _object_id(b"tree", b"".join(listing)).hex()


class Origins:
    def __init__(self, scope: Scope, store: Store, known: dict[str, SkillRecord]) -> None:
        self._locked, self._store, self._known = scope.locked, store, known
        self._lock_files = scope.lock_files
        self._plugins = {root.key: root.label.partition("/")[0] for root in scope.roots if root.scope == "plugin"}

    def added_to(self, skill: SkillRecord) -> SkillRecord:
        has_provenance = not skill.fields.keys().isdisjoint(SOURCE_FIELDS)
        origin = self._locked.get(skill.path) or self._plugin(skill)
        if origin is None and has_provenance:
            origin = self._provenance(skill)
        # An installer that writes provenance fields has changed the file itself, so its digest never matches.
        edited = self._edited(skill, origin) if origin and not has_provenance else None
        if origin == skill.origin and edited is skill.edited_since_install:
            return skill
        return skill.model_copy(update={"origin": origin, "edited_since_install": edited})

    def _plugin(self, skill: SkillRecord) -> Origin | None:
        labels = [self._plugins[key] for key in skill.roots if key in self._plugins] if self._plugins else None
        return make_origin("plugin", labels[0]) if labels else None

    def _provenance(self, skill: SkillRecord) -> Origin | None:
        known = self._unchanged(skill)
        if known and known.origin and known.origin.recorded_in == "frontmatter":
            return known.origin
        fields = self._store.get(skill.document, Document).fields
        return origin_in({key: field.value for key, field in fields.items()})

    def _edited(self, skill: SkillRecord, origin: Origin) -> bool | None:
        known = self._unchanged(skill)
        # Only a match rests on the hashed files alone.
        if known and known.origin == origin and known.edited_since_install is False:
            return False
        return is_edited(skill, origin.digest, self._lock_files.get(skill.path)) if origin.digest else None

    def _unchanged(self, skill: SkillRecord) -> SkillRecord | None:
        known = self._known.get(skill.path)
        return known if known and (known.hash, known.state) == (skill.hash, skill.state) else None
