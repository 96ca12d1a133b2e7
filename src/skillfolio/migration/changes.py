"""A change set: the exact list of what may be written, with each path's state before and after."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from skillfolio.contracts.base import Contract, Sha256
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.paths import is_within, to_text

_ESCAPE = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")


class PathState(Contract):
    # `special` is a pipe, socket or device: it can be seen, but not saved.
    kind: Literal["absent", "file", "link", "folder", "special"]
    sha256: Sha256 | None = None
    mode: int | None = None
    target: str | None = None


ABSENT = PathState(kind="absent")


def spell(path: str | Path) -> str:
    """As `to_text`, but a name that itself looks like an escape comes back too, once its file is gone."""
    return to_text(os.fsdecode(_ESCAPE.sub(rb"\\x5cx\1", os.fsencode(path))))


def unspell(text: str) -> str:
    return os.fsdecode(_ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), text.encode()))


def is_real_folder(path: Path) -> bool:
    """A folder, with no link on the way to it."""
    return os.path.isdir(path) and os.path.realpath(path) == str(path)


def observe(path: Path) -> PathState:
    """Links are never followed: what can be reached only through one is absent."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    if not is_real_folder(path.parent) or _is_spelled_otherwise(path):
        return ABSENT
    if stat.S_ISLNK(status.st_mode):
        return PathState(kind="link", target=spell(os.readlink(path)))
    if stat.S_ISDIR(status.st_mode):
        return PathState(kind="folder", mode=stat.S_IMODE(status.st_mode))
    if not stat.S_ISREG(status.st_mode):
        return PathState(kind="special")
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return PathState(kind="file", sha256=sha256, mode=stat.S_IMODE(status.st_mode))


def _is_spelled_otherwise(path: Path) -> bool:
    """On a disk that ignores case, `SKILL.md` answers for `skill.md`."""
    if not os.path.lexists(os.path.join(path.parent, path.name.swapcase())):
        return False
    names = os.listdir(path.parent)
    return path.name not in names and path.name.lower() in map(str.lower, names)


_NEW_FILE_MODE = 0o644
_NEW_FOLDER_MODE = 0o755


class ThroughLink(RefusedLayout):
    """A write would land where a link leads, on something that is not listed."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{to_text(path)} is reached through a link, and lies in {to_text(os.path.realpath(path.parent))}.",
            "Name the folder that the link leads to, if that is the one to change.",
        )


class _Located(Contract):
    # Absolute, with no link on the way.
    path: str

    @property
    def location(self) -> Path:
        return Path(unspell(self.path))


class Write(_Located):
    before: PathState
    after: PathState


class ChangeSource(_Located):
    """What the change relies on and leaves alone, such as the copy that is kept."""

    state: PathState


class ChangeSet(Contract):
    """It holds hashes and no text, so it may be stored and shown."""

    format_version: Literal[1] = 1
    roots: tuple[str, ...]
    writes: tuple[Write, ...]
    sources: tuple[ChangeSource, ...] = ()

    @property
    def root_folders(self) -> list[Path]:
        return [Path(unspell(root)) for root in self.roots]


def tree(path: Path) -> Iterator[tuple[Path, PathState]]:
    """A path and all under it, clutter included, parents first. No link is followed."""
    if os.path.lexists(path) and not is_real_folder(path.parent):
        raise ThroughLink(path)
    pending = [path]
    while pending:
        state = observe(here := pending.pop())
        yield here, state
        if state.kind == "folder":
            pending += sorted(here.iterdir(), reverse=True)


class Draft:
    """Builds a change set from the disk as it is now, and writes nothing. A later call on a path wins."""

    def __init__(self, roots: Iterable[Path]) -> None:
        self._roots = sorted({spell(os.path.realpath(root)) for root in roots})
        self._before: dict[Path, PathState] = {}
        self._after: dict[Path, PathState] = {}
        self._placed: set[Path] = set()
        self._sources: dict[Path, PathState] = {}
        # The new files' bytes by their hash. They are not redacted, so they are never stored with a plan.
        self.contents: dict[str, bytes] = {}

    def write(self, path: Path, data: bytes, mode: int | None = None, *, replacing: bytes | None = None) -> None:
        """A file keeps its mode unless one is given. `replacing` is the text that `data` was made from."""
        before = self._seen(path)
        if replacing is not None and before.kind == "file":
            self._before[path] = before.model_copy(update={"sha256": sha256(replacing)})
        if mode is None:
            mode = before.mode if before.kind == "file" else _NEW_FILE_MODE
        self.contents[sha256(data)] = data
        self._place(path, PathState(kind="file", sha256=sha256(data), mode=mode))

    def link(self, path: Path, target: str | Path) -> None:
        """Whatever is at the path goes to the backup, a whole folder too."""
        self.remove(path)
        self._place(path, PathState(kind="link", target=spell(target)))

    def remove(self, path: Path) -> None:
        """A file, a link or a whole folder. It stays in the backup."""
        for here, state in tree(path):
            self._before.setdefault(here, state)
            self._after[here] = ABSENT
        self._after |= {here: ABSENT for here in self._placed if is_within(str(here), str(path))}

    def rely_on(self, path: Path) -> None:
        """This file, link or folder (not its content) must still be as it is now when the change is applied."""
        self._sources.setdefault(path, observe(path))

    def change_set(self) -> ChangeSet:
        changed = {path: after for path, after in sorted(self._after.items()) if after != self._before[path]}
        return ChangeSet(
            roots=tuple(self._roots),
            writes=tuple(
                Write(path=spell(path), before=self._before[path], after=after) for path, after in changed.items()
            ),
            sources=tuple(
                ChangeSource(path=spell(path), state=state)
                for path, state in sorted(self._sources.items())
                if path not in changed
            ),
        )

    def _seen(self, path: Path) -> PathState:
        if path not in self._before:
            self._before[path] = observe(path)
        return self._before[path]

    def _place(self, path: Path, state: PathState) -> None:
        self._seen(path)
        self._after[path] = state
        self._placed.add(path)
        parent = path.parent
        if self._after.get(parent, self._seen(parent)) == ABSENT:
            # A folder that was removed and is needed again keeps its mode.
            was = self._before[parent]
            self._place(parent, was if was.kind == "folder" else PathState(kind="folder", mode=_NEW_FOLDER_MODE))
