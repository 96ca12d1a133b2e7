"""What a skill changes, and what it needs from outside."""

import re
from collections import Counter
from typing import NamedTuple

from skillfolio.checks.facts.writes import writes
from skillfolio.checks.ratings.orders import OPENING, first_order, orders
from skillfolio.checks.ratings.page import Page, excerpt, says
from skillfolio.checks.ratings.rating import Evidence
from skillfolio.checks.ratings.work import command_blocks
from skillfolio.secrets.redaction import redact
from skillfolio.text.search import has

_FEW_WORDS = r"(?: [\w'`./-]+){0,3}"
_CHANGES_OUTSIDE = (
    rf"{OPENING}(?:(?:create|open|file|update|close|delete|post|send|merge){_FEW_WORDS} (?:tickets?|issues?"
    r"|pull requests?|prs?"
    r"|e-?mails?|comments?|(?:slack|chat) messages?|(?:calendar )?invites?)|(?:deploy|publish|upload|push|post)"
    rf"{_FEW_WORDS} to|commit (?:the|your|and|all|it|changes)|append{_FEW_WORDS} to)\b"
)
_CHANGES_FILES = (
    rf"{OPENING}(?:(?:save|write|export){_FEW_WORDS} (?:to|as|in|into)(?: \w+){{0,2}} (?:`[^`\n]*[./]|files?\b|disk\b"
    rf"|\S+\.\w{{2,4}}\b)"
    rf"|(?:create|edit|modify|update|overwrite|delete|remove|rename|move){_FEW_WORDS} (?:files?|director(?:y|ies)"
    r"|folders?)\b"
    r"|apply the (?:fix|change|patch|edit))|保存到|写入"
)
_CHANGING_COMMAND = (
    r"(?m)^[^#\n]*?(?:\bgit (?:push|commit|merge|rebase|reset|branch -d)\b|-x ?(?:post|put|patch|delete)\b|>>"
    r"|(?:^|&& )\s*(?:rm|mv) "
    r"|[a-z] \+?(?:create|delete|deploy|publish|send|upload|insert|apply|destroy|update|append)(?: |$))"
)
_INLINE_COMMAND = r"\b(?:run|execute|call|with|using):? `[^`\n]+`"
_REPEATABLE = r"\b(?:idempotent|safe to (?:re-?run|run (?:again|twice|repeatedly)))"
_READ_ONLY = (
    r"\b(?:read-only|no side effects|(?:never|does not|do not|doesn't) (?:modify|modifies|write|writes|change"
    r"|changes) (?:any |the )?(?:files?|anything|state))"
)
_HAND_OFF = (
    r"\b(?:hand(?:s)?[-\x20]?off to|pass(?:es)?(?: \w+){0,3} (?:forward |on )?to (?:the )?(?:`|next )|feeds? into"
    r"|downstream (?:skill|step))"
)
_PROGRAM = re.compile(r"^(?:\$ )?(?:sudo |npx (?:-y )?|uvx )?([a-z][a-z0-9-]{1,24}) (?![=:])", re.MULTILINE)
# On most machines, or a part of the shell.
_COMMON_PROGRAMS = """
and apt apt-get awk bash brew case cat cd chmod command const cp cut date def diff do done echo elif else env esac
eval exit export fi find for from function git grep head if import jq local ls mkdir mv node npm npx open pip pip3
print printf pwd python python3 read return rg rm sed set sh sleep sort source tail tar tee test the then touch tr
uniq unzip uv wc which while with xargs zip
"""
_EVERYWHERE = frozenset(_COMMON_PROGRAMS.split())
_SIGN_IN = r"\b(?:api|o?auth|authenticat\w+|log ?in|credentials)\b|认证"
_NETWORKED = frozenset({"curl", "wget", "gh", "glab", "aws", "az", "gcloud", "kubectl", "psql", "mysql", "MCP"})


class Effects(NamedTuple):
    change: Evidence | None
    # Whether a second run would add to, or trip over, what the first did.
    compounds: bool
    tools: dict[str, Evidence]
    # The tool, if any, by which it reaches a server.
    service: Evidence | None
    hand_off: Evidence | None


def read_effects(page: Page) -> Effects:
    change, compounds = _change(page)
    compounds = compounds and not first_order(page, _REPEATABLE)
    tools = _tools(page)
    signs_in = bool(tools) and bool(next(page.mentions(_SIGN_IN), None))
    service = next((where for name, where in tools.items() if signs_in or name in _NETWORKED), None)
    return Effects(change, compounds, tools, service, page.cite("a hand-off", first_order(page, _HAND_OFF)))


def _change(page: Page) -> tuple[Evidence | None, bool]:
    shows = "changes state"
    for block in command_blocks(page):
        if has(_CHANGING_COMMAND, block.text):
            lines = page.file.lines[block.line : block.line + block.text.count("\n") + 2]
            at = next((at for at, line in enumerate(lines, 1) if has(_CHANGING_COMMAND, line.lower())), 0)
            return page.quote(shows, block.line + at), True
    for order in orders(page, _INLINE_COMMAND):
        if has(_CHANGING_COMMAND, order.text.split("`")[1]):
            return page.cite(shows, order), True
    scripted = min(writes(page.skill), key=lambda write: write.repeatable or not write.remote, default=None)
    # Its own word that it only reads outweighs a phrase that may be advice, but not a script.
    only_reads = first_order(page, _READ_ONLY)
    if not only_reads and (outside := first_order(page, _CHANGES_OUTSIDE)):
        return page.cite(shows, outside), True
    if scripted and scripted.place.line:
        file, line = scripted.place.file, scripted.place.line
        quote = excerpt(redact(page.skill.texts[file].text).split("\n")[line - 1])
        return Evidence(shows, file, line, quote), scripted.remote and not scripted.repeatable
    return None if only_reads else page.cite(shows, first_order(page, _CHANGES_FILES)), False


def _tools(page: Page) -> dict[str, Evidence]:
    seen: dict[str, int] = {}
    counts: Counter[str] = Counter()
    for block in command_blocks(page):
        # A document fed to a command is not more commands.
        text = block.text.partition("<<")[0]
        for match in _PROGRAM.finditer(text[:4000]):
            seen.setdefault(match[1], block.line + 1 + text.count("\n", 0, match.start()))
            counts[match[1]] += 1
    for mention in orders(page, r"\b(?:run|execute|call) `[a-z][a-z0-9-]{1,24}\x20|\bmcp(?:__| server| tool)"):
        name = "MCP" if says(r"^mcp", mention.text) else mention.text.partition("`")[2].strip()
        # In capitals it is a statement of SQL, not a program.
        if name == "MCP" or f"`{name}" in page.file.lines[mention.line - 1]:
            seen.setdefault(name, mention.line)
            counts[name] += 1
    names = [name for name, _ in counts.most_common() if name not in _EVERYWHERE]
    return {name: page.quote("an outside tool", seen[name]) for name in names[:5]}
