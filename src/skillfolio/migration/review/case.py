"""What is under review, read as plain JSON, and the reviewer's own reading of the disk."""

import base64
import hashlib
import json
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillfolio.contracts.paths import from_text

Json = dict[str, Any]

# Folders and files that are no part of a skill.
_LITTER = re.compile(
    r"\.(?:git|hg|svn|venv|tox|clawd?hub|DS_Store|\w+_cache)|\._.*"
    r"|node_modules|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini"
)
_ESCAPE = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")


def unescaped(text: str) -> Path:
    return Path(os.fsdecode(_ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), text.encode())))


def folder_of(member: Json) -> Path:
    return Path(from_text(member["path"]))


def _is_registry_record(path: Path) -> bool:
    try:
        record = json.loads(path.read_bytes()) if path.is_file() and not path.is_symlink() else None
    except (OSError, ValueError, RecursionError):
        return False
    others = (
        record.keys() - {"version", "owner", "displayName", "latest", "history"} if isinstance(record, dict) else ()
    )
    return bool(others) and set(others) <= {"ownerId", "slug", "publishedAt"}


def is_litter(path: Path) -> bool:
    if path.name == "_meta.json":
        return _is_registry_record(path)
    return bool(_LITTER.fullmatch(path.name)) or (path.name in {"venv", "env"} and (path / "pyvenv.cfg").exists())


def is_on_disk(path: Path, state: Json) -> bool:
    if not os.path.lexists(path) or os.path.realpath(path.parent) != str(path.parent):
        return bool(state["kind"] == "absent")
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return state["kind"] == "link" and unescaped(state["target"]) == Path(os.readlink(path))
    if stat.S_ISREG(mode) and hashlib.sha256(path.read_bytes()).hexdigest() != state["sha256"]:
        # On a disk that ignores case, another spelling answers for a name that is not there.
        return state["kind"] == "absent" and path.name not in os.listdir(path.parent)
    kind = "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "special"
    return state["kind"] == kind and state["mode"] in {None, stat.S_IMODE(mode)}


def _is_another_skill(folder: Path) -> bool:
    return folder.is_dir() and "SKILL.md" in os.listdir(folder)


def own_files(folder: Path, inside: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """As an agent would reach them, through links too."""
    inside |= {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if is_litter(path):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in inside and not _is_another_skill(path):
            yield from own_files(path, inside)


class Case:
    def __init__(self, job: Json) -> None:
        self.plan: Json = job["plan"]
        self.decision: Json = job["decision"]
        self.kind: str = self.plan["kind"]
        self.folders: dict[str, str] = job["folders"]
        self.roots = [Path(from_text(root)) for root in job["roots"]]
        self.contents = {name: base64.b64decode(data) for name, data in job["contents"].items()}
        self.writes: dict[Path, Json] = {unescaped(one["path"]): one for one in self.plan["change"]["writes"]}
        self.sources: dict[Path, Json] = {unescaped(one["path"]): one for one in self.plan["change"]["sources"]}
        self.moves: list[Json] = self.plan["moves"]
        self.going = {folder_of(move["skill"]): move for move in self.moves}
        self.keepers = {
            folder_of(one): one for one in (*(move["keeper"] for move in self.moves), *self.plan["redrafted"])
        }

    def member_at(self, path: Path) -> Path | None:
        """The folder of the innermost skill of the plan that holds a path."""
        return next((one for one in (path, *path.parents) if one in self.going or one in self.keepers), None)

    def afterwards(self, path: Path) -> bytes | None:
        if path not in self.writes:
            return path.read_bytes()
        return self.contents.get(self.writes[path]["after"]["sha256"])
