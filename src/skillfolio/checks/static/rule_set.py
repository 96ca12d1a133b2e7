"""What the static check's rules share: their rule set, examples and parts of messages."""

from dataclasses import dataclass
from enum import StrEnum

from skillfolio.checks.rule import Example, RuleSet, Severity
from skillfolio.secrets.redaction import redact
from skillfolio.skill.model import Skill
from skillfolio.text.display import shorten


class Surface(StrEnum):
    CLAUDE_CODE = "claude-code"
    AGENT_API = "agent-api"


@dataclass(frozen=True)
class CheckedSkill:
    skill: Skill
    surface: Surface


STATIC: RuleSet[CheckedSkill] = RuleSet("check")


DESCRIPTION = "Converts invoices to CSV. Use when the user asks to export an invoice."


def entry(name: str = "demo", description: str = DESCRIPTION, more: str = "", body: str = "Export it.\n") -> str:
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}"


def example(name: str = "demo", description: str = DESCRIPTION, more: str = "", body: str = "Export it.\n") -> Example:
    return {"SKILL.md": entry(name, description, more, body)}


def on_claude_code(checked: CheckedSkill, severity: Severity) -> Severity | None:
    """For a fault that Claude Code forgives and the API does not."""
    return severity if checked.surface is Surface.CLAUDE_CODE else None


def quoted(text: str, limit: int = 100) -> str:
    return f"`{shorten(redact(text), limit)}`"
