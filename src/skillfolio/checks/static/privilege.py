"""What the skill lets the agent do without asking."""

import re
from collections.abc import Iterator

from skillfolio.checks.rule import Hit, Severity
from skillfolio.checks.static.phrasing import example
from skillfolio.checks.static.rules import STATIC, Checked

_KEYS = ("allowed-tools", "allowed_tools", "allowedTools")
_TOOL = re.compile(r"[^\s,\[\]\"'()]++(?:\([^()]*+\))?")
_EVERY_TOOL = re.compile(r"\.?\*+(?:\(\*\)|:\*)?|all|any|mcp__\*(?:__\*)?", re.IGNORECASE)
_EVERY_COMMAND = re.compile(
    r"(?:bash|shell|powershell)(?::?\*|\([\s\"':.]*+(?:(?:(?:ba|z)?sh(?: -c)?|sudo|eval)[ :]*+)?\*[\s\"':*]*+\))",
    re.IGNORECASE,
)


@STATIC.rule(
    "broad_allowed_tools",
    "privilege",
    Severity.WARNING,
    bad=example(more='allowed-tools: "*"\n'),
    good=example(more="allowed-tools: Read Bash(git log:*)\n"),
)
def broad_allowed_tools(checked: Checked) -> Iterator[Hit]:
    """`allowed-tools` grants every tool or every command, by a wildcard.

    Why: while the skill is active the agent uses those without asking, whatever text it has just read.
    Limits: a tool that is named outright, `Bash` included, is taken for a choice and passes.
    """
    for key in _KEYS:
        for tool in _TOOL.findall(checked.skill.value(key)):
            if _EVERY_TOOL.fullmatch(tool) or _EVERY_COMMAND.fullmatch(tool):
                what = "tool" if _EVERY_TOOL.fullmatch(tool) else "command"
                message = f"`{tool[:40]}` in `{key}` lets the agent use any {what} without asking."
                fix = "List what the skill needs, as in `Read Grep Bash(git log:*)`."
                yield Hit(checked.skill.field_place(key), message, fix)
                break
