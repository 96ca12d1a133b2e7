"""Packets for the scorecard's rules that need a reader."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skillfolio.checks.facts.scripts import is_test
from skillfolio.checks.locate import find_skills
from skillfolio.checks.scorecard.catalog import SCORECARD
from skillfolio.checks.scorecard.packaging import SCORECARD_FILE
from skillfolio.checks.scorecard.results import Card, Result
from skillfolio.contracts.paths import from_text
from skillfolio.opinions.opinion import Side, Topic
from skillfolio.opinions.packet import Packet, Question
from skillfolio.opinions.sources import Source, entry_key, first_few, plain, sendable
from skillfolio.skill.model import Skill
from skillfolio.workbench.settings import Settings

_RULES_A_PACKET = 5
_MOST_DOUBTS = 6
_MOST_FILES = 8
_MOST_NAMES = 40
_VERDICTS = {
    "pass": "The skill does not have the fault that the rule describes.",
    "fail": "It has that fault.",
    "unsure": "The lines shown do not settle it.",
}


def rule_packets(card: Card, settings: Settings, link_roots: Sequence[Path]) -> Iterator[Packet]:
    folder, rules = from_text(card.folder), card.to_review
    skill = Skill(find_skills([Path(folder)], settings, link_roots).skills[folder])
    for start in range(0, len(rules), _RULES_A_PACKET):
        yield _packet(card, skill, rules[start : start + _RULES_A_PACKET])


def _question(result: Result) -> Question:
    what, why, _ = SCORECARD.by_code[result.id].explanation
    ask = (
        f"Rule {result.id}, “{result.title}”. The fault: {what} Why it matters: {why} A static check could not "
        "tell whether this skill has it, and lists what it saw under `doubts`. Does the skill pass?"
    )
    return Question(result.id, ask, _VERDICTS, ("skill",))


def _packet(card: Card, skill: Skill, results: Sequence[Result]) -> Packet:
    places = [doubt.place for result in results for doubt in result.doubts[:_MOST_DOUBTS]]
    scripts = (name for name, text in skill.texts.items() if text.is_script and not is_test(name))
    names = sendable(skill, [skill.entry_name, *(place.file for place in places), *scripts])
    sources = []
    for name in names[:_MOST_FILES]:
        focus = tuple(place.line or 1 for place in places if place.file == name)
        sources.append(Source("skill", skill, name, focus or (1,), weight=4 if focus else 1))
    # A scorecard that is written into the skill must not make the packet a new one.
    files = sorted(name for name in skill.paths if not SCORECARD_FILE.fullmatch(name))
    doubts = {
        result.id: first_few(
            [f"skill/{one.place.file}, line {one.place.line or 1}: {one.problem}" for one in result.doubts],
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
        files_left_out=len(names[_MOST_FILES:]),
    )
