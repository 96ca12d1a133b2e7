"""A project's canonical root and its mirrors. Each folder directly in a root is taken for a skill.

They are the ones that py-gzkit delivers to its projects, which would otherwise pass its audit and fail this one.
An entry may be removed or lowered, never added or raised, and no setting adds one.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import FileRecord
from skillfolio.contracts.limits import in_force, past, refusal
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.skill.checkout import CheckoutFault
from skillfolio.skill.discovery import Found
from skillfolio.skill.files import read_file
from skillfolio.skill.folders import CLUTTER, ENTRY, entry_among, size_of
from skillfolio.skill.installer_files import is_installer_file
from skillfolio.skill.model import Skill
from skillfolio.skill.walk import Folder, is_folder, walk

CANONICAL = Path(".gzkit/skills")
MIRRORS = (Path(".agents/skills"), Path(".claude/skills"), Path(".github/skills"))


class ProjectSkill:
    """One folder of a root, which may not be much of a skill."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = to_text(folder.name)
        self.file = folder / ENTRY
        self.real = os.path.realpath(folder)

    @cached_property
    def entry_name(self) -> str | None:
        """As it is spelled on disk, since a file system may ignore case where an agent does not."""
        try:
            name = entry_among(os.listdir(self.folder))
        except OSError:
            # Reading the file will fail too, and say why.
            return ENTRY
        return name if name and not os.path.isdir(self.folder / name) else None

    @property
    def has_file(self) -> bool:
        return self.entry_name == ENTRY

    @cached_property
    def skill(self) -> Skill:
        """Its SKILL.md alone. The other files are only ever compared by hash."""
        return Skill.of_entry(str(self.folder)) if self.has_file else Skill(Found(str(self.folder), ENTRY, {}, True))

    @property
    def checkout_fault(self) -> CheckoutFault | None:
        return self.skill.checkout_faults.get(ENTRY)

    @cached_property
    def frontmatter_fault(self) -> str:
        """Why it has no fields to check; empty if it has."""
        if ENTRY in self.skill.unread:
            return f"The file was not read: {self.skill.unread[ENTRY]}."
        if fault := self.skill.header_fault:
            return fault.cause
        if self.skill.frontmatter.has_note("no-frontmatter"):
            return "The file has no frontmatter."
        if self.skill.frontmatter.has_note("frontmatter-unclosed"):
            return "The frontmatter is never closed."
        return "" if self.skill.frontmatter.fields else "The frontmatter holds no field."

    @cached_property
    def fields(self) -> dict[str, str]:
        """Nested keys are joined with dots, and a top-level mapping other than `metadata` is also one value."""
        if self.frontmatter_fault:
            return {}
        fields = self.skill.frontmatter.values
        mappings: dict[str, list[str]] = {}
        for key, value in sorted(fields.items()):
            top, _, rest = key.partition(".")
            if rest and top != "metadata":
                mappings.setdefault(top, []).append(f"{rest}: {value}")
        return fields | {top: ", ".join(parts) for top, parts in mappings.items()}

    def value(self, key: str) -> str:
        return self.fields.get(key, "")

    @property
    def state(self) -> str:
        return self.value("lifecycle_state")


def members_of(root: Path) -> dict[str, ProjectSkill]:
    if not root.is_dir():
        return {}
    folders = sorted(child for child in root.iterdir() if child.name not in CLUTTER and os.path.isdir(child))
    if len(folders) > in_force().root_skills:
        raise refusal(to_text(root), "root_skills")
    return {folder.name: ProjectSkill(folder) for folder in folders}


@dataclass(frozen=True)
class Project:
    """Paths are absolute, with links left as they are."""

    folder: Path
    canonical: Path
    mirrors: tuple[Path, ...]

    @cached_property
    def members(self) -> dict[str, ProjectSkill]:
        return members_of(self.canonical)

    def shown(self, path: Path) -> str:
        """From the project's folder, if it lies there."""
        return to_text((path.relative_to(self.folder) if path.is_relative_to(self.folder) else path).as_posix())


def open_project(folder: Path, canonical: Path | None = None, mirrors: Sequence[Path] | None = None) -> Project:
    """None stands for the default roots."""
    top = _absolute(folder)
    if not top.is_dir():
        raise SkillfolioError(f"{to_text(folder)} is not a folder.", "Give the project that holds the skills roots.")
    source = _root(top, canonical) if canonical else top / CANONICAL
    copies = [top / mirror for mirror in MIRRORS] if mirrors is None else [_root(top, mirror) for mirror in mirrors]
    return Project(top, source, tuple(dict.fromkeys(mirror for mirror in copies if mirror != source)))


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def _root(project: Path, given: Path) -> Path:
    """Relative to the project, unless it was plainly completed from the working directory: `app/skills` for `app`."""
    within, typed = _absolute(project / os.path.expanduser(given)), _absolute(given)
    return typed if typed.is_relative_to(project) and typed.exists() and not within.exists() else within


WHOLE = ""


class Asset(NamedTuple):
    path: Path
    record: FileRecord | None = None
    # Why there is no record.
    unread: str = ""


def assets_of(member: ProjectSkill, project: Project) -> dict[str, Asset]:
    """By posix name within the skill. A link is followed only inside the project, its roots and the skill.

    A skill that is past a limit has one asset, named `WHOLE`.
    """
    allowed = [member.real, *map(os.path.realpath, (project.folder, project.canonical, *project.mirrors))]
    assets: dict[str, Asset] = {}
    limits, size = in_force(), 0
    # Each folder is entered once through a link, so that links can neither loop nor multiply.
    linked: set[str] = set()
    for folder in walk(Folder(str(member.folder))):
        folder.subfolders = {}
        if folder.error:
            assets[folder.prefix[:-1]] = Asset(Path(folder.path), unread=folder.error.strerror or "it cannot be read")
        for child in reversed(folder.children):
            name, path = folder.prefix + child.name, Path(child.path)
            if name == ENTRY or is_installer_file(child.path):
                continue
            target = os.path.realpath(path) if child.is_symlink() else None
            if target and not any(is_within(target, place) for place in allowed):
                assets[name] = Asset(path, unread="it is a link that leads out of the project")
            elif target and (target in linked or is_within(os.path.realpath(folder.path), target)):
                continue
            elif not is_folder(child):
                assets[name], size = Asset(path), size + size_of(child.path)
            elif name.count("/") >= limits.folder_depth:
                assets[name] = Asset(path, unread=f"it is {past('folder_depth')}")
            else:
                linked.update([target] if target else [])
                folder.subfolders[child.name] = child.path
        if len(assets) > limits.skill_files or size > limits.skill_bytes:
            reason = past("skill_bytes" if size > limits.skill_bytes else "skill_files")
            return {WHOLE: Asset(member.folder, unread=f"it is {reason}")}
    return {name: asset if asset.unread else _hashed(name, asset.path) for name, asset in sorted(assets.items())}


def _hashed(name: str, path: Path) -> Asset:
    try:
        return Asset(path, read_file(name, str(path))[0])
    except OSError as error:
        return Asset(path, unread=error.strerror or "it cannot be read")


CEILINGS = MappingProxyType(
    {
        "ghi-author": 380,
        "ghi-close": 502,
        "gz-adr-audit": 366,
        "gz-adr-closeout-ceremony": 401,
        "gz-adr-evaluate": 345,
        "gz-obpi-pipeline": 1710,
        "gz-obpi-specify": 365,
        "gz-obpi-sync": 313,
        "gz-patch-release": 438,
        "gz-plan-audit": 323,
        "gz-session-handoff": 497,
        "gz-tech-debt-review": 367,
    }
)
