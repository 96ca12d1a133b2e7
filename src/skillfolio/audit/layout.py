"""Refusing a layout in which the audit would write where it reads."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout, SkillfolioError
from skillfolio.contracts.inventory import Scope
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.wiki import STAGING
from skillfolio.skill.folders import PathFilter, Remarks, list_folder
from skillfolio.workbench.settings import Settings, real_path


def contains(outer: Path, inner: Path) -> bool:
    # Comparing the files themselves also sees through a bind mount or a disk that ignores case.
    return inner.is_relative_to(outer) or (
        outer.exists() and any(path.exists() and path.samefile(outer) for path in (inner, *inner.parents))
    )


def overlap(first: Path, other: Path) -> bool:
    return contains(first, other) or contains(other, first)


def root_folders(scope: Scope) -> list[Path]:
    """Of the roots that a run reads, which a retired one is not."""
    return [Path(from_text(root.path)) for root in scope.roots if not root.retired]


def _followed_links(scope: Scope) -> Iterator[tuple[str, str]]:
    """Each link and its target, with those whose target a run might yet create."""
    path_filter, remarks = PathFilter(scope), Remarks()
    pending = [from_text(root.path) for root in scope.roots if not root.retired]
    seen = set(pending)
    while pending:
        listing = list_folder(folder := pending.pop(), path_filter, remarks)
        yield from (
            (os.path.join(folder, name), (listing.files.get(name) or listing.folders[name]))
            for name in sorted(listing.links)
        )
        pending += (new := sorted(set(listing.folders.values()) - seen))
        seen.update(new)
    dangling = (from_text(problem.path) for problem in remarks.problems if problem.code == "dangling-link")
    yield from ((link, os.path.realpath(link)) for link in dangling)


def _require_apart_from_roots(folder: Path, title: str, flag: str, roots: Iterable[Path]) -> None:
    for root in roots:
        if contains(root, folder):
            cause = f"The {title} {folder} is inside the root {root}, so the audit would scan itself."
            raise RefusedLayout(cause, f"Pass {flag} with a folder outside {root}.")
        if contains(folder, root):
            cause = f"The root {root} is inside the {title} {folder}, where skillfolio writes."
            raise RefusedLayout(cause, f"Pass {flag} with a folder that holds no root.")


def _require_apart(folder: Path, title: str, flag: str, scope: Scope) -> None:
    _require_apart_from_roots(folder, title, flag, root_folders(scope))
    # A link root is read only where a link leads, so it may hold the folder: `--allow-link-root ~` does.
    if any(overlap(Path(from_text(path)), folder) for path in scope.link_roots):
        for link, target in _followed_links(scope):
            if overlap(Path(target), folder):
                cause = f"The link {link} leads to {target}, so the audit would scan its own {title} {folder}."
                raise RefusedLayout(cause, f"Delete or exclude the link, or pass {flag} with another folder.")


def check_layout(scope: Scope, workbench: Path, wiki: Path | None) -> tuple[Path, ...]:
    """The real folders that will be written."""
    _require_apart(workbench, "workbench", "--workbench", scope)
    return (workbench,) if wiki is None else (workbench, check_wiki_apart(scope, wiki))


def check_workbench_apart(workbench: Path, roots: Iterable[Path]) -> None:
    """For a command that is given folders and pins no scope."""
    _require_apart_from_roots(workbench, "workbench", "--workbench", roots)


def check_wiki_apart(scope: Scope, wiki: Path) -> Path:
    """The folder that pages go to."""
    staging = wiki / STAGING
    if wiki.exists() and not wiki.is_dir():
        raise SkillfolioError(f"The wiki {wiki} is a file.", "Give the wiki a folder.")
    _require_apart(real_path(staging), "wiki", "`wiki` or --wiki", scope)
    if staging.is_symlink():
        raise RefusedLayout(f"{staging} is a link, so pages would land outside the wiki.", "Delete the link.")
    return staging


def check_decisions_folder(scope: Scope, settings: Settings) -> None:
    """It may lie inside a root, where a team commits it beside the skills, but no root may lie inside it."""
    folder = real_path(settings.decisions_dir) if settings.decisions_dir else None
    for root in root_folders(scope):
        if folder and contains(folder, root):
            cause = f"The decisions_dir {folder} holds the root {root}."
            raise RefusedLayout(cause, "Give the records a folder of their own, such as decisions_dir = 'decisions'.")
