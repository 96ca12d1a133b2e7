"""Reading from the layout of folders which agent, package and checkout a skill serves."""

import glob
import os
from pathlib import Path

from skillfolio import git
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.projects import Site
from skillfolio.projects import agent_folder, is_home, main_checkout

_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", ".claude-plugin/plugin.json")
_HOLDS_PACKAGES = frozenset({"packages", "apps", "services", "libs"})


class Sites:
    def __init__(self) -> None:
        self._by_parent: dict[str, Site] = {}

    def of(self, skill: str) -> Site:
        if (parent := os.path.dirname(skill)) not in self._by_parent:
            self._by_parent[parent] = _site(Path(parent))
        return self._by_parent[parent]


def _site(folder: Path) -> Site:
    # An agent loads all that lies in its folder, whatever the layout is further down.
    if agent := agent_folder(folder):
        base, kind = agent.parent, agent.name
    elif sources := [path for path in (folder, *folder.parents) if path.name == "skills"]:
        base = sources[0].parent
        kind = "source" if glob.glob(".?*/skills/", root_dir=base) else ""
    else:
        base, kind = folder, ""
    if is_home(base):
        return Site(folder=kind)
    checkout = git.repository_of(base)
    is_limited = bool(kind) or (base != folder and _is_package(base, checkout))
    return Site(
        base=to_text(base.as_posix()) if is_limited else "",
        folder=kind,
        repository=to_text(main_checkout(checkout)) if checkout else "",
        checkout=to_text(checkout) if checkout else "",
    )


def _is_package(folder: Path, checkout: Path | None) -> bool:
    """Of a monorepo. Packs that were downloaded side by side have manifests too, but no repository in common."""
    if folder == checkout:
        return False
    has_manifest = any(os.path.isfile(folder / name) for name in _MANIFESTS)
    return folder.parent.name in _HOLDS_PACKAGES or (has_manifest and checkout is not None)
