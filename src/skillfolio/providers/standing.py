"""What one skill is to one agent, before it meets others of its name."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from skillfolio.contracts.decoding import decode
from skillfolio.providers.agent_settings import AgentSettings
from skillfolio.providers.description import Agent, Fault
from skillfolio.providers.entry_file import EntryFile, Reason
from skillfolio.providers.misreading import as_read
from skillfolio.providers.places import Place
from skillfolio.providers.reach import Reach
from skillfolio.providers.sighting import Sighting, shown
from skillfolio.providers.switches import Effect, Switches
from skillfolio.skill.frontmatter import read_frontmatter

State = Literal["live", "shadowed", "disabled", "unloadable", "stale"]
# Nearest to being loaded first.
STATES: tuple[State, ...] = ("live", "shadowed", "disabled", "unloadable", "stale")

_MOST_NAME = 200


@dataclass(frozen=True)
class Standing:
    """Its text is redacted."""

    name: str
    # As the agent reaches it, which may be through a link.
    path: Path
    real: str
    place: Place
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


class Judge:
    def __init__(self, settings: AgentSettings) -> None:
        self._agent, self._switches = settings.agent, Switches(settings)
        rule = self._agent.listing
        cut = settings.strongest(rule.cut_setting) if rule.cut_setting else None
        self._cut_at = cut.value if cut and type(cut.value) is int and cut.value > 0 else rule.cut_at

    def standing(self, one: Sighting, reach: Reach) -> Standing:
        skill, parsing = one.skill, self._agent.parsing
        found = Standing(one.name[:_MOST_NAME], skill.path, skill.real, one.place, skill.single_file)
        if not one.place.live:
            return replace(found, state="stale", reason="It is a cached version of a plugin that is not the live one.")
        rulings = self._switches.rulings(one)
        if by := rulings.get("off"):
            return replace(found, state="disabled", reason=f"It is turned off by {by}.", disabled_by=by)
        file, misread = as_read(one.file, parsing)
        faults = dict(file.faults_under(parsing, skill.own_name))
        if skill.single_file:
            faults = {fault: why for fault, why in faults.items() if fault not in Fault.NO_NAME | Fault.NO_FRONTMATTER}
        fatal = (reason for fault, reason in faults.items() if fault in parsing.skips)
        obstacle: Reason | None = next(reach.obstacles(skill), None) or file.unreadable or next(fatal, None)
        if obstacle:
            return replace(found, state="unloadable", reason=obstacle[0], fix=obstacle[1])
        doubts = [
            f"{why} Whether this agent loads it is unconfirmed. {fix}"
            for fault, (why, fix) in faults.items()
            if fault in parsing.unconfirmed
        ]
        doubts += [*reach.doubts(skill), *filter(None, [rulings.get("unconfirmed")])]
        found = replace(found, unconfirmed=tuple(doubts), misread=" ".join(misread or ()))
        return self._with_entry(found, one, file, rulings)

    def _with_entry(self, found: Standing, one: Sighting, file: EntryFile, rulings: dict[Effect, str]) -> Standing:
        description = _description(file, self._agent)
        if by := rulings.get("unlisted") or _opt_out(one, file, self._agent):
            return replace(found, reason=f"It is kept off the list by {by}.")
        if self._agent.listing.needs_description and not description:
            return replace(found, reason="It has no description, so it is not listed.", fix="Add a description.")
        if by := rulings.get("name-only"):
            return replace(found, listed=True, reason=f"Only its name is listed, by {by}.")
        cut = self._cut_at is not None and len(description) > self._cut_at
        return replace(
            found, listed=True, description=description[: self._cut_at], cut_from=len(description) if cut else None
        )


def _description(file: EntryFile, agent: Agent) -> str:
    fields = {} if Fault.NO_FRONTMATTER in file.faults else file.fields
    text = fields.get("description") or (file.first_paragraph if agent.parsing.describes_from_body else "")
    when = fields.get("when_to_use", "") if agent.listing.with_when_to_use else ""
    return shown(f"{text}\n{when}")


def _opt_out(one: Sighting, file: EntryFile, agent: Agent) -> str | None:
    if agent.listing.opt_out == "field" and file.says("disable-model-invocation"):
        return "disable-model-invocation in its frontmatter"
    if agent.listing.opt_out == "policy" and _policy_forbids(one):
        return "policy.allow_implicit_invocation in agents/openai.yaml"
    return None


def _policy_forbids(sighting: Sighting) -> bool:
    try:
        text = decode(sighting.disk.read(sighting.skill.path / "agents" / "openai.yaml")).text
    except OSError:
        return False
    policy = read_frontmatter(["---", *text.removeprefix("---\n").split("\n"), "---"])
    # The agent ignores a broken file.
    allowed = "" if policy.has_note("invalid-yaml") else policy.values.get("policy.allow_implicit_invocation", "")
    return allowed.lower() == "false"
