"""Where an agent looks for skills on this machine, installed plugins included."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.limits import in_force
from skillfolio.contracts.paths import is_within
from skillfolio.providers.agents import AGENTS, GLM, agent_named
from skillfolio.providers.config import AgentSettings, ConfigFiles, Machine, dig, strings
from skillfolio.providers.description import Agent, PluginRule, RootRule, ScopeName
from skillfolio.providers.marketplaces import NamedSkills, local_plugins, named_skills
from skillfolio.skill.checkout import placeholder_at
from skillfolio.skill.folders import CLUTTER, is_skill

MANIFESTS = (
    *(f".{maker}-plugin/plugin.json" for maker in ("claude", "codex", "cursor", "kimi")),
    *("plugin.json", "gemini-extension.json", "qwen-extension.json"),
)
# Ends the label of a plugin that lies in a root of skills.
IN_SKILLS_FOLDER = "@skills-dir"


class Plugin(NamedTuple):
    # `name@marketplace`, without a version.
    label: str
    folder: Path
    # Where it is installed. Two profiles or two projects can each have a plugin of one name.
    store: str
    live: bool = True
    # Whether only an entry in the settings turns it on.
    needs_entry: bool = False
    named_skills: NamedSkills = NamedSkills()


def _path_of(rule: PluginRule, agent: Agent, machine: Machine) -> Path:
    return machine.from_variable(rule.variable) or machine.expand(rule.path.partition("/*")[0], agent)


def _store(folder: Path, project: str | Path | None = None) -> str:
    return os.path.realpath(folder) + (f" for {os.path.realpath(project)}" if project else "")


def stores_of(agent: Agent, machine: Machine) -> set[str]:
    """Every store that `find_plugins` looks in from here, whether or not it holds a plugin."""
    projects = (None, machine.cwd, *machine.cwd.parents)
    return {_store(_path_of(rule, agent, machine), project) for rule in agent.plugins for project in projects}


def find_plugins(agent: Agent, machine: Machine, files: ConfigFiles) -> Iterator[Plugin]:
    settings = AgentSettings(agent, machine, files)
    for rule in agent.plugins:
        path = _path_of(rule, agent, machine)
        copies = list(_in_store(path, rule, agent, machine, files))
        stores = {plugin.label: plugin.store for plugin in copies if plugin.live}
        local = local_plugins(rule, path, settings, stores)
        plugins = [plugin._replace(live=False) if plugin.label in local else plugin for plugin in copies]
        plugins += [
            Plugin(label, folder, stores.get(label, _store(path)), needs_entry=True) for label, folder in local.items()
        ]
        yield from (
            plugin._replace(named_skills=named_skills(plugin.label, rule, path, settings)) for plugin in plugins
        )


def _in_store(path: Path, rule: PluginRule, agent: Agent, machine: Machine, files: ConfigFiles) -> Iterator[Plugin]:
    match rule.layout:
        case "installed":
            yield from _installed(path, machine, files)
        case "versioned":
            yield from _versioned(path)
        case "folders":
            yield from _folders(path, rule, agent, files)
        case "marked":
            marked = (folder for folder in _subfolders(path, "*") if os.path.isfile(folder / MANIFESTS[0]))
            yield from (Plugin(folder.name + IN_SKILLS_FOLDER, folder, _store(path)) for folder in marked)


def manifest_of(plugin: Plugin, files: ConfigFiles) -> dict[str, object]:
    return next((table for name in MANIFESTS if (table := files.table(plugin.folder / name))), {})


def name_of(plugin: Plugin, files: ConfigFiles) -> str:
    return next(iter(strings(manifest_of(plugin, files).get("name"))), plugin.label.partition("@")[0])


def declared_folders(plugin: Plugin, files: ConfigFiles) -> list[Path]:
    """Where the search for its skills starts."""
    paths = ["skills", *strings(manifest_of(plugin, files).get("skills")), *plugin.named_skills.paths]
    return [Path(os.path.normpath(plugin.folder / path)) for path in paths]


def command_paths(plugin: Plugin, files: ConfigFiles) -> list[Path]:
    """Return the files and folders inside a plugin that hold its commands."""
    paths = strings(manifest_of(plugin, files).get("commands")) or ["commands"]
    declared = (Path(os.path.normpath(plugin.folder / path.replace("\0", ""))) for path in paths)
    return [path for path in declared if is_within(os.path.realpath(path), os.path.realpath(plugin.folder))]


def skill_folders(plugin: Plugin, files: ConfigFiles) -> list[Path]:
    declared = declared_folders(plugin, files)
    # The manifest is the plugin's own word, so it may name nothing outside the plugin.
    top = plugin.folder.resolve()
    real = [path.resolve() for path in declared if os.path.isdir(path)]
    inside = dict.fromkeys(path for path in real if path.is_relative_to(top))
    if os.path.isdir(declared[0]) and real[0] not in inside:
        # Read from the top, its `skills` is a link out like any other: reported, and not followed.
        return [plugin.folder]
    folders = [plugin.folder / path.relative_to(top) for path in inside if inside.keys().isdisjoint(path.parents)]
    return folders or ([plugin.folder] if is_skill(str(plugin.folder)) else [])


def _subfolders(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder / name for name in glob.glob(pattern, root_dir=folder) if os.path.isdir(folder / name))


def _installed(folder: Path, machine: Machine, files: ConfigFiles) -> Iterator[Plugin]:
    path = folder / "installed_plugins.json"
    installed = files.table(path).get("plugins", {})
    if not isinstance(installed, dict):
        files.complain(path, "Its `plugins` is not an object.")
    if files.is_broken(path):
        files.require(path)
        return
    in_use = set()
    for label, records in sorted(installed.items()):
        applying = []
        for record in records if isinstance(records, list) else [records]:
            if not isinstance(install_path := dig(record, "installPath"), str) or "\0" in install_path:
                files.complain(path, f"The record of {label} has no installPath.")
                files.require(path)
                continue
            in_use.add(os.path.realpath(folder / install_path))
            project = "".join(strings(dig(record, "projectPath"))).replace("\0", "")
            if not project or machine.cwd.is_relative_to(os.path.realpath(project)):
                applying.append((project, folder / install_path))
        if applying:
            project, live = max(applying)
            yield Plugin(label, live, _store(folder, project))
    for version in _subfolders(folder / "cache", "*/*/*"):
        if os.path.realpath(version) not in in_use:
            yield Plugin(f"{version.parent.name}@{version.parent.parent.name}", version, _store(folder), live=False)


def _version_order(version: Path) -> tuple[object, ...]:
    release, _, prerelease = version.name.partition("+")[0].partition("-")
    numbers = tuple(map(int, release.split("."))) if re.fullmatch(r"[0-9]+(\.[0-9]+)*", release) else ()
    return version.name == "local", numbers, not prerelease, version.name


def _versioned(cache: Path) -> Iterator[Plugin]:
    for plugin in _subfolders(cache, "*/*"):
        versions = sorted(_subfolders(plugin, "*"), key=_version_order)
        label = f"{plugin.name}@{plugin.parent.name}"
        yield from (Plugin(label, path, _store(cache), path == versions[-1]) for path in versions)


def _folders(base: Path, rule: PluginRule, agent: Agent, files: ConfigFiles) -> Iterator[Plugin]:
    rest = rule.path.partition("/*")[2]
    for folder in _subfolders(base, f"*{rest}"):
        plugin = Plugin(f"{folder.name}@{folder.parent.name if rest else agent.name}", folder, _store(base))
        record = files.table(folder / rule.link_file) if rule.link_file else {}
        source = "".join(strings(record.get("source"))).replace("\0", "") if record.get("type") == "link" else ""
        yield plugin._replace(folder=folder / source) if source else plugin


@dataclass(frozen=True)
class SearchRoot:
    label: str
    path: Path
    scope: ScopeName
    owner: str
    plugin: Plugin | None = None
    note: str = ""
    any_depth: bool = False
    unconfirmed: bool = False
    skips_dot_folders: bool = False

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.path)

    @property
    def live(self) -> bool:
        return self.plugin is None or self.plugin.live


def resolve_agent(name: str, glm_host: str) -> Agent:
    """A description by name. GLM's is that of the agent that hosts it."""
    agent = agent_named(name)
    if agent is not GLM:
        return agent
    host = agent_named(glm_host)
    if host.tier != "native":
        raise SkillfolioError(f"{host.name} cannot host GLM.", "Set glm_host to an agent such as claude-code.")
    roots = tuple(replace(rule, owner=rule.owner or host.name) for rule in host.roots)
    note = f"{GLM.note} These are those of {host.name}; set glm_host for another."
    return replace(host, name=GLM.name, tier=GLM.tier, roots=roots, note=note)


def places_of(agent: Agent, machine: Machine, files: ConfigFiles) -> list[SearchRoot]:
    """Strongest first, whether they exist or not."""
    places = places_under([rule for rule in agent.roots if not rule.after_plugins], agent, machine, files)
    for plugin in find_plugins(agent, machine, files):
        for folder in skill_folders(plugin, files) or [plugin.folder / "skills"]:
            within = Path(os.path.relpath(folder, plugin.folder)).as_posix()
            label = plugin.label if within in {"skills", "."} else f"{plugin.label}/{within}"
            places.append(SearchRoot(label, folder, "plugin", agent.name, plugin))
    return places + places_under([rule for rule in agent.roots if rule.after_plugins], agent, machine, files)


def places_under(rules: Sequence[RootRule], agent: Agent, machine: Machine, files: ConfigFiles) -> list[SearchRoot]:
    settings = AgentSettings(agent, machine, files)
    places: list[SearchRoot] = []
    for upwards, alike in groupby(rules, key=lambda rule: rule.search == "upwards"):
        found = [_declared(rule, settings) if rule.setting else fixed_places(rule, agent, machine) for rule in alike]
        # Every root of one folder comes before those of its parent.
        places += chain.from_iterable(zip(*found, strict=False) if upwards else found)
    # In the home folder, a project root is the user's root under another name.
    own = {place.path for place in places if place.scope != "project"}
    for place in places:
        if place.scope == "project" and (fault := placeholder_at(str(place.path))):
            files.report(place.path, fault.code, str(fault))
    return [place for place in places if place.scope != "project" or place.path not in own]


def _declared(rule: RootRule, settings: AgentSettings) -> Iterator[SearchRoot]:
    machine, owner = settings.machine, settings.agent.name
    top = machine.project_folders[-1]
    for found in settings.every(rule.setting, list):
        if found.file.in_project != (rule.scope == "project"):
            continue
        for text in strings([dig(item, "path") or item for item in found.value]):
            path = machine.as_written(text, found.file.base)
            # A project's settings come with a download, so they may not widen what is read.
            if found.file.in_project and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(top)):
                message = f"Its `{rule.setting}` names {text}, outside the project. To read it, give it by path."
                settings.files.report(found.file.path, "root-outside-project", message)
            else:
                name = path.parent.name if path.name == "skills" else path.name
                yield SearchRoot(f"{owner}-declared/{name}", path, rule.scope, owner, note=f"Named by {found}.")


def fixed_places(rule: RootRule, agent: Agent, machine: Machine) -> Iterator[SearchRoot]:
    """The places of a rule that needs no settings file."""
    if rule.setting or not machine.has(rule.path) or (rule.unless_moved and machine.moves(agent)):
        return
    owner = rule.owner or agent.name
    label = f"{owner}-{rule.scope}"
    if rule.scope != "project":
        paths = machine.listed_in(rule.listed_in) if rule.listed_in else [machine.expand(rule.path, agent)]
        for path in paths:
            yield SearchRoot(
                label,
                path,
                rule.scope,
                owner,
                None,
                rule.note,
                rule.any_depth,
                rule.unconfirmed,
                rule.skips_dot_folders,
            )
        return
    way_up = machine.project_folders
    for folder in {"here": way_up[:1], "top": way_up[-1:], "upwards": way_up}[rule.search]:
        below_top = "/".join((label, *folder.relative_to(way_up[-1]).parts))
        yield SearchRoot(
            below_top, folder / rule.path, rule.scope, owner, note=rule.note, skips_dot_folders=rule.skips_dot_folders
        )


def is_installed(agent: Agent, machine: Machine) -> bool:
    """Whether its own folder is there, or a root that bears its name."""
    if agent.tier != "native":
        return False
    own_roots = (place for rule in agent.roots if not rule.owner for place in fixed_places(rule, agent, machine))
    return os.path.isdir(machine.expand("{config}", agent)) or any(place.exists for place in own_roots)


def is_on_machine(agent: Agent, machine: Machine) -> bool:
    """Whether it is installed for this user. A project's folder alone may be a teammate's."""
    return is_installed(replace(agent, roots=tuple(rule for rule in agent.roots if rule.scope != "project")), machine)


def installed_agents(machine: Machine) -> list[Agent]:
    return [agent for agent in AGENTS.values() if is_installed(agent, machine)]


def linked_skill_folders(folder: Path, depth: int | None) -> Iterator[Path]:
    """The links under a root that an agent follows to skills, searching `depth` levels."""
    levels = in_force().folder_depth if depth is None else depth
    seen = {folder.resolve()}
    for child in _child_folders(folder):
        yield from _links_to_skills(child, levels, seen)[1]


def _child_folders(folder: Path) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [folder / name for name in names if name not in CLUTTER and os.path.isdir(folder / name)]


def _links_to_skills(folder: Path, levels: int, seen: set[Path]) -> tuple[bool, list[Path]]:
    """Whether a skill lies at or under the folder, and the links that lead to one."""
    holds, links = is_skill(str(folder)), []
    # What a skill itself links to is its author's choice, not the owner's, so the search ends at a skill.
    if not holds and levels > 1 and (real := folder.resolve()) not in seen:
        seen.add(real)
        found = [_links_to_skills(child, levels - 1, seen) for child in _child_folders(folder)]
        holds, links = any(held for held, _ in found), [link for _, below in found for link in below]
    return holds, [folder, *links] if holds and folder.is_symlink() else links
