"""Rebuild a file that the history has only masked, from the secrets that its present version still holds."""

from difflib import SequenceMatcher

from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import FileRecord
from skillfolio.secrets.redaction import redact
from skillfolio.text.decoding import decode


def unmasked(masked: bytes, record: FileRecord, present: bytes) -> bytes | None:
    """Take each unchanged line from the present version. Return None unless the result has the record's hash."""
    text = decode(present).text
    lines, real = masked.decode().split("\n"), text.split("\n")
    for start, other, size in SequenceMatcher(None, lines, redact(text).split("\n")).get_matching_blocks():
        lines[start : start + size] = real[other : other + size]
    candidates = (ending.join(lines).encode(errors="replace") for ending in ("\n", "\r\n"))
    return next((data for data in candidates if sha256(data) == record.sha256), None)
