"""Packets for what `check` cannot judge: discovery, isolation, coexistence and efficiency."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from skillfolio.checks.facts.neighbourhood import Listed, listed_from, members, root_of
from skillfolio.checks.facts.rivalry import Rivalry
from skillfolio.checks.static.finding import SkillReport
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.opinions.opinion import Side, Topic
from skillfolio.opinions.packet import Packet, Question
from skillfolio.opinions.sources import Source, entry_key, first_few, plain, sendable
from skillfolio.skill.discovery import Found
from skillfolio.skill.folders import ENTRY, entry_among
from skillfolio.skill.model import Skill

_MOST_NEIGHBOURS = 6
_MOST_FILES = 6
_MOST_NAMES = 40
_MOST_FINDINGS = 12
_VERDICTS = {
    "fine": "Nothing here is worth the owner's time.",
    "problem": "Something here is likely to go wrong in use, and `static_findings` does not already say so.",
    "unsure": "The lines shown do not settle it.",
}
_AREAS = {
    "discovery": "An agent picks a skill by its name and description alone. Would it pick this one for the requests "
    "that its body serves, and leave it alone for others?",
    "isolation": "Would the skill work if it were installed by itself on another machine? Look for programs, "
    "services, credentials, files and other skills that it counts on and neither ships nor mentions.",
    "coexistence": "The sources named neighbour-N are the frontmatter of the nearest skills that are loaded beside "
    "it. Could one request draw this skill and one of those, with nothing to say which should win? If so, quote both.",
    "efficiency": "SKILL.md is loaded whole on every use. Does it hold much that belongs in a reference file, code "
    "that the agent must write out each time and that could be a script, or facts that will soon be out of date?",
}
_QUESTIONS = tuple(Question(area, ask, _VERDICTS, ("skill",)) for area, ask in _AREAS.items())


class _Neighbourhood:
    """The skills of one root."""

    def __init__(self, root: str, excluded: Callable[[str], bool]) -> None:
        self.members = members(root, {}, excluded)
        self._rivalry = Rivalry(self.members)

    def nearest(self, own: Listed) -> list[str]:
        """Namesakes, then the most alike; in a small root, everyone."""
        near = [one for one in self.members if one.name.lower() == own.name.lower()]
        near += [rival.other for rival in self._rivalry.nearest(own)]
        near += self.members if len(self.members) <= _MOST_NEIGHBOURS + 1 else []
        return [folder for folder in dict.fromkeys(one.folder for one in near) if folder != own.folder]


def area_packets(
    reports: Sequence[SkillReport], found: Mapping[str, Found], excluded: Callable[[str], bool]
) -> Iterator[Packet | Problem]:
    """The lowest score first, since the cap may stop them short."""
    neighbourhood, neighbour = cache(lambda root: _Neighbourhood(root, excluded)), lru_cache(500)(_neighbour)
    for report in sorted(reports, key=lambda one: one.score):
        skill = Skill(found[from_text(report.path)])
        if skill.entry_name not in skill.texts:
            message = f"{report.name} was not sent: its SKILL.md cannot be read."
            yield Problem(path=report.path, code="reviewer-source-unreadable", message=message)
            continue
        near = neighbourhood(root_of(skill.folder)).nearest(listed_from(skill))
        yield _packet(report, skill, [one for folder in near[:_MOST_NEIGHBOURS] if (one := neighbour(folder))])


def _neighbour(folder: str) -> Skill | None:
    try:
        entry = entry_among(os.listdir(folder)) or ENTRY
    except OSError:
        return None
    skill = Skill.of_entry(folder, entry)
    return skill if entry in skill.texts else None


def _packet(report: SkillReport, skill: Skill, neighbours: Sequence[Skill]) -> Packet:
    named = sendable(skill, (name for name in skill.texts if name != skill.entry_name and name in skill.entry.text))
    others = {f"neighbour-{number}": one for number, one in enumerate(neighbours, 1)}
    sources = (
        Source("skill", skill, skill.entry_name, weight=4 * _MOST_FILES),
        *(Source("skill", skill, name) for name in named[:_MOST_FILES]),
        *(Source(word, one, one.entry_name, weight=2, only_frontmatter=True) for word, one in others.items()),
    )
    sides = {word: Side(plain(one.name, 100), to_text(one.folder)) for word, one in ({"skill": skill} | others).items()}
    findings = [f"{one.place.file}, line {one.place.line or 1}: {one.message}" for one in report.all_findings]
    facts = {
        "name": sides["skill"].name,
        "files": first_few(sorted(skill.paths), _MOST_NAMES),
        "static_findings": first_few(findings, _MOST_FINDINGS, 240),
    }
    topic = Topic("check", sides["skill"].name, sides, entry_key("check", skill))
    return Packet(topic, _QUESTIONS, sources, facts, len(named[_MOST_FILES:]))
