"""How a person calls a skill: by name in each agent, or with a request that it is written for."""

import re
from collections import defaultdict
from pathlib import Path

from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import Root, SkillRecord
from skillfolio.output.sharing import sanitized
from skillfolio.projects.locate import agent_folder
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.description import Agent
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
