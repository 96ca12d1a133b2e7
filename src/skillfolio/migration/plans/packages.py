"""A skill's files as they are on disk, and as a change would leave them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.inventory import Scope, SkillRecord
from skillfolio.contracts.limits import in_force, refusal
from skillfolio.contracts.paths import from_text, is_within, to_text
from skillfolio.migration.changes import ChangeSet
from skillfolio.migration.states import ABSENT
from skillfolio.skill.folders import Fence, Remarks, list_folder, list_package, size_of


class File(NamedTuple):
    data: bytes
    executable: bool


class Package(NamedTuple):
    # By posix name within the skill.
    files: dict[str, File]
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
        self._fence = Fence(scope.model_copy(update={"exclude": ()}))
        self._read: dict[Path, Package] = {}
        self._bytes = 0

    def __getitem__(self, folder: Path) -> Package:
        if folder not in self._read:
            remarks = Remarks()
            found = list_package(str(folder), list_folder(str(folder), self._fence, remarks), self._fence, remarks)
            # A plan holds all that it compares in memory.
            self._bytes += sum(map(size_of, found.files.values()))
            if found.past or self._bytes > in_force().change_bytes:
                raise refusal(f"With {to_text(folder)}, the plan", found.past or "change_bytes")
            self._read[folder] = Package(
                {name: _read(Path(path)) for name, path in sorted(found.files.items())},
                sorted(map(Path, found.children)),
                [Path(from_text(one.path)) for one in remarks.skipped if one.reason == "clutter"],
            )
        return self._read[folder]


def _read(path: Path) -> File:
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


class Outlook:
    """The disk after a change that is not made yet."""

    def __init__(self, change: ChangeSet, contents: Mapping[str, bytes], packages: Packages) -> None:
        self._after = {str(write.location): write.after for write in change.writes}
        self._contents, self._packages = contents, packages

    def exists(self, path: Path) -> bool:
        """For a real path."""
        return self._after[str(path)] != ABSENT if str(path) in self._after else os.path.exists(path)

    def files(self, folder: Path) -> dict[str, File]:
        package = self._packages[folder]
        files = dict(package.files)
        inside = f"{folder}{os.sep}"
        for path, state in self._after.items():
            if path.startswith(inside) and not any(under(path, child) for child in package.children):
                name = Path(path).relative_to(folder).as_posix()
                if state.sha256:
                    files[name] = File(self._contents[state.sha256], bool((state.mode or 0) & 0o100))
                elif state.kind != "link":
                    files.pop(name, None)
        return files
