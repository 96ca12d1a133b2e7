"""Match what the logs name to the owner's skills, and count the uses for each agent."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from skillfolio.contracts.inventory import Manifest, Problem
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.usage import Usage, Uses, Window
from skillfolio.providers.agents import CUSTOM
from skillfolio.providers.config import Machine
from skillfolio.providers.usage.agents import ClaudeCode, Codex, Copilot, Gemini, Qwen
from skillfolio.providers.usage.logs import LogFiles, LoggedUse, LogReader, day_of
from skillfolio.workbench.plans import Named

_LONGEST_PATH = 4096


class Owned(NamedTuple):
    """A skill whose uses may be counted."""

    id: str
    name: str
    # Every path that leads to its folder.
    folders: tuple[str, ...]
    agents: tuple[str, ...]
    plugin: str = ""
    # Its root, if that was given by path: it may then be the source of a copy that is installed elsewhere.
    given_root: str = ""


def owned_in(manifest: Manifest) -> list[Owned]:
    roots = {root.key: root for root in manifest.scope.roots}
    owned = []
    for skill in manifest.skills:
        homes = [roots[key] for key in skill.roots if key in roots]
        plugin = next((plugin_name(root.label) for root in homes if root.scope == "plugin"), "")
        given = next((root.label for root in homes if root.scope == "path"), "")
        folders = tuple(map(from_text, (skill.path, *skill.locations)))
        owned.append(Owned(skill.id, skill.name, folders, skill.agents, plugin, given))
    return owned


def plugin_name(label: str) -> str:
    return label.partition("@")[0]


class Matcher:
    """For the skills that one agent may have used."""

    def __init__(
        self, skills: Sequence[Owned], home: Path, successors: Mapping[Named, Named], *, by_folder: bool
    ) -> None:
        self._home = home
        self._at = {os.path.normpath(folder): skill for skill in skills for folder in skill.folders}
        names: dict[str, list[Owned]] = defaultdict(list)
        folders: dict[str, list[Owned]] = defaultdict(list)
        for skill in skills:
            names[skill.name.casefold()].append(skill)
            for folder in {os.path.basename(folder).casefold() for folder in skill.folders}:
                folders[folder].append(skill)
        self._indexes = (folders, names) if by_folder else (names, folders)
        # By the name or folder name of a skill that is gone: the skill that stands in for it.
        self._former: dict[str, list[Owned]] = {}
        for gone, successor in successors.items():
            if heir := self._at.get(os.path.normpath(from_text(successor.path))):
                self._at.setdefault(os.path.normpath(from_text(gone.path)), heir)
                for name in (gone.name, os.path.basename(from_text(gone.path))):
                    self._former[name.casefold()] = [heir]

    def skills_of(self, use: LoggedUse) -> list[Owned]:
        """More than one where the log cannot tell them apart."""
        folder = self._folder_of(use.path)
        if folder is None:
            return self._named(use.name)
        if skill := self._at.get(str(folder)) or self._at.get(os.path.realpath(folder)):
            return [skill]
        named = self._named(use.name or (folder.name if "skills" in folder.parts else ""))
        # A folder that is gone was moved or upgraded. One that is still there is another skill of that name.
        return [skill for skill in named if skill.given_root or not os.path.exists(folder)]

    def _folder_of(self, file: str) -> PurePath | None:
        # Looking at a network path would open a connection.
        if not 0 < len(file) < _LONGEST_PATH or not file.isprintable() or file.startswith(("//", "\\\\")):
            return None
        path = PurePath(os.path.normpath(self._home / file[2:] if file.startswith("~/") else file))
        if not path.is_absolute():
            return None
        if path.name == "SKILL.md":
            return path.parent
        return next((parent.parent for parent in path.parents if parent.name == "scripts"), None)

    def _named(self, logged: str) -> list[Owned]:
        name = logged.strip().removeprefix("/").casefold()
        plugin, _, bare = name.rpartition(":")
        for index in self._indexes:
            whole, in_plugins = index.get(name, ()), index.get(bare, ()) if plugin else ()
            found = (
                [skill for skill in whole if not skill.plugin]
                or [skill for skill in in_plugins if skill.plugin.casefold() == plugin]
                or [skill for skill in in_plugins if skill.given_root]
            )
            if found:
                return found
        # A plugin's skill also answers to its bare name, where no other has that.
        return next((index[name] for index in (*self._indexes, self._former) if name in index), [])


READERS: tuple[type[LogReader], ...] = (ClaudeCode, Codex, Gemini, Copilot, Qwen)


class Counted(NamedTuple):
    usage: Usage
    # They name log files, so they are shown and not stored.
    problems: tuple[Problem, ...]


def count_usage(skills: Sequence[Owned], machine: Machine, successors: Mapping[Named, Named] | None = None) -> Counted:
    """Reads the logs of only those agents that may load one of the skills. A successor gets a retired skill's uses."""
    files = LogFiles()
    windows: dict[str, Window | None] = {}
    found: dict[str, dict[str, Uses | None]] = {
        skill.id: dict.fromkeys(agent for agent in skill.agents if agent != CUSTOM.name) for skill in skills
    }
    for reader in READERS:
        if candidates := [skill for skill in skills if reader.agent in skill.agents or _is_loose(skill)]:
            tally = _Tally(Matcher(candidates, machine.home, successors or {}, by_folder=reader.by_folder))
            tally.read(reader, machine, files)
            windows[reader.agent] = tally.window
            for skill in _loaded(candidates, tally, reader.folder(machine)) if tally.window else ():
                found[skill.id][reader.agent] = tally.uses(skill.id)
    observed = {skill: agents for skill, agents in found.items() if any(agents.values())}
    return Counted(Usage(windows=windows, skills=observed), tuple(files.problems))


def _is_loose(skill: Owned) -> bool:
    """In a folder that was given with no word on which agent loads it."""
    return skill.agents == (CUSTOM.name,)


def _loaded(candidates: Sequence[Owned], tally: "_Tally", own_folder: Path) -> list[Owned]:
    """A loose folder that an agent never touched may not be installed at all, and then zero would be a guess."""
    inside = os.path.realpath(own_folder) + os.sep
    in_use = {skill.given_root for skill in candidates if tally.counts[skill.id]}
    return [
        skill
        for skill in candidates
        if not _is_loose(skill)
        or skill.given_root in in_use
        or any(folder.startswith(inside) for folder in skill.folders)
    ]


class _Tally:
    def __init__(self, matcher: Matcher) -> None:
        self.counts: Counter[str] = Counter()
        self.window: Window | None = None
        self._matcher = matcher
        self._days: set[str] = set()
        self._last: dict[str, str] = {}
        self._ambiguous: set[str] = set()
        self._seen: set[tuple[str, Hashable]] = set()

    def read(self, reader: type[LogReader], machine: Machine, files: LogFiles) -> None:
        for log in reader.logs(machine, files):
            self._read_log(reader(log), files)
        if not self._days:
            return
        self.window = Window(first=min(self._days), last=max(self._days))
        logged = set(self.counts)
        for use in reader.remembered(machine, files):
            if day := day_of(use.time):
                self._remember(use, day, logged, within=self.window.first <= day <= self.window.last)

    def uses(self, skill: str) -> Uses:
        return Uses(count=self.counts[skill], last=self._last.get(skill), ambiguous=skill in self._ambiguous)

    def _read_log(self, reader: LogReader, files: LogFiles) -> None:
        day = None
        for record in files.records(reader.log):
            for entry in reader.entries(record):
                if not isinstance(entry, dict):
                    continue
                if day := day_of(entry.get("timestamp")) or day:
                    self._days.add(day)
                for use in reader.uses(entry):
                    self._count(use, day_of(use.time) or day)

    def _count(self, use: LoggedUse, day: str | None) -> None:
        if day:
            self._days.add(day)
        for skill in self._matched(use):
            if use.occasion and (skill, use.occasion) in self._seen:
                continue
            self._seen.add((skill, use.occasion))
            self.counts[skill] += 1
            if day:
                self._last[skill] = max(day, self._last.get(skill, day))

    def _remember(self, use: LoggedUse, day: str, logged: set[str], *, within: bool) -> None:
        for skill in self._matched(use):
            self._last[skill] = max(day, self._last.get(skill, day))
            # Its transcript is gone, but the use lies in the window, so zero would be false.
            if within and skill not in logged:
                self.counts[skill] = 1

    def _matched(self, use: LoggedUse) -> list[str]:
        skills = [skill.id for skill in self._matcher.skills_of(use)]
        if len(skills) > 1:
            self._ambiguous.update(skills)
        return skills
