"""A skill's state for one agent: whether it loads, what the agent reads of it, and which of one name wins."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.providers.config import AgentSettings
from skillfolio.providers.description import Agent, LoadFault, NameRule, Parsing
from skillfolio.providers.discovered_skill import DiscoveredSkill, SearchReach, shown
from skillfolio.providers.entry_file import MAX_DESCRIPTION, EntryFile, Reason
from skillfolio.providers.roots import SearchRoot
from skillfolio.providers.switches import Effect, Switches
from skillfolio.skill.frontmatter import read_frontmatter
from skillfolio.text.decoding import decode

_PLAIN_DESCRIPTION = re.compile(r"description: +([^\s\"'|>].*)")


def as_read(file: EntryFile, parsing: Parsing) -> tuple[EntryFile, Reason | None]:
    """The file with the fields that this agent gets, and why they differ, if they do."""
    for fault, (cause, fix) in file.faults.items():
        if fault in parsing.misreads:
            kept = file.fields if fault is LoadFault.COLLECTION else {}
            fields = {key: value for key, value in kept.items() if key != "description"}
            return replace(file, fields=fields), (f"{cause} This agent takes a line of text for its description.", fix)
    if LoadFault.NO_FRONTMATTER in file.faults:
        return replace(file, fields={}), None
    for at, line in enumerate(file.head[1:], 1):
        if parsing.closes_anywhere and "---" in line:
            fields = read_frontmatter([*file.head[:at], line.partition("---")[0], "---"]).values
            why = (f"This agent ends its frontmatter at the --- in line {at + 1}.", "Reword that line.")
            return (file, None) if fields == file.fields else (replace(file, fields=fields), why)
        plain = _PLAIN_DESCRIPTION.fullmatch(line.rstrip()) if parsing.reads_by_line else None
        if plain and len(plain[1]) < len(file.fields.get("description", "")):
            why = ("This agent reads only the first line of its description.", "Put it on one line, or after `>`.")
            faults = {fault: entry for fault, entry in file.faults.items() if not fault & LoadFault.LONG_DESCRIPTION}
            fields = file.fields | {"description": plain[1]}
            return replace(file, fields=fields, faults=file.faults if len(plain[1]) > MAX_DESCRIPTION else faults), why
    return file, None


State = Literal["live", "shadowed", "disabled", "unloadable", "stale"]
# Nearest to being loaded first.
STATES: tuple[State, ...] = ("live", "shadowed", "disabled", "unloadable", "stale")

_MOST_NAME = 200
# Of a line of the body that stands in for a description.
_MOST_FROM_BODY = 100


@dataclass(frozen=True)
class SkillState:
    """Its text is redacted."""

    name: str
    # As the agent reaches it, which may be through a link.
    path: Path
    real: str
    place: SearchRoot
    single_file: bool = False
    state: State = "live"
    # Why it is not live, or not listed.
    reason: str = ""
    fix: str = ""
    shadowed_by: Path | None = None
    disabled_by: str = ""
    # Whether the model is told of it, and in which words.
    listed: bool = False
    description: str = ""
    # The length of a description that the list cuts short.
    cut_from: int | None = None
    unconfirmed: tuple[str, ...] = ()
    # What this agent misses of its frontmatter, and the fix.
    misread: str = ""
    # A second name that the list shows.
    alias: str = ""
    # Whether a switch keeps its description off the list.
    name_only: bool = False


class LoadRules:
    def __init__(self, settings: AgentSettings) -> None:
        self._agent, self.switches = settings.agent, Switches(settings)
        rule = self._agent.listing
        cut = settings.strongest(rule.cut_setting) if rule.cut_setting else None
        self.cut_at = cut.value if cut and type(cut.value) is int and cut.value > 0 else rule.cut_at

    def standing(self, member: DiscoveredSkill, reach: SearchReach) -> SkillState:
        skill, parsing = member.skill, self._agent.parsing
        found = SkillState(member.name[:_MOST_NAME], skill.path, skill.real, member.place, skill.single_file)
        if not member.place.live:
            return replace(found, state="stale", reason="It is a cached version of a plugin that is not the live one.")
        rulings = self.switches.rulings(member)
        if by := rulings.get("off"):
            return replace(found, state="disabled", reason=f"It is turned off by {by}.", disabled_by=by)
        file, misread = as_read(member.file, parsing)
        faults = dict(file.faults_under(parsing, skill.own_name))
        if skill.single_file:
            # Such a file needs no frontmatter.
            misread = None if LoadFault.NO_FRONTMATTER in faults else misread
            faults = {
                fault: why for fault, why in faults.items() if fault not in LoadFault.NO_NAME | LoadFault.NO_FRONTMATTER
            }
        fatal = (reason for fault, reason in faults.items() if fault in parsing.skips)
        obstacle: Reason | None = next(reach.obstacles(skill), None) or file.unreadable or next(fatal, None)
        if obstacle:
            return replace(found, state="unloadable", reason=obstacle[0], fix=obstacle[1])
        doubts = [
            f"{why} Whether this agent loads it is unconfirmed. {fix}"
            for fault, (why, fix) in faults.items()
            if fault in parsing.unconfirmed
        ]
        doubts += reach.doubts(skill)
        found = replace(
            found, unconfirmed=tuple(doubts), misread=" ".join(misread or ()), alias=member.alias[:_MOST_NAME]
        )
        return self._with_entry(found, member, file, rulings)

    def _with_entry(
        self, found: SkillState, skill: DiscoveredSkill, file: EntryFile, rulings: dict[Effect, str]
    ) -> SkillState:
        description, rule = _description(file, self._agent), self._agent.listing
        if by := rulings.get("unlisted") or _opt_out(skill, file, self._agent):
            return replace(found, reason=f"It is kept off the list by {by}.")
        if file.fields.get(rule.patterns_field, "").strip("*/, "):
            return replace(found, reason=f"It is listed only once a file matches its `{rule.patterns_field}`.")
        needs_description = rule.needs_description == "all" or (rule.needs_description and skill.place.plugin)
        if needs_description and "description" not in file.fields:
            return replace(found, reason="It has no description, so it is not listed.", fix="Add a description.")
        if by := rulings.get("name-only"):
            return replace(found, listed=True, name_only=True, reason=f"Only its name is listed, by {by}.")
        cut = self.cut_at is not None and len(description) > self.cut_at
        return replace(
            found, listed=True, description=description[: self.cut_at], cut_from=len(description) if cut else None
        )


def _description(file: EntryFile, agent: Agent) -> str:
    text = file.fields.get("description", "")
    if agent.parsing.describes_from_body == "line":
        text = text or file.first_line[:_MOST_FROM_BODY]
    elif agent.parsing.describes_from_body == "prose" and "description" not in file.fields:
        text = file.first_prose
    when = file.fields.get("when_to_use", "") if agent.listing.with_when_to_use else ""
    return shown(f"{text} - {when}" if when else text)


def _opt_out(skill: DiscoveredSkill, file: EntryFile, agent: Agent) -> str | None:
    if agent.listing.opt_out == "field" and file.says("disable-model-invocation"):
        return "disable-model-invocation in its frontmatter"
    if agent.listing.opt_out == "policy" and _policy_forbids(skill):
        return "policy.allow_implicit_invocation in agents/openai.yaml"
    return None


def _policy_forbids(discovered: DiscoveredSkill) -> bool:
    try:
        text = decode(discovered.disk.read(discovered.skill.path / "agents" / "openai.yaml")).text
    except OSError:
        return False
    policy = read_frontmatter(["---", *text.removeprefix("---\n").split("\n"), "---"])
    # The agent ignores a broken file.
    allowed = "" if policy.has_note("invalid-yaml") else policy.values.get("policy.allow_implicit_invocation", "")
    return allowed.lower() == "false"


_UNKNOWN = "Which one it uses is unconfirmed."


class Conflict(NamedTuple):
    """A name that no rule of the agent gives to one skill."""

    name: str
    paths: tuple[Path, ...]
    consequence: str


def settle(skills: list[SkillState], naming: NameRule) -> tuple[list[SkillState], list[Conflict]]:
    """`skills` come strongest first."""
    by_name: dict[str, list[SkillState]] = defaultdict(list)
    for skill in skills:
        if skill.state == "live":
            by_name[skill.name.lower() if naming.any_case else skill.name].append(skill)
    losers: dict[str, SkillState] = {}
    conflicts = []
    for first, *others in by_name.values():
        rivals = [other for other in others if not _beats(first, other, naming)]
        losers |= {other.real: _shadowed(other, first) for other in others if _beats(first, other, naming)}
        if rivals:
            coexist = naming.plugins == "coexist" and first.place.plugin and first.place != rivals[0].place
            consequence = "Each is listed." if coexist else naming.consequence or _UNKNOWN
            conflicts.append(Conflict(first.name, tuple(state.path for state in (first, *rivals)), consequence))
    return [losers.get(skill.real, skill) for skill in skills], sorted(conflicts)


def _beats(first: SkillState, other: SkillState, naming: NameRule) -> bool:
    if naming.clash != "first" or other.place.scope == "path":
        return False
    if naming.first_in_root and first.place == other.place:
        return True
    # Roots have an order; the skills of one root, and plugins among themselves, have none that is documented.
    return first.place != other.place and not (first.place.plugin and other.place.plugin)


def _shadowed(loser: SkillState, winner: SkillState) -> SkillState:
    where = "" if winner.place == loser.place else ", in a stronger root"
    return replace(
        loser,
        state="shadowed",
        shadowed_by=winner.path,
        reason=f"{to_text(winner.path)} has the same name{where}.",
        fix="Rename or remove one of them.",
        listed=False,
        description="",
        cut_from=None,
    )
