"""Mask the secrets in a text, and keep its line numbers. Placeholders stay readable."""

import json
import re
from typing import Any

from skillfolio.contracts.hashing import sha256
from skillfolio.secrets.candidate import ANY_LABEL
from skillfolio.secrets.detector import secret_spans
from skillfolio.text.search import compiled

MASK = "[redacted]"

_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
# Most strings of a document are hashes and single words.
_PLAIN_STRING = re.compile(rb'"(?:[0-9a-f]*+|[a-z_-]*+)"')
_ASSIGNED_VALUE = (
    rf"""({ANY_LABEL}["'`*]{{0,2}}(?: ?[:=]|\)? (?:or|\|\|))\*{{0,2}} ?)"""
    r"""(?:(")\w[^"\n]*"|(')\w[^'\n]*'|(`)\w[^`\n]*`|(\w[\w!@#%^&*+-]{3,}([.(\[]\w)?))"""
)


def redact(text: str) -> str:
    pieces, done = [], 0
    for start, end in secret_spans(text):
        pieces += [text[done:start], MASK, "\n" * text.count("\n", start, end)]
        done = end
    return "".join(pieces) + text[done:]


def redact_assignments(line: str) -> str:
    """Mask any literal after a credential's name, placeholders too. It is for text that is sent to a model."""

    def masked(match: Any) -> bytes:
        name, *quotes, word, attribute = match.groups(b"")
        quote = b"".join(quotes)
        is_variable = attribute or (word and not re.search(rb"\d", word))
        return bytes(match[0] if is_variable else name + quote + MASK.encode() + quote)

    return bytes(compiled(_ASSIGNED_VALUE.encode()).sub(masked, line.encode(errors="replace"))).decode()


def redact_name(name: str) -> str:
    """Mask the secrets in a name that serves as an id. Names that differ stay different."""
    masked = redact(name)
    return name if masked == name else masked.replace(MASK, f"redacted-{sha256(name.encode())[:8]}")


def _unquoted(string: bytes) -> str:
    return str(json.loads(string)) if b"\\" in string else string[1:-1].decode()


def redact_json(document: bytes) -> bytes:
    """Mask each string of a JSON document by itself, so that the document stays valid."""
    strings = (string for string in set(_JSON_STRING.findall(document)) if not _PLAIN_STRING.fullmatch(string))
    texts = ((string, _unquoted(string)) for string in strings)
    masked = {string: json.dumps(redact(text)).encode() for string, text in texts if secret_spans(text)}
    return _JSON_STRING.sub(lambda match: masked.get(match[0], match[0]), document) if masked else document
