"""The last scan of a page that is about to be shared."""

from skillfolio.secrets.detector import secret_spans
from skillfolio.text.display import without_home


def leak_in(text: str) -> str | None:
    """Return what a text holds that may not be published, in words for a message."""
    # Shortening a placeholder can leave a part that reads as a value.
    if any(not text.startswith("…", end) for _, end in secret_spans(text)):
        return "a secret"
    return "a home path" if any(without_home(line) != line for line in text.split("\n")) else None
