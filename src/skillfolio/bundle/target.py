"""Whether a folder can become the skill, and what the skill is then called."""

import shlex
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.skill.folders import is_skill
from skillfolio.skill.names import RESERVED, is_well_formed


def one_level_down(folder: Path) -> str:
    return f"Give it a folder of its own: skillfolio bundle {shlex.quote(to_text(folder / 'skillfolio'))}"


def place_for(folder: Path) -> Path:
    """A folder that is only a destination, such as one from `mktemp -d`, gets the skill inside it."""
    inside = folder / "skillfolio"
    is_free = not folder.exists() or (folder.is_dir() and set(folder.iterdir()) <= {inside})
    # Among skills, an agent would not look one level down.
    return inside if is_free and not _is_allowed(folder.name) and not _is_skills_root(folder.parent) else folder


def skill_name(folder: Path) -> str:
    """The folder's own, as the specification demands."""
    if folder.exists() and not folder.is_dir():
        raise SkillfolioError(f"{to_text(folder)} is not a folder.", "Name a new or empty folder.")
    if _is_skills_root(folder):
        cause = f"{to_text(folder)} is a folder for skills, and the bundle would make all of it one skill."
        raise SkillfolioError(cause, one_level_down(folder))
    if not _is_allowed(folder.name):
        raise SkillfolioError(
            f"A skill is named after its folder, and '{to_text(folder.name)}' is no valid name: that takes up to 64 "
            "lower-case letters, digits and single hyphens, without 'claude' or 'anthropic'.",
            one_level_down(folder),
        )
    return folder.name


def _is_skills_root(folder: Path) -> bool:
    """It holds skills, or is an agent's and still empty, as `.claude/skills` or `.config/AGENT/skills` may be."""
    if is_skill(str(folder)):
        return False
    if folder.name == "skills" and any(parent.name.startswith(".") for parent in folder.parents[:2]):
        return True
    return folder.is_dir() and any(is_skill(str(child)) for child in folder.iterdir())


def _is_allowed(name: str) -> bool:
    return is_well_formed(name) and not RESERVED.search(name)
