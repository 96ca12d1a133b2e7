"""A change set: the exact list of what may be written, with each path's state before and after."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from skillfolio.contracts.base import Contract
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.migration.states import ABSENT, State, is_real_folder, observe, spell, unspell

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
    before: State
    after: State


class Source(_Located):
    """What the change relies on and leaves alone, such as the copy that is kept."""

    state: State


class ChangeSet(Contract):
    """It holds hashes and no text, so it may be stored and shown."""

    format_version: Literal[1] = 1
    roots: tuple[str, ...]
    writes: tuple[Write, ...]
    sources: tuple[Source, ...] = ()

    @property
    def root_folders(self) -> list[Path]:
        return [Path(unspell(root)) for root in self.roots]


def tree(path: Path) -> Iterator[tuple[Path, State]]:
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
        self._before: dict[Path, State] = {}
        self._after: dict[Path, State] = {}
        self._sources: dict[Path, State] = {}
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
        self._place(path, State(kind="file", sha256=sha256(data), mode=mode))

    def link(self, path: Path, target: str | Path) -> None:
        """Whatever is at the path goes to the backup, a whole folder too."""
        self.remove(path)
        self._place(path, State(kind="link", target=spell(target)))

    def remove(self, path: Path) -> None:
        """A file, a link or a whole folder. It stays in the backup."""
        for here, state in tree(path):
            self._before.setdefault(here, state)
            self._after[here] = ABSENT
        self._after |= {here: ABSENT for here in self._after if is_within(str(here), str(path))}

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
                Source(path=spell(path), state=state)
                for path, state in sorted(self._sources.items())
                if path not in changed
            ),
        )

    def _seen(self, path: Path) -> State:
        if path not in self._before:
            self._before[path] = observe(path)
        return self._before[path]

    def _place(self, path: Path, state: State) -> None:
        self._seen(path)
        self._after[path] = state
        parent = path.parent
        if self._after.get(parent, self._seen(parent)) == ABSENT:
            # A folder that was removed and is needed again keeps its mode.
            was = self._before[parent]
            self._place(parent, was if was.kind == "folder" else State(kind="folder", mode=_NEW_FOLDER_MODE))
