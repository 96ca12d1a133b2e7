"""A skill's id, every place where it can be reached, and the agent, package and checkout that it serves."""

import glob
import os
import unicodedata
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.inventory import Root, Scope, Site
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.projects import git
from skillfolio.projects.locate import agent_folder, is_home, main_checkout
from skillfolio.secrets.redaction import redact_name
from skillfolio.skill.labels import shortest_labels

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


# Links into links can multiply the paths to one folder.
MAX_LOCATIONS = 50


class Identity(NamedTuple):
    id: str
    locations: tuple[str, ...]
    roots: tuple[str, ...]
    agents: tuple[str, ...]
    sites: tuple[Site, ...]


@lru_cache(maxsize=1024)
def _upwards(path: str) -> tuple[str, ...]:
    parent = os.path.dirname(path)
    return (path,) if parent == path else (path, *_upwards(parent))


class Identities:
    def __init__(self, scope: Scope, links: dict[str, str]) -> None:
        self._roots = {from_text(root.path): root for root in scope.roots if not root.retired}
        link_roots = [path for path in map(from_text, scope.link_roots) if path not in self._roots]
        self._link_labels = shortest_labels(link_roots, taken={root.label for root in scope.roots})
        self._links_to: dict[str, list[str]] = defaultdict(list)
        for place, target in sorted(links.items()):
            self._links_to[target].append(place)
        self._ids: set[str] = set()
        self._sites = Sites()
        self._left_out_by = scope.left_out_by

    def of(self, folder: str) -> Identity:
        places = self._places(folder)
        reached = [(place, path) for place in places for path in _upwards(place) if path in self._roots]
        roots: list[Root] = list({path: self._roots[path] for _, path in reached}.values())
        through_aliases = [alias + place[len(path) :] for place, path in reached for alias in self._roots[path].aliases]
        left_out_by = self._left_out_by.get(to_text(folder), ()) if self._left_out_by else ()
        ways = [
            start + place[len(path) :]
            for place, path in reached
            for start in (path, *map(from_text, self._roots[path].aliases))
        ]
        sites = {self._sites.of(way) for way in ways} if all(root.scope == "path" for root in roots) else {Site()}
        return Identity(
            id=self._id(folder),
            locations=tuple(dict.fromkeys(map(to_text, [*places, *through_aliases]))),
            roots=tuple(sorted(root.key for root in roots)),
            agents=tuple(sorted({agent for root in roots for agent in root.agents if agent not in left_out_by})),
            sites=() if Site() in sites else tuple(sorted(sites)),
        )

    def _id(self, folder: str) -> str:
        # The outermost root names it, so that adding a root inside another changes no id.
        above = _upwards(folder)[::-1]
        owner = next((path for path in above if path in self._roots), None)
        owner = owner or next(path for path in above if path in self._link_labels)
        label = self._roots[owner].label if owner in self._roots else self._link_labels[owner]
        relative = to_text(folder[len(owner) :]).replace(os.sep, "/").strip("/") or "."
        skill_id = f"{label}:{redact_name(unicodedata.normalize('NFC', relative))}"
        # Two folders can differ in nothing but their Unicode form.
        while skill_id in self._ids:
            skill_id += "~"
        self._ids.add(skill_id)
        return skill_id

    def _places(self, folder: str) -> list[str]:
        """The physical folder first, then each path that leads to it through links, using no link twice."""
        found: dict[str, frozenset[str]] = {folder: frozenset()}
        pending = [folder] if self._links_to else []
        while pending and len(found) < MAX_LOCATIONS:
            place = pending.pop(0)
            for ancestor in _upwards(place):
                for link in self._links_to.get(ancestor, ()):
                    other = link + place[len(ancestor) :]
                    if link not in found[place] and other not in found:
                        found[other] = found[place] | {link}
                        pending.append(other)
        return list(found)
