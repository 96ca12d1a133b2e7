"""The skills at or under the paths that a command was given."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Root, Scope
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.skill.checkout import placeholder_at
from skillfolio.skill.discovery import Discovery, discover
from skillfolio.skill.folders import ENTRY, is_skill
from skillfolio.workbench.settings import Settings, real_path, workbench_path


def holder_of(path: Path) -> Path | None:
    """The innermost skill that is, or holds, a path."""
    given = Path(os.path.abspath(path))
    holders = [folder for folder in (given, *given.parents) if is_skill(str(folder))]
    # Inside a skill, a `skill.md` is more likely a page about skills.
    return min(holders, key=lambda folder: ENTRY not in os.listdir(folder), default=None)


def folder_of(path: Path) -> Path:
    """A folder stands for itself, and a file for the skill that holds it."""
    given = Path(os.path.abspath(os.path.expanduser(path)))
    if given.is_dir():
        return real_path(given)
    if not os.path.lexists(given):
        raise SkillfolioError(f"{to_text(path)} does not exist.", "Give a skill's folder, or a folder of skills.")
    if holder := holder_of(given):
        return real_path(holder)
    remedy = placeholder_at(str(given)) or "Give a folder that holds a SKILL.md."
    raise SkillfolioError(f"{to_text(path)} is not part of a skill.", str(remedy))


def find_skills(paths: Sequence[Path], settings: Settings, link_roots: Sequence[Path] = ()) -> Discovery:
    """By the inventory's rules for clutter, exclusions and links."""
    return discover(scope_of(paths, settings, link_roots), ())


def scope_of(paths: Sequence[Path], settings: Settings, link_roots: Sequence[Path] = ()) -> Scope:
    folders = dict.fromkeys(to_text(folder_of(path)) for path in paths)
    roots = tuple(
        Root.model_construct(label="", path=folder, provider="", tier="custom", scope="path", key=folder, agents=())
        for folder in folders
    )
    allowed = tuple(to_text(real_path(folder)) for folder in (*map(str, link_roots), *settings.allow_link_roots))
    exclude = (*settings.exclude, *_own_copies(folders, settings))
    return Scope.model_construct(roots=roots, link_roots=allowed, exclude=exclude)


def _own_copies(folders: Collection[str], settings: Settings) -> list[str]:
    """The workbench holds parts of skills, which a search from above it, as of a home folder, would take for skills."""
    kept = [to_text(workbench_path(None, settings) / name) for name in ("backups", "drafts")]
    return [
        entry
        for entry in kept
        if any(is_within(entry, folder) for folder in folders)
        and not any(is_within(folder, entry) for folder in folders)
    ]
