"""The lines of a diff, made safe to show."""

import re

from skillfolio.contracts.paths import to_text
from skillfolio.secrets.detector import secret_spans
from skillfolio.secrets.redaction import MASK, redact
from skillfolio.text.display import printable

_SPELLED_OUT = re.compile(r"[^\t -~]+")


def plain(line: str) -> str:
    """As `printable`, but indentation stays as it is."""
    return _SPELLED_OUT.sub(lambda run: printable(to_text(run[0]).replace("\n", "\\n")), line)


def masked_lines(before: str, after: str) -> tuple[list[str], list[str]]:
    """What is a secret on either side is masked on both, since an edit may be what makes it recognisable."""
    old, new = ({text[start:end] for start, end in secret_spans(text)} for text in (before, after))
    sides = []
    for text in map(redact, (before, after)):
        for secret in sorted(old ^ new, key=len, reverse=True):
            text = text.replace(secret, MASK + "\n" * secret.count("\n"))
        sides.append(text.removesuffix("\n").split("\n") if text else [])
    return sides[0], sides[1]
