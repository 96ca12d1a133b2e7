"""Where each skill lies in its repository, and who owns it there."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

from skillfolio.audit.code_owners import CodeOwners
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.wiki import SkillSource
from skillfolio.projects import git
from skillfolio.projects.locate import is_home, web_address


def sources_of(skills: Iterable[SkillRecord]) -> dict[str, SkillSource]:
    """By id, for the skills that a repository holds. One that cannot be read gives none."""
    by_repository: dict[Path, dict[str, Path]] = defaultdict(dict)
    repository_above = cache(git.repository_of)
    for skill in skills:
        folder = Path(from_text(skill.path))
        repository = folder if git.has_repository(folder) else repository_above(folder.parent)
        if repository and not is_home(repository):
            by_repository[repository][skill.id] = folder / skill.entry
    sources: dict[str, SkillSource] = {}
    for repository, entries in by_repository.items():
        with suppress(git.GitError, OSError):
            sources |= _sources_in(repository, entries)
    return sources


def _sources_in(repository: Path, entries: dict[str, Path]) -> dict[str, SkillSource]:
    ignored, owners, address = git.ignored(entries.values()), CodeOwners(repository), web_address(repository)
    paths = {
        skill: to_text(entry.relative_to(repository).as_posix())
        for skill, entry in entries.items()
        if entry not in ignored
    }
    return {
        skill: SkillSource(path=path, url=_url(address, path), owners=owners.of(path)) for skill, path in paths.items()
    }


def _url(repository: str, path: str) -> str:
    """HEAD is the default branch, so the address is the same from any clone and branch."""
    view = "src" if repository.startswith("https://bitbucket.org/") else "blob"
    return f"{repository}/{view}/HEAD/{quote(path)}" if repository else ""
