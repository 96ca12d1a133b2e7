"""How a person calls a skill: by name in each agent, or with a request that it is written for."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple

from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import Root, Scope, SkillRecord
from skillfolio.output.sharing import sanitized
from skillfolio.projects.locate import agent_folder
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import ConfigFiles
from skillfolio.providers.description import Agent
from skillfolio.providers.discovered_skill import SearchReach
from skillfolio.providers.disk import Disk, SkillFolder
from skillfolio.providers.roots import SearchRoot
from skillfolio.text.purpose import split_purpose, triggers

# By agent: its title, and what is typed before a skill's name. With none, the name goes in a request.
_CALLS = {
    "claude-code": ("Claude Code", "/"),
    "codex": ("Codex", "$"),
    "github-copilot": ("GitHub Copilot", "/"),
    "qwen": ("Qwen Code", "/"),
    "kimi": ("Kimi Code", "/skill:"),
    "cursor": ("Cursor", ""),
    "gemini": ("Gemini CLI", ""),
    "opencode": ("OpenCode", ""),
    "antigravity": ("Antigravity", ""),
    "zai": ("ZCode", ""),
}
_MOST_REQUESTS = 6
_QUOTE = re.compile(r"(?<!\w)[\"“「'‘]")
_QUOTED = re.compile(r"(?<!\w)[\"“「'‘](.+?)[,.]?[\"”」'’](?!\w)")
_WHEN = re.compile(r"\b(?:use|invoke)\b[\w ]{0,25}? when(?:ever)? (.+?)(?:\.(?:\s|$)| [-–—] |$)", re.IGNORECASE)
_ASIDE = re.compile(r" ?\([^()]*\)")
_NEXT_CASE = re.compile(r"[,;] (?:or |and )?(?:when )?| (?:or|and) when ")
_WHO_ASKS = re.compile(
    r"^(?:(?:the |a )?users?|someone|you|they) (?:(?:asks?|wants?|needs?) (?:to|for)|requests?) "
    r"|^(?:asked (?:to|for)|to) "
)


def readers_of(skill: SkillRecord, roots: list[Root]) -> list[Agent]:
    """Return the agents that read its folder. It goes by the layout, not by the agents on this machine."""
    folders = {folder.name for place in (skill.path, *skill.locations) if (folder := agent_folder(Path(place)))}
    owners = {root.provider for root in roots if root.scope not in {"path", "project"}}
    return [
        AGENTS[name]
        for name in _CALLS
        if name in owners or any(rule.path.partition("/")[0] in folders for rule in AGENTS[name].roots)
    ]


def out_of_reach(skill: SkillRecord, roots: list[Root], agent: Agent) -> bool:
    """Return whether the agent's search passes over the skill's folder, as it does with one that lies too deep."""
    # A plugin's manifest can name further folders to search.
    if any(root.scope == "plugin" for root in roots):
        return False
    disk, blocked = Disk(ConfigFiles()), []
    for path in map(Path, {skill.path, *skill.locations}):
        if (folder := agent_folder(path)) is None:
            continue
        for rule in agent.roots:
            # Bundled and synced skills have roots of their own inside the agent's.
            within = rule.path.replace("{config}", folder.name) if rule.scope in {"bundled", "synced"} else rule.path
            if within.partition("/")[0] == folder.name and path.is_relative_to(top := folder.parent / within):
                place = SearchRoot(
                    "", top, rule.scope, agent.name, any_depth=rule.any_depth, skips_dot_folders=rule.skips_dot_folders
                )
                found = SkillFolder(path, skill.path, path / skill.entry, path.relative_to(top).parts)
                blocked.append(any(SearchReach(agent.search, place, disk).obstacles(found)))
    return bool(blocked) and all(blocked)


class Availability(NamedTuple):
    # The agents in which it can be called. Empty if it lies in no agent's folder, or none loads it.
    agents: list[Agent]
    # `hidden`: their settings keep it off the list that the model sees.
    state: Literal["loaded", "hidden", "not-loaded", "not-installed"]


def availability_of(skill: SkillRecord, roots: list[Root], machine: Scope | None) -> Availability:
    """`machine` says what the agents' settings do. Without it, only the layout counts."""
    if not (readers := readers_of(skill, roots)):
        return Availability([], "not-installed")
    agents = [agent for agent in readers if not out_of_reach(skill, roots, agent)]
    audited = {agent for root in roots for agent in root.agents}
    lists = {agent: costs for agent, costs in ((machine and machine.lists) or {}).items() if agent in audited}
    if machine and lists:
        off = {*machine.left_out_by.get(skill.path, ()), *(name for name in lists if skill.path in lists[name].skipped)}
        agents = [agent for agent in agents if agent.name not in off and lists.keys() - off]
    if not agents:
        return Availability([], "not-loaded")
    is_hidden = lists and not any(skill.path in costs.skills for costs in lists.values())
    return Availability(agents, "hidden" if is_hidden else "loaded")


def calls_of(skill: SkillRecord, document: Document, roots: list[Root], agents: list[Agent]) -> dict[str, list[str]]:
    """Return what to type, with the agents that take it. Without `agents`, it is for each that could install it."""
    plugin = next((root.label.partition("@")[0] for root in roots if root.scope == "plugin"), "")
    is_typed = document.value("user-invocable").lower() not in {"false", "no"}
    calls = defaultdict(list)
    for agent in agents or map(AGENTS.__getitem__, _CALLS):
        title, sign = _CALLS[agent.name]
        name = skill.folder if agent.naming.by_folder else skill.name
        name = f"{plugin}:{name}" if plugin and agent.naming.plugins == "prefixed" else name
        if sign and (is_typed or agent.listing.opt_out != "field"):
            calls[f"{sign}{name}"].append(title)
        else:
            calls[f"Use the {name} skill to …"].append(title)
    return calls


def requests_of(skill: SkillRecord, document: Document) -> list[str]:
    """Return the requests that its frontmatter names. Its evals may be private, and are not read."""
    text = sanitized(f"{skill.description} {document.value('when_to_use')}")
    quoted = [trigger.phrase for trigger in triggers(text).values() if trigger.quoted] if _QUOTE.search(text) else []
    listed = re.split(r"\s*,\s*", sanitized(document.value("triggers", "metadata.triggers")))
    cases = (
        case for when in _WHEN.findall(split_purpose(text).stated) for case in _NEXT_CASE.split(_ASIDE.sub("", when))
    )
    stated = [
        request for case in cases for request in _QUOTED.findall(case) or [_WHO_ASKS.sub("", case)] * (" " in case)
    ]
    return [*filter(None, dict.fromkeys(quoted or stated or listed))][:_MOST_REQUESTS]
