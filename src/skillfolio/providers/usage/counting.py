"""Counting the uses of the owner's skills, agent by agent."""

import os
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.usage import Usage, Uses, Window
from skillfolio.providers.agents import CUSTOM
from skillfolio.providers.machine import Machine
from skillfolio.providers.usage.claude_code import ClaudeCode
from skillfolio.providers.usage.codex import Codex
from skillfolio.providers.usage.copilot import Copilot
from skillfolio.providers.usage.gemini import Gemini
from skillfolio.providers.usage.matching import Matcher, Owned
from skillfolio.providers.usage.qwen import Qwen
from skillfolio.providers.usage.reader import Reader, Use, day_of
from skillfolio.providers.usage.records import LogFiles

READERS: tuple[type[Reader], ...] = (ClaudeCode, Codex, Gemini, Copilot, Qwen)


class Counted(NamedTuple):
    usage: Usage
    # They name log files, so they are shown and not stored.
    problems: tuple[Problem, ...]


def count_usage(skills: Sequence[Owned], machine: Machine) -> Counted:
    """Reads the logs of only those agents that may load one of the skills."""
    files = LogFiles()
    windows: dict[str, Window | None] = {}
    found: dict[str, dict[str, Uses | None]] = {
        skill.id: dict.fromkeys(agent for agent in skill.agents if agent != CUSTOM.name) for skill in skills
    }
    for reader in READERS:
        if candidates := [skill for skill in skills if reader.agent in skill.agents or _is_loose(skill)]:
            tally = _Tally(Matcher(candidates, machine.home, by_folder=reader.by_folder))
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

    def read(self, reader: type[Reader], machine: Machine, files: LogFiles) -> None:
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

    def _read_log(self, reader: Reader, files: LogFiles) -> None:
        day = None
        for record in files.records(reader.log):
            for entry in reader.entries(record):
                if not isinstance(entry, dict):
                    continue
                if day := day_of(entry.get("timestamp")) or day:
                    self._days.add(day)
                for use in reader.uses(entry):
                    self._count(use, day_of(use.time) or day)

    def _count(self, use: Use, day: str | None) -> None:
        if day:
            self._days.add(day)
        for skill in self._matched(use):
            if use.occasion and (skill, use.occasion) in self._seen:
                continue
            self._seen.add((skill, use.occasion))
            self.counts[skill] += 1
            if day:
                self._last[skill] = max(day, self._last.get(skill, day))

    def _remember(self, use: Use, day: str, logged: set[str], *, within: bool) -> None:
        for skill in self._matched(use):
            self._last[skill] = max(day, self._last.get(skill, day))
            # Its transcript is gone, but the use lies in the window, so zero would be false.
            if within and skill not in logged:
                self.counts[skill] = 1

    def _matched(self, use: Use) -> list[str]:
        skills = [skill.id for skill in self._matcher.skills_of(use)]
        if len(skills) > 1:
            self._ambiguous.update(skills)
        return skills
