"""Pinning what an audit may read: its roots, by real path."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Problem, Root, Scope
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.decisions.records import kept_from_scans
from skillfolio.providers.agents import AGENTS, CUSTOM, SHARED
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.origins import read_installs
from skillfolio.providers.roots import (
    SearchRoot,
    installed_agents,
    is_on_machine,
    linked_skill_folders,
    places_of,
    resolve_agent,
    stores_of,
)
from skillfolio.secrets.redaction import redact_name
from skillfolio.skill.checkout import placeholder_at
from skillfolio.skill.folders import PathFilter, entry_among
from skillfolio.skill.labels import shortest_labels
from skillfolio.workbench.pointers import Baseline
from skillfolio.workbench.settings import Settings, real_path


@dataclass(frozen=True)
class Selection:
    """What the owner asked to have read."""

    paths: Sequence[Path] = ()
    providers: Sequence[str] = ()
    link_roots: Sequence[Path] = ()
    settings: Settings = field(default_factory=Settings)


class Pinned(NamedTuple):
    scope: Scope
    problems: tuple[Problem, ...] = ()


class NoRoots(SkillfolioError):
    code = "no_roots"

    def __init__(self, looked_in: Iterable[Path]) -> None:
        places = "\n".join(f"  {path}" for path in dict.fromkeys(looked_in))
        cause = f"Found no folder of skills. Looked in:\n{places}\n" if places else "This provider has no local root."
        super().__init__(cause, "Name one: skillfolio audit PATH")


def pin(selection: Selection, baselines: dict[str, Baseline], workbench_path: Path | None = None) -> Pinned:
    settings, files = selection.settings, ConfigFiles()
    agents = [resolve_agent(name, settings.glm_host) for name in dict.fromkeys(selection.providers)]
    configured = [Path(path) for path in settings.roots.values()]
    machine = Machine.current()
    readings: list[tuple[Agent, SearchRoot]] = []
    if selection.paths or (configured and not any(agent.roots for agent in agents)):
        roots = _given_roots(selection.paths or configured, agents or [CUSTOM], settings, baselines)
    else:
        roots, readings = _provider_roots(agents, machine, files, baselines, settings.exclude)
    link_roots = [*map(real_path, selection.link_roots), *map(real_path, settings.allow_link_roots)]
    scope = Scope(
        roots=tuple(sorted(roots, key=lambda root: root.label)),
        link_roots=tuple(sorted(set(map(to_text, link_roots)))),
        exclude=tuple(sorted({*settings.exclude, *kept_from_scans(settings)})),
    )
    scope = _with_records(scope, readings, machine, files)
    if readings or any(agent.roots for agent in agents):
        scope = with_lists(scope, agents, machine, workbench_path)
    return Pinned(scope, files.problems)


def with_lists(scope: Scope, chosen: Sequence[Agent], machine: Machine, workbench_path: Path | None = None) -> Scope:
    # Roots given by path, with no agent, are spared the import.
    from skillfolio.providers.list_costs import list_costs
    from skillfolio.workbench.successors import copies_off

    agents = chosen or [agent for agent in AGENTS.values() if is_on_machine(agent, machine)]
    given = [Path(from_text(root.path)) for root in scope.roots if root.scope == "path"]
    copies = copies_off(workbench_path) if workbench_path else {}
    return scope.model_copy(update={"lists": list_costs(agents, machine, PathFilter(scope), given, copies)})


def with_lock_files(scope: Scope, machine: Machine, files: ConfigFiles) -> Scope:
    folders = [from_text(path) for root in scope.roots if root.scope != "plugin" for path in (root.path, *root.aliases)]
    installs = read_installs(folders, machine, files)
    return scope.model_copy(update={"locked": installs.origins, "lock_files": installs.lock_files})


def _with_records(
    scope: Scope, readings: list[tuple[Agent, SearchRoot]], machine: Machine, files: ConfigFiles
) -> Scope:
    """What settings and lock files say goes into the scope, so that it is hashed and no stage reads them."""
    scope = with_lock_files(scope, machine, files)
    if not readings:
        return scope
    # Roots given by path are spared both the import and the walk.
    from skillfolio.providers.loaded import absences

    return scope.model_copy(update={"left_out_by": absences(readings, machine, files, PathFilter(scope))})


def _given_roots(
    paths: Sequence[Path], agents: Sequence[Agent], settings: Settings, baselines: dict[str, Baseline]
) -> list[Root]:
    given: dict[str, set[str]] = defaultdict(set)
    known = _known_places([], baselines)
    for path in paths:
        folder = os.path.abspath(os.path.expanduser(path))
        if os.path.isfile(folder) and entry_among([os.path.basename(folder)]):
            folder = os.path.dirname(folder)
        real = os.path.realpath(folder)
        if not os.path.isdir(real) and to_text(real) not in known:
            fault = "is not a folder" if os.path.exists(real) else "does not exist"
            raise SkillfolioError(
                f"The root {folder} {fault}.", str(placeholder_at(real) or "Give a folder that holds skills.")
            )
        given[real].add(folder)
    named = {os.path.realpath(path): label for label, path in settings.roots.items()}
    labels = shortest_labels([real for real in given if real not in named], taken=named.values()) | named
    return [
        Root(
            label=labels[real],
            path=to_text(real),
            provider=agents[0].name,
            tier=agents[0].tier,
            scope="path",
            key=to_text(real),
            agents=tuple(sorted(agent.name for agent in agents)),
            aliases=tuple(sorted(map(to_text, aliases - {real}))),
        )
        for real, aliases in given.items()
    ]


def _provider_roots(
    chosen: Sequence[Agent],
    machine: Machine,
    files: ConfigFiles,
    baselines: dict[str, Baseline],
    exclude: tuple[str, ...],
) -> tuple[list[Root], list[tuple[Agent, SearchRoot]]]:
    """The roots, and each agent's way to each of them."""
    agents = chosen or installed_agents(machine)
    readings = [(agent, place) for agent in agents for place in places_of(agent, machine, files) if place.live]
    looked_in = [place.path for _, place in readings]
    if not chosen:
        # A root that no installed agent reads is still the owner's, and so is one whose agent has vanished.
        others = [(agent, place) for agent in AGENTS.values() for place in places_of(agent, machine, ConfigFiles())]
        others = [(agent, place) for agent, place in others if not place.plugin and place.path not in looked_in]
        readings += [(CUSTOM if place.owner == SHARED else agent, place) for agent, place in others]
        looked_in += [place.path for _, place in others]
    readers: dict[str, list[tuple[Agent, SearchRoot]]] = defaultdict(list)
    path_filter, known = PathFilter(Scope(roots=(), exclude=exclude)), _known_places(readings, baselines)
    for agent, place in readings:
        real = os.path.realpath(place.path)
        if (place.exists or _key(place) in known) and not (
            path_filter.excludes(real) or path_filter.excludes(str(place.path))
        ):
            readers[real].append((agent, place))
    roots = _with_unique_labels([_root_read_by(real, found) for real, found in readers.items()])
    roots += _linked_roots(readers, roots, PathFilter(Scope(roots=tuple(roots), exclude=exclude)))
    if not any(problem.blocking for problem in files.problems):
        stores = {store for agent in agents for store in stores_of(agent, machine)}
        roots += _uninstalled_plugins([place for _, place in readings if place.exists], roots, stores, baselines)
    if not roots:
        raise NoRoots(looked_in)
    return roots, [reading for found in readers.values() for reading in found]


def _key(place: SearchRoot) -> str:
    return to_text(f"plugin:{place.plugin.store}|{place.label}" if place.plugin else os.path.realpath(place.path))


def _known_places(readings: list[tuple[Agent, SearchRoot]], baselines: dict[str, Baseline]) -> set[str]:
    """What was a root before, and so must be missed: also a link, unless its folder is still reached."""
    reached = {_key(place) for _, place in readings if place.exists}
    return {
        *baselines,
        *(alias for key, baseline in baselines.items() if key not in reached for alias in baseline.root.aliases),
    }


def _root_read_by(real: str, readers: list[tuple[Agent, SearchRoot]]) -> Root:
    # The physical folder names a root, and the agent whose folder it is speaks for it.
    agent, place = min(readers, key=lambda found: (str(found[1].path) != real, found[0].name != found[1].owner))
    return Root(
        label=redact_name(to_text(place.label)).replace(":", "_"),
        path=to_text(real),
        provider=agent.name,
        tier=agent.tier,
        scope=place.scope,
        key=_key(place),
        agents=tuple(sorted({agent.name for agent, _ in readers})),
        aliases=tuple(sorted({to_text(place.path) for _, place in readers} - {to_text(real)})),
        retired=place.plugin is not None and not place.exists and os.path.isdir(place.plugin.folder),
    )


def _with_unique_labels(roots: list[Root]) -> list[Root]:
    unique: dict[str, Root] = {}
    for root in roots:
        label = root.label
        if label in unique:
            label += f"/{root.provider if root.scope == 'plugin' else Path(root.path).parent.name}"
        while label in unique:
            label += "~"
        unique[label] = root.model_copy(update={"label": label})
    return list(unique.values())


def _linked_roots(
    readers: dict[str, list[tuple[Agent, SearchRoot]]], roots: list[Root], path_filter: PathFilter
) -> list[Root]:
    """Skill folders outside every root that an agent reaches through a link."""
    targets: dict[str, Agent] = {}
    for real, found in readers.items():
        # A plugin's links are its author's choice, not the owner's.
        followers = {
            agent.search.depth: agent for agent, place in found if agent.search.follows_links and not place.plugin
        }
        for depth, agent in followers.items():
            for link in linked_skill_folders(Path(real), depth):
                if not path_filter.excludes_on_the_way(str(link)):
                    targets.setdefault(os.path.realpath(link), agent)
    outside = [target for target in targets if not path_filter.allows(target) and not path_filter.excludes(target)]
    labels = shortest_labels(outside, taken={root.label for root in roots})
    # Such a root has no agents of its own: a skill in it is loaded through the root that holds the link.
    return [
        Root(label=label, path=path, provider=agent.name, tier=agent.tier, scope="link", key=path, agents=())
        for label, path, agent in ((labels[target], to_text(target), targets[target]) for target in outside)
    ]


def _uninstalled_plugins(
    places: list[SearchRoot], roots: list[Root], stores: set[str], baselines: dict[str, Baseline]
) -> list[Root]:
    """Only a store that this run looked in can show that a plugin is gone."""
    prefixes = tuple(to_text(f"plugin:{store}|") for store in stores)
    keys, labels = {root.key for root in roots}, {to_text(place.label) for place in places if place.plugin}
    return [
        baseline.root.model_copy(update={"retired": True})
        for key, baseline in baselines.items()
        if key.startswith(prefixes) and key not in keys and key.rpartition("|")[2] not in labels
    ]
