"""Whether a skill's folder still has the digest that its installer recorded."""

import hashlib
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.skill.files import read_file
from skillfolio.skill.folders import CLUTTER

MAX_BYTES = 50_000_000

_TREE_ID_LENGTH = 40
# The order in which JavaScript's localeCompare puts ASCII. Case only breaks ties, the small letter first.
_COLLATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"


class _File(NamedTuple):
    path: str
    data: bytes
    executable: bool


def is_edited(skill: SkillRecord, digest: str) -> bool | None:
    """None where the digest cannot be worked out as the installer did."""
    files = _contents(skill)
    if files is None:
        return None
    is_tree = len(digest) == _TREE_ID_LENGTH
    compute: Callable[[list[_File]], str] = _tree_id if is_tree else _folder_sha256
    if any(compute(variant) == digest for variant in _as_installed(files, with_run_bits=is_tree)):
        return False
    order_is_known = is_tree or all(file.path.isascii() for file in files)
    return True if order_is_known and _is_all_there_is(skill) else None


def _contents(skill: SkillRecord) -> list[_File] | None:
    if skill.state == "partial" or sum(record.size for record in skill.files) > MAX_BYTES:
        return None
    files = []
    for record in skill.files:
        try:
            now, data = read_file(record.path, os.path.join(from_text(skill.path), record.path))
        except OSError:
            return None
        if data is None or now.sha256 != record.sha256:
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
    for folder, folders, names in os.walk(from_text(skill.path)):
        folders[:] = [name for name in folders if name not in CLUTTER]
        if any(os.path.islink(os.path.join(folder, name)) for name in (*folders, *names)):
            return False
        count += sum(name not in CLUTTER and not name.startswith("._") for name in names)
    return count == len(skill.files)


def _collation_key(file: _File) -> tuple[list[int], list[bool]]:
    return [_COLLATION.find(letter) for letter in file.path.lower()], [letter.isupper() for letter in file.path]


def _folder_sha256(files: list[_File]) -> str:
    digest = hashlib.sha256()
    for file in sorted(files, key=_collation_key):
        digest.update(file.path.encode() + file.data)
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
