"""How strong each skill's claim to a place in the list is, and why."""

import datetime
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.contracts.usage import Uses
from skillfolio.providers.skill_state import SkillState
from skillfolio.routing.lexical import Index, Query
from skillfolio.skill.files import read_text_file
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.text_file import TextFile
from skillfolio.text.display import counted
from skillfolio.text.purpose import backup_of, slug, stated_requests
from skillfolio.text.references import references
from skillfolio.workbench.plans import Named
from skillfolio.workbench.successors import COPY_OF, CopyOff

NEW_DAYS = 30
_DAY = 86_400
# The skill by which an agent finds those that are off its list.
_FINDER = "skillfolio"


class Rank(IntEnum):
    """Strongest first."""

    PINNED = 0
    USED = 1
    # By a pinned or used skill.
    CALLED = 2
    # As used or called in the last fit, which knew more than this one; or in place of an original that is gone.
    KEPT = 3
    PROJECT = 4
    NEW = 5
    NO_DATA = 6
    UNUSED = 7
    RIVAL = 8
    COPY = 9


class Priority(NamedTuple):
    rank: Rank
    because: str
    # Orders skills of one rank: uses, or else how many skills name it.
    weight: int = 0


@dataclass(frozen=True)
class Evidence:
    """What is known of the skills, by real path."""

    # By pattern: the reason to give.
    pins: Mapping[str, str]
    # None where no log was read. A skill without an entry has no data.
    uses: Mapping[str, Uses] | None
    # From the last audit: the skill that could stand in for a copy.
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    # The skill that stands in for each that is gone, and by agent the copies that its last fit took off the list.
    successors: Mapping[Named, Named] = field(default_factory=dict)
    copies_off: Mapping[str, Sequence[CopyOff]] = field(default_factory=dict)
    # Of those copies, each whose original is gone.
    stranded: Mapping[str, Named] = field(default_factory=dict)
    # From the last fit: the skills that had to stay, and the paths of all that it saw.
    kept_before: frozenset[str] = frozenset()
    seen_before: frozenset[str] = frozenset()


def is_named(skill: SkillState, pattern: str) -> bool:
    names = {skill.name, skill.name.rpartition(":")[2], skill.alias, to_text(skill.path.name)}
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for name in names if name)


@cache
def _body(path: Path) -> str:
    with suppress(OSError):
        file = TextFile(ENTRY, read_text_file(path))
        return "\n".join(file.lines[file.body_line - 1 :])
    return ""


def _body_of(skill: SkillState) -> str:
    return _body(Path(skill.real) if skill.single_file else Path(skill.real, ENTRY))


@cache
def _mentions(body: str) -> frozenset[str]:
    return frozenset(token.decode() for token in references(body))


def _token(skill: SkillState) -> str:
    return slug(skill.name.rpartition(":")[2])


def priorities(skills: Sequence[SkillState], evidence: Evidence) -> dict[str, Priority]:
    """For the skills that one agent lists, by real path."""
    found = {skill.real: priority for skill in skills if (priority := _if_wanted(skill, evidence))}
    wanted = [skill for skill in skills if skill.real in found]
    named_by = Counter(name for skill in skills for name in _mentions(_body_of(skill)) - {_token(skill)})
    callers = {name: skill for skill in reversed(wanted) for name in _mentions(_body_of(skill))}
    installed, rivals = _install_days(skills, evidence.seen_before), _rivals(skills, wanted)

    def priority_of(skill: SkillState) -> Priority:
        if caller := callers.get(_token(skill)):
            return Priority(Rank.CALLED, f"{caller.name} names it, and may call it.")
        if original := evidence.stranded.get(skill.real):
            return Priority(Rank.KEPT, f"It takes the place of {original.name}, of which it is a copy.")
        if evidence.uses is None and to_text(skill.real) in evidence.kept_before:
            return Priority(Rank.KEPT, "It had to stay at the last fit.")
        if skill.place.scope == "project":
            return Priority(Rank.PROJECT, "It belongs to this project.")
        weight, day = named_by[_token(skill)], installed[skill.real]
        naming = f" {counted(weight, 'other skill')} name{'s' * (weight == 1)} it." * bool(weight)
        if (datetime.date.today() - day).days <= NEW_DAYS:
            return Priority(Rank.NEW, f"It is new: its folder was made or changed on {day}.{naming}", weight)
        if skill.real not in (evidence.uses or {}):
            return Priority(Rank.NO_DATA, f"There is no data on its use.{naming}", weight)
        if rival := rivals.get(skill.real):
            return Priority(Rank.RIVAL, f"It is unused, and would take “{rival[1]}” from {rival[0]}.")
        return Priority(Rank.UNUSED, f"The logs show no use of it.{naming}", weight)

    found |= {skill.real: priority_of(skill) for skill in skills if skill.real not in found}
    stand_ins = {**_backups(skills, evidence.stand_ins), **evidence.stand_ins}
    found |= _inherited(skills, found, stand_ins)
    return found | _copies(skills, found, stand_ins)


def _own_text(skill: SkillState) -> str:
    return " ".join(_body_of(skill).replace(skill.alias or skill.name, "").split())


def _backups(skills: Sequence[SkillState], stand_ins: Mapping[str, str]) -> dict[str, str]:
    """Map each unchanged backup to the skill beside it, which an audit would keep, unless one says otherwise."""
    by_path, keepers = {skill.path: skill for skill in skills}, {*stand_ins.values()}
    named = ((skill, by_path.get(skill.path.parent / (backup_of(skill.path.name) or ""))) for skill in skills)
    return {
        to_text(backup.real): to_text(live.real)
        for backup, live in named
        if live and _body_of(live) == _body_of(backup) and to_text(backup.real) not in keepers
    }


def _inherited(
    skills: Sequence[SkillState], found: Mapping[str, Priority], stand_ins: Mapping[str, str]
) -> dict[str, Priority]:
    """A keeper is to replace its copies, so it comes just before the strongest of them."""
    listed = {to_text(skill.real): skill for skill in skills}
    raised: dict[str, Priority] = {}
    for copy, keeper in ((listed.get(goes), listed.get(stays)) for goes, stays in stand_ins.items()):
        if copy and keeper and (claim := found[copy.real]).rank <= Rank.KEPT:
            own = raised.get(keeper.real, found[keeper.real])
            if (claim.rank, -claim.weight) < (own.rank, -own.weight):
                because = f"It is the one to keep in place of {to_text(copy.path.name)}. Of that one: {claim.because}"
                raised[keeper.real] = Priority(claim.rank, because, claim.weight + 1)
    return raised


def _if_wanted(skill: SkillState, evidence: Evidence) -> Priority | None:
    if because := next((because for pin, because in evidence.pins.items() if is_named(skill, pin)), None):
        return Priority(Rank.PINNED, because)
    if skill.name == _FINDER:
        return Priority(Rank.PINNED, "It lets the agent find skills that are off the list.")
    uses = (evidence.uses or {}).get(skill.real)
    if uses and uses.count:
        last = f", last on {uses.last}" if uses.last else ""
        return Priority(Rank.USED, f"It was used {counted(uses.count, 'time')}{last}.", uses.count)
    return None


def _install_days(skills: Sequence[SkillState], seen_before: frozenset[str]) -> dict[str, datetime.date]:
    """A copy can keep its old modification time. Its change time counts if it came after the last fit or the others."""
    stats = [(skill, os.lstat(skill.path)) for skill in skills]
    usual = median([stat.st_ctime for _, stat in stats] or [0])
    days = {}
    for skill, stat in stats:
        came_later = to_text(skill.path) not in seen_before if seen_before else stat.st_ctime > usual + _DAY
        days[skill.real] = datetime.date.fromtimestamp(max(stat.st_ctime if came_later else stat.st_mtime, _DAY))
    return days


def _rivals(skills: Sequence[SkillState], wanted: Sequence[SkillState]) -> dict[str, tuple[str, str]]:
    """By real path: a wanted skill's name, and a request of it that this skill would draw instead."""
    requests = [(skill, request) for skill in wanted for request in stated_requests(skill.description)]
    index = Index([(skill.name, skill.description) for skill in skills if requests])
    rivals: dict[str, tuple[str, str]] = {}
    for owner, request in requests:
        scores = dict(zip((skill.real for skill in skills), index.scores(Query(request)), strict=True))
        for real in (real for real, score in scores.items() if score >= scores[owner.real] > 0):
            rivals.setdefault(real, (owner.name, request))
    return rivals


def _copies(
    skills: Sequence[SkillState], found: Mapping[str, Priority], stand_ins: Mapping[str, str]
) -> dict[str, Priority]:
    """Of each set of copies, all but the one with the strongest claim, and but an audit's keeper."""
    listed = {to_text(skill.real): skill for skill in skills}
    sets: dict[str, list[SkillState]] = defaultdict(list)
    for real, skill in listed.items():
        model = listed.get(stand_ins.get(real, real), skill)
        # Skills with no text but their heading say nothing of being copies.
        text = _own_text(model)
        sets[text if len(text) > 100 else model.real].append(skill)

    def order(skill: SkillState) -> tuple[object, ...]:
        return min(found[skill.real].rank, Rank.NEW), to_text(skill.real) in stand_ins, len(skill.path.name), skill.real

    def may_go(skill: SkillState, first: SkillState) -> bool:
        # A pin or a call by a name that both have is served by the first. So is a use, if their text is the same.
        rank = found[skill.real].rank
        is_served = rank in {Rank.PINNED, Rank.CALLED} or _own_text(skill) == _own_text(first)
        is_wanted = rank <= Rank.KEPT and first.name != skill.name and not (first.name == skill.alias and is_served)
        return not is_wanted and to_text(skill.real) not in keepers

    copies, keepers = {}, {*stand_ins.values()} - stand_ins.keys()
    for first, *others in (sorted(members, key=order) for members in sets.values()):
        for skill in (skill for skill in others if may_go(skill, first)):
            which = first.name if first.name != skill.name else to_text(first.path)
            copies[skill.real] = Priority(Rank.COPY, f"{COPY_OF}{which}.")
    return copies
