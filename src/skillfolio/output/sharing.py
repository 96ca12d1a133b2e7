"""Text for a page that will be shared: Markdown escaping, and the last scan for secrets."""

import re
from functools import cache

from skillfolio.secrets.detector import secret_spans
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import lines_without_home, printable, without_home

# Whatever Markdown, HTML, a template engine or an autolinker could act on.
_ACTIVE = re.compile(r"[\\`*\[\]<>|#!{}&~$%^=@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+]|^\d(?=\d*[.)])")


@cache
def sanitized(text: str) -> str:
    """One line, without secrets or home paths. Shorten it after this, never before."""
    clean = without_home(redact(text))
    line = printable(clean)
    # Joining lines can put a value beside its name.
    return line if line == clean else without_home(redact(line))


def escaped(line: str) -> str:
    """For a line that is already fit to show, and whose paths must stay as they are."""
    return _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", printable(line).strip())


def as_text(value: object) -> str:
    """Safe anywhere on a page, a table's cell included."""
    return escaped(sanitized(str(value)))


def code_span(line: str) -> str:
    """Inert, yet as readable in the file as on the page. It neither redacts nor belongs in a table."""
    line = printable(line).strip()
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{line}{padding}{fence}" if line else ""


def leak_in(text: str) -> str | None:
    """Return what a text holds that may not be published, in words for a message."""
    # Shortening a placeholder can leave a part that reads as a value.
    if any(not text.startswith("…", end) for _, end in secret_spans(text)):
        return "a secret"
    return "a home path" if lines_without_home(text) != text else None
