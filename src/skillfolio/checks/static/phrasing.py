"""What the rules of quality share: their examples, and the parts of their messages."""

from skillfolio.checks.rule import Example, Severity
from skillfolio.checks.static.rules import Checked, Surface
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import shorten

DESCRIPTION = "Converts invoices to CSV. Use when the user asks to export an invoice."


def entry(name: str = "demo", description: str = DESCRIPTION, more: str = "", body: str = "Export it.\n") -> str:
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}"


def example(name: str = "demo", description: str = DESCRIPTION, more: str = "", body: str = "Export it.\n") -> Example:
    return {"SKILL.md": entry(name, description, more, body)}


def on_claude_code(checked: Checked, severity: Severity) -> Severity | None:
    """For a fault that Claude Code forgives and the API does not."""
    return severity if checked.surface is Surface.CLAUDE_CODE else None


def quoted(text: str, limit: int = 100) -> str:
    return f"`{shorten(redact(text), limit)}`"
