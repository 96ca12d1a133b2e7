"""A draft holds a number for each secret, and the secret is taken from the skill again when it is installed."""

import re
from collections.abc import Iterable

from skillfolio.secrets.detector import secret_spans

_PLACEHOLDER = re.compile(r"\[redacted-(\d{1,6})\]")


class Placeholders:
    def __init__(self, sources: Iterable[str]) -> None:
        self._values = [text[start:end] for text in sources for start, end in secret_spans(text)]

    def hidden(self, text: str) -> str:
        if not self._values:
            return text
        known = "|".join(map(re.escape, sorted(self._values, key=len, reverse=True)))
        return re.sub(known, lambda match: f"[redacted-{self._values.index(match[0]) + 1}]", text)

    def restored(self, text: str) -> str:
        known = {str(number): value for number, value in enumerate(self._values, 1)}
        return _PLACEHOLDER.sub(lambda match: known.get(match[1], match[0]), text)
