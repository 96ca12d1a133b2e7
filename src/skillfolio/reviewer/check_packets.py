"""Packets for what `check` and `scorecard` cannot judge without a reader."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

from skillfolio.checks.facts.code.scripts import is_test
from skillfolio.checks.facts.package.trigger_overlap import Listed, TriggerOverlap, listed_from, members, root_of
from skillfolio.checks.locate import find_skills
from skillfolio.checks.scorecard.card import SCORECARD
from skillfolio.checks.scorecard.packaging import SCORECARD_FILE
from skillfolio.checks.scorecard.results import RuleResult, Scorecard
from skillfolio.checks.static.results import SkillReport
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.opinions import Side, Topic
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.reviewer.packet import Packet, Question, ShownFile, entry_key, first_few, plain, sendable
from skillfolio.skill.discovery import Found
from skillfolio.skill.folders import ENTRY, entry_among
from skillfolio.skill.model import Skill
from skillfolio.workbench.settings import Settings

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
        self._overlap = TriggerOverlap(self.members)

    def nearest(self, own: Listed) -> list[str]:
        """Namesakes, then the most alike; in a small root, everyone."""
        near = [member for member in self.members if member.name.lower() == own.name.lower()]
        near += [rival.other for rival in self._overlap.nearest(own)]
        near += self.members if len(self.members) <= _MOST_NEIGHBOURS + 1 else []
        return [folder for folder in dict.fromkeys(skill.folder for skill in near) if folder != own.folder]


def area_packets(
    reports: Sequence[SkillReport], found: Mapping[str, Found], excluded: Callable[[str], bool]
) -> Iterator[Packet | Problem]:
    """The lowest score first, since the cap may stop them short."""
    neighbourhood, neighbour = cache(lambda root: _Neighbourhood(root, excluded)), lru_cache(500)(_neighbour)
    for report in sorted(reports, key=lambda report: report.score):
        skill = Skill(found[from_text(report.path)])
        if skill.entry_name not in skill.texts:
            message = f"{report.name} was not sent: its SKILL.md cannot be read."
            yield Problem(path=report.path, code="reviewer-source-unreadable", message=message)
            continue
        near = neighbourhood(root_of(skill.folder)).nearest(listed_from(skill))
        yield _packet(report, skill, [member for folder in near[:_MOST_NEIGHBOURS] if (member := neighbour(folder))])


def _neighbour(folder: str) -> Skill | None:
    try:
        entry = entry_among(os.listdir(folder)) or ENTRY
    except OSError:
        return None
    skill = Skill.of_entry(folder, entry)
    return skill if entry in skill.texts else None


def _packet(report: SkillReport, skill: Skill, neighbours: Sequence[Skill]) -> Packet:
    named = sendable(skill, (name for name in skill.texts if name != skill.entry_name and name in skill.entry.text))
    others = {f"neighbour-{number}": neighbour for number, neighbour in enumerate(neighbours, 1)}
    sources = (
        ShownFile("skill", skill, skill.entry_name, weight=4 * _MOST_FILES),
        *(ShownFile("skill", skill, name) for name in named[:_MOST_FILES]),
        *(
            ShownFile(word, member, member.entry_name, weight=2, only_frontmatter=True)
            for word, member in others.items()
        ),
    )
    sides = {
        word: Side(plain(member.name, 100), to_text(member.folder))
        for word, member in ({"skill": skill} | others).items()
    }
    findings = [
        f"{finding.place.file}, line {finding.place.line or 1}: {finding.message}" for finding in report.all_findings
    ]
    facts = {
        "name": sides["skill"].name,
        "files": first_few(sorted(skill.paths), _MOST_NAMES),
        "static_findings": first_few(findings, _MOST_FINDINGS, 240),
    }
    topic = Topic("check", sides["skill"].name, sides, entry_key("check", skill))
    return Packet(topic, _QUESTIONS, sources, facts, len(named[_MOST_FILES:]))


_RULES_A_PACKET = 5
_MOST_DOUBTS = 6
_MOST_RULE_FILES = 8
_RULE_VERDICTS = {
    "pass": "The skill does not have the fault that the rule describes.",
    "fail": "It has that fault.",
    "unsure": "The lines shown do not settle it.",
}


def rule_packets(card: Scorecard, settings: Settings, link_roots: Sequence[Path]) -> Iterator[Packet]:
    folder, rules = from_text(card.folder), card.to_review
    skill = Skill(find_skills([Path(folder)], settings, link_roots).skills[folder])
    for start in range(0, len(rules), _RULES_A_PACKET):
        yield _rule_packet(card, skill, rules[start : start + _RULES_A_PACKET])


def _question(result: RuleResult) -> Question:
    what, why, _ = SCORECARD.by_code[result.id].explanation
    ask = (
        f"Rule {result.id}, “{result.title}”. The fault: {what} Why it matters: {why} A static check could not "
        "tell whether this skill has it, and lists what it saw under `doubts`. Does the skill pass?"
    )
    return Question(result.id, ask, _RULE_VERDICTS, ("skill",))


def _rule_packet(card: Scorecard, skill: Skill, results: Sequence[RuleResult]) -> Packet:
    places = [doubt.place for result in results for doubt in result.doubts[:_MOST_DOUBTS]]
    scripts = (name for name, text in skill.texts.items() if text.is_script and not is_test(name))
    names = sendable(skill, [skill.entry_name, *(place.file for place in places), *scripts])
    sources = []
    for name in names[:_MOST_RULE_FILES]:
        focus = tuple(place.line or 1 for place in places if place.file == name)
        sources.append(ShownFile("skill", skill, name, focus or (1,), weight=4 if focus else 1))
    # A scorecard that is written into the skill must not make the packet a new one.
    files = sorted(name for name in skill.paths if not SCORECARD_FILE.fullmatch(name))
    doubts = {
        result.id: first_few(
            [
                f"skill/{observation.place.file}, line {observation.place.line or 1}: {observation.problem}"
                for observation in result.doubts
            ],
            _MOST_DOUBTS,
            300,
        )
        for result in results
    }
    return Packet(
        Topic("scorecard", card.name, {"skill": Side(card.name, card.folder)}, entry_key("scorecard", skill)),
        tuple(map(_question, results)),
        tuple(sources),
        {"name": plain(card.name, 100), "files": first_few(files, _MOST_NAMES), "doubts": doubts},
        files_left_out=len(names[_MOST_RULE_FILES:]),
    )
