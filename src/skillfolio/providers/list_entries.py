"""The entries of an agent's skill list, its built-in skills included, and the size of each."""

import html
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from skillfolio.contracts.paths import to_text
from skillfolio.providers.description import Agent, ListRule
from skillfolio.providers.discovered_skill import DiscoveredSkill
from skillfolio.providers.disk import Disk, SkillFolder
from skillfolio.providers.roots import SearchRoot
from skillfolio.providers.skill_state import LoadRules, SkillState
from skillfolio.skill.folders import ENTRY

BYTES_A_TOKEN = 4
# Stands for the short name of a root.
_ALIAS = Path("r0")
# The markup around a root in the table of those names, and how much of that table the limit does not count.
_ROOT_MARKUP, _FREE_FOR_ROOTS = 12, 136
# A built-in skill lies in the agent's program, at a path of about this length.
_PROGRAM_FOLDER = Path("/usr/local/lib/node_modules/maker/program/bundle/builtin")

Listing = Literal["full", "name-only", "off"]


@dataclass(frozen=True)
class Entry:
    """Sizes are in the units of the agent's limit."""

    name: str
    # None for a skill that is built into the agent's program.
    skill: SkillState | None
    # As it is listed now, and with its name alone. They are equal where a switch hides the description.
    size: int
    name_size: int
    # The bytes of its text beyond `size`, which is where non-Latin text costs more tokens.
    extra_bytes: int = 0
    # Whether its description stays when the list is too long.
    is_kept: bool = False

    @property
    def is_built_in(self) -> bool:
        return self.skill is None or self.skill.place.scope == "bundled"

    @property
    def tokens(self) -> int:
        return (self.size + self.extra_bytes) // BYTES_A_TOKEN


def entries_of(agent: Agent, skills: Sequence[SkillState], rules: LoadRules, disk: Disk) -> list[Entry]:
    """Return them in the order in which the agent gives them room."""
    rule, taken = agent.listing, {skill.name for skill in skills if skill.state == "live"}
    entries: dict[object, Entry] = {}
    for skill in (skill for skill in skills if skill.listed):
        shows_alias = skill.alias and skill.alias not in taken and not skill.name_only
        label = f"{skill.name} ({skill.alias})" if shows_alias else skill.name
        taken.add(skill.alias)
        folder = _ALIAS / skill.path.relative_to(skill.place.path) if rule.path == "aliased" else skill.path
        size = _size(rule, label, skill.description, folder)
        text = label + skill.description
        extra_bytes = len(text.encode()) - _length(rule, text) if not text.isascii() else 0
        entry = Entry(skill.name, skill, size, _size(rule, skill.name, "", folder), extra_bytes)
        entries.setdefault(skill.name if agent.naming.clash == "either" else skill.real, entry)
    built_in = list(_built_in(agent, skills, rules, disk))
    if rule.overflow == "evenly":
        return built_in + sorted(entries.values(), key=_scope_then_name)
    return [*entries.values(), *built_in]


def overhead_of(rule: ListRule, entries: Sequence[Entry], places: Sequence[SearchRoot]) -> int:
    """Return what the table of roots' short names takes of the limit."""
    if rule.path != "aliased":
        return 0
    roots = {entry.skill.place.path for entry in entries if entry.skill}
    roots |= {place.path for place in places if place.scope == "bundled"}
    return max(0, sum(_ROOT_MARKUP + len(to_text(root).encode()) for root in roots) - _FREE_FOR_ROOTS)


def _scope_then_name(entry: Entry) -> tuple[int, str]:
    order = {"bundled": 0, "admin": 1, "project": 2}
    return order.get(entry.skill.place.scope if entry.skill else "bundled", len(order)), entry.name


def _built_in(agent: Agent, skills: Sequence[SkillState], rules: LoadRules, disk: Disk) -> Iterator[Entry]:
    """An agent that has unpacked these into a root has them among its `skills`."""
    if any(skill.place.scope == "bundled" for skill in skills):
        return
    rule = agent.listing
    replaced = {skill.name for skill in skills if skill.state == "live" and agent.naming.clash != "both"}
    for built_in in (built_in for built_in in rule.built_ins if built_in.name not in replaced):
        folder = (_ALIAS if rule.path == "aliased" else _PROGRAM_FOLDER) / built_in.name
        place = SearchRoot(agent.name, folder.parent, built_in.scope, agent.name)
        skill = _BuiltInSkill(SkillFolder(folder, str(folder), folder / ENTRY), place, agent.naming, disk)
        effects = rules.switches.rulings(skill)
        if "off" not in effects and "unlisted" not in effects:
            description = "" if "name-only" in effects else ("x" * built_in.description_length)[: rules.cut_at]
            size, name_size = (_size(rule, built_in.name, text, folder) for text in (description, ""))
            yield Entry(built_in.name, None, size, name_size, is_kept=built_in.is_kept)


class _BuiltInSkill(DiscoveredSkill):
    """It has no file to read a name from."""

    @property
    def declared_name(self) -> str:
        return ""


def _size(rule: ListRule, name: str, description: str, folder: Path) -> int:
    text = name + description + (to_text(folder / ENTRY) if rule.path else "")
    size = rule.markup - (0 if description else rule.description_markup) + _length(rule, text)
    size += sum(text.count(sign) * (len(html.escape(sign)) - 1) for sign in rule.escapes)
    return size + -size % BYTES_A_TOKEN if rule.unit == "tokens" else size


def _length(rule: ListRule, text: str) -> int:
    if rule.unit == "characters" or text.isascii():
        return len(text)
    if rule.unit == "tokens":
        return len(text.encode())
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)
