"""Secrets out of text, with its line numbers kept. A value is judged by itself, so placeholders stay readable."""

from skillfolio.text.search import one_byte_each
from skillfolio.text.secret_shapes import suspects

MASK = "[redacted]"


def secret_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each secret value, in order. They may overlap."""
    return sorted({(suspect.start, suspect.end) for suspect in suspects(text, one_byte_each(text))})


def redact(text: str) -> str:
    pieces, done = [], 0
    for start, end in secret_spans(text):
        if start >= done:
            pieces += [text[done:start], MASK]
        if end > done:
            pieces.append("\n" * text.count("\n", max(start, done), end))
            done = end
    return "".join(pieces) + text[done:]
