"""A project's canonical root and its mirrors. Each folder directly in a root is taken for a skill."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.limits import in_force, refusal
from skillfolio.contracts.paths import to_text
from skillfolio.skill.checkout import CheckoutFault
from skillfolio.skill.discovery import Found
from skillfolio.skill.folders import CLUTTER, ENTRY, entry_among
from skillfolio.skill.model import Skill

CANONICAL = Path(".gzkit/skills")
MIRRORS = (Path(".agents/skills"), Path(".claude/skills"), Path(".github/skills"))


class Member:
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


def members_of(root: Path) -> dict[str, Member]:
    if not root.is_dir():
        return {}
    folders = sorted(child for child in root.iterdir() if child.name not in CLUTTER and os.path.isdir(child))
    if len(folders) > in_force().root_skills:
        raise refusal(to_text(root), "root_skills")
    return {folder.name: Member(folder) for folder in folders}


@dataclass(frozen=True)
class Project:
    """Paths are absolute, with links left as they are."""

    folder: Path
    canonical: Path
    mirrors: tuple[Path, ...]

    @cached_property
    def members(self) -> dict[str, Member]:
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
