"""A skill's files as they are on disk, and as a change would leave them."""

import errno
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.inventory import Scope, SkillRecord
from skillfolio.contracts.limits import in_force, refusal
from skillfolio.contracts.paths import from_text, is_within, to_text
from skillfolio.migration.changes import ABSENT, ChangeSet, unspell
from skillfolio.skill.discovery import Found
from skillfolio.skill.files import read_text_file
from skillfolio.skill.folders import ENTRY, PathFilter, Remarks, list_package, size_of
from skillfolio.skill.model import Skill
from skillfolio.skill.text_file import TextFile

_MOST_LINKS = 40


class PlannedFile(NamedTuple):
    content: TextFile
    executable: bool

    @property
    def data(self) -> bytes:
        return self.content.data


class PlannedPackage(NamedTuple):
    # By posix name within the skill.
    files: dict[str, PlannedFile]
    # Skills inside this one, by where they appear.
    children: list[Path]
    # Folders that an audit passes over, such as `.git`.
    clutter: list[Path]


def folder_of(skill: SkillRecord) -> Path:
    return Path(from_text(skill.path))


def under(path: Path | str, folder: Path) -> bool:
    return is_within(str(path), str(folder))


class Packages:
    """Files that the settings exclude from an audit count here, since they go with their folder."""

    def __init__(self, scope: Scope) -> None:
        self._path_filter = PathFilter(scope.model_copy(update={"exclude": ()}))
        self._read: dict[Path, PlannedPackage] = {}
        self._bytes = 0

    def __getitem__(self, folder: Path) -> PlannedPackage:
        if folder not in self._read:
            remarks = Remarks()
            found = list_package(str(folder), self._path_filter, remarks)
            # A plan holds all that it compares in memory.
            self._bytes += sum(map(size_of, found.files.values()))
            if found.past or self._bytes > in_force().change_bytes:
                raise refusal(f"With {to_text(folder)}, the plan", found.past or "change_bytes")
            skill = Skill(Found(str(folder), ENTRY, found.files, whole=True))
            self._read[folder] = PlannedPackage(
                {
                    name: PlannedFile(skill.content(name), _is_executable(path))
                    for name, path in sorted(found.files.items())
                },
                sorted(map(Path, found.children)),
                [Path(from_text(skipped.path)) for skipped in remarks.skipped if skipped.reason == "clutter"],
            )
        return self._read[folder]


def _is_executable(path: str) -> bool:
    return bool(os.stat(path).st_mode & 0o100)


class PlannedFiles:
    """The disk after a change that is not made yet."""

    def __init__(self, change: ChangeSet, contents: Mapping[str, bytes], packages: Packages) -> None:
        self._after = {str(write.location): write.after for write in change.writes}
        self._touched = {str(path) for write in change.writes for path in (write.location, *write.location.parents)}
        self._contents, self._packages = contents, packages

    def resolve(self, path: Path) -> Path:
        """Return the real path that an absolute one would lead to."""
        real, pending, links = Path(path.anchor), list(path.parts[:0:-1]), 0
        while pending and links < _MOST_LINKS:
            name = pending.pop()
            step = real.parent if name == ".." else real / name
            if (target := self._link_at(step)) is None:
                real = step
            else:
                links += 1
                real = Path(target.anchor) if target.is_absolute() else real
                pending += target.parts[target.is_absolute() :][::-1]
        return real

    def _link_at(self, path: Path) -> Path | None:
        if (state := self._after.get(str(path))) is not None:
            return Path(unspell(state.target)) if state.target else None
        return path.readlink() if os.path.islink(path) else None

    def changes(self, path: Path) -> bool:
        """Whether a real path, or anything under it, is written."""
        return str(path) in self._touched

    def exists(self, path: Path) -> bool:
        real = str(self.resolve(path))
        return self._after[real] != ABSENT if real in self._after else os.path.exists(real)

    def read(self, path: Path) -> bytes:
        if (state := self._after.get(str(real := self.resolve(path)))) is None:
            return read_text_file(real)
        if state.sha256 is None:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), real)
        return self._contents[state.sha256]

    def names_in(self, folder: Path) -> list[str]:
        present = os.listdir(folder) if os.path.isdir(folder) else []
        return [name for name in sorted({*present, ENTRY}) if self.exists(folder / name)]

    def files(self, folder: Path) -> dict[str, PlannedFile]:
        package = self._packages[folder]
        files = dict(package.files)
        inside = f"{folder}{os.sep}"
        for path, state in self._after.items():
            if path.startswith(inside) and not any(under(path, child) for child in package.children):
                name = Path(path).relative_to(folder).as_posix()
                if state.sha256:
                    files[name] = PlannedFile(
                        TextFile(name, self._contents[state.sha256]), bool((state.mode or 0) & 0o100)
                    )
                elif state.kind != "link":
                    files.pop(name, None)
        return files
