"""Every skill under a root, whether or not an agent would find it. Agents share roots, so each is walked once."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from skillfolio.contracts.limits import Name, how_to_raise, in_force, the_limit
from skillfolio.contracts.paths import is_within
from skillfolio.providers.config import ConfigFiles
from skillfolio.skill.checkout import linked_folder_fault
from skillfolio.skill.files import read_text_file
from skillfolio.skill.folders import CLUTTER, ENTRY, PathFilter, entry_among
from skillfolio.skill.walk import Folder, is_folder, walk

if TYPE_CHECKING:
    from skillfolio.providers.entry_file import EntryFile

_PACKAGES = "node_modules"


class SkillFolder(NamedTuple):
    # As it is reached from the root: a folder, or a single file that acts as a skill.
    path: Path
    real: str
    entry: Path
    # The folders from the root down to it.
    parts: tuple[str, ...] = ()
    through_link: bool = False
    # The entry files of the skills that it lies in.
    within: tuple[Path, ...] = ()

    @property
    def single_file(self) -> bool:
        return self.path == self.entry

    @property
    def own_name(self) -> str:
        return ":".join((*self.parts, self.path.stem)) if self.single_file else self.path.name


class _Step(NamedTuple):
    path: str
    # The real folders on the way, with this one last.
    trail: tuple[str, ...]
    parts: tuple[str, ...] = ()
    through_link: bool = False
    within: tuple[Path, ...] = ()


class Disk:
    def __init__(self, files: ConfigFiles, path_filter: PathFilter | None = None) -> None:
        """With a fence, nothing outside it or excluded by it is read."""
        self.files = files
        self._path_filter = path_filter
        self._walks: dict[Path, list[SkillFolder]] = {}
        # By root: the `node_modules` folders that its walk passed over, and the skills in them.
        self._packages: dict[Path, list[_Step]] = {}
        self._package_walks: dict[Path, list[SkillFolder]] = {}
        self._entries: dict[Path, EntryFile] = {}

    def skills_under(self, root: Path) -> list[SkillFolder]:
        """Shallowest first."""
        if root not in self._walks:
            start, self._packages[root] = _Step(str(root), (os.path.realpath(root),)), []
            self._walks[root] = list(self._walk(start, self._packages[root])) if os.path.isdir(root) else []
        return self._walks[root]

    def skills_in_packages(self, root: Path) -> list[SkillFolder]:
        """Return the skills in the `node_modules` folders under a root, which `skills_under` leaves out."""
        if root not in self._package_walks:
            self.skills_under(root)
            # A broken link among installed packages is not the owner's to mend, so this walk's problems are dropped.
            quiet, starts = Disk(ConfigFiles(), self._path_filter), self._packages.get(root, ())
            self._package_walks[root] = [skill for start in starts for skill in quiet._walk(start, None)]
        return self._package_walks[root]

    def commands_in(self, path: Path, *, nested: bool) -> list[SkillFolder]:
        """Return the Markdown files in a folder, or the one that `path` names."""
        found = sorted(path.glob("**/*.md" if nested else "*.md")) if os.path.isdir(path) else [path]
        return [
            SkillFolder(file, os.path.realpath(file), file, file.relative_to(path).parts[:-1])
            for file in found
            if file.suffix == ".md" and os.path.isfile(file)
        ]

    def files_in(self, root: Path) -> list[SkillFolder]:
        children = self._children(Folder(str(root))) if os.path.isdir(root) else []
        names = (child.name for child in children if child.name.endswith(".md") and os.path.isfile(child.path))
        paths = [root / name for name in names if name.lower() not in {ENTRY.lower(), "readme.md"}]
        return [SkillFolder(path, os.path.realpath(path), path) for path in paths]

    def entry(self, path: Path) -> "EntryFile":
        # An audit with nothing switched off by name never gets here, and is spared the YAML parser.
        from skillfolio.providers.entry_file import EntryFile, read_entry

        if path not in self._entries:
            self._entries[path] = read_entry(path, self.read) if self._may_read(os.path.realpath(path)) else EntryFile()
        return self._entries[path]

    def read(self, path: Path) -> bytes:
        return read_text_file(path)

    def _may_read(self, real: str) -> bool:
        return self._path_filter is None or (self._path_filter.allows(real) and not self._path_filter.excludes(real))

    def _children(self, folder: Folder) -> list[os.DirEntry[str]]:
        if folder.is_past_limit:
            self._refuse(folder.path, "folder_entries")
        elif error := folder.error:
            self.files.report(
                Path(folder.path), "unreadable", f"It cannot be read ({error.strerror}). Make it readable."
            )
        return [child for child in folder.children if child.name not in CLUTTER or child.name == _PACKAGES]

    def _refuse(self, folder: str | Path, name: Name, code: str = "unreadable") -> None:
        message = f"It is past {the_limit(name)}, and was not searched in full. {how_to_raise(name)}."
        self.files.report(Path(folder), code, message)

    def _walk(self, start: _Step, packages: list[_Step] | None) -> Iterator[SkillFolder]:
        """Given `packages`, each `node_modules` folder is put there and not searched."""
        root, steps = start.path, {start.path: start}
        limits, skills, folders = in_force(), 0, 1
        for folder in walk(Folder(root), shallowest_first=True):
            step, children, folder.subfolders = steps.pop(folder.path), self._children(folder), {}
            if name := entry_among([child.name for child in children if not is_folder(child)]):
                if (skills := skills + 1) > limits.root_skills:
                    self._refuse(root, "root_skills")
                    return
                path = Path(step.path)
                yield SkillFolder(path, step.trail[-1], path / name, step.parts, step.through_link, step.within)
                step = step._replace(within=(*step.within, path / name))
            for deeper in filter(None, (self._step_to(child, step) for child in children)):
                if packages is not None and deeper.parts[-1] == _PACKAGES:
                    packages.append(deeper)
                    continue
                # Links can multiply the paths under a root, or lead to a whole disk.
                if (folders := folders + 1) > limits.root_folders:
                    self._refuse(root, "root_folders", "too-many-folders")
                    break
                if len(deeper.parts) > limits.folder_depth:
                    self._refuse(deeper.path, "folder_depth")
                else:
                    steps[deeper.path], folder.subfolders[deeper.parts[-1]] = deeper, deeper.path

    def _step_to(self, child: os.DirEntry[str], step: _Step) -> _Step | None:
        linked = child.is_symlink()
        if linked and not step.within and not os.path.exists(child.path):
            self.files.report(Path(child.path), "dangling-link", "The link is broken. Repair or delete it.")
        if not is_folder(child):
            if not step.within and not linked and (fault := linked_folder_fault(child.path)):
                self.files.report(Path(child.path), fault.code, str(fault))
            return None
        real = os.path.realpath(child.path) if linked else os.path.join(step.trail[-1], child.name)
        if (linked and any(is_within(passed, real) for passed in step.trail)) or not self._may_read(real):
            return None
        parts = (*step.parts, child.name)
        return _Step(child.path, (*step.trail, real), parts, step.through_link or linked, step.within)
