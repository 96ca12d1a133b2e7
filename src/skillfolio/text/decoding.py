"""Text from bytes, however an editor saved them."""

import json
import re
import unicodedata
from typing import NamedTuple

UTF8 = "UTF-8"
# Bytes that are no Unicode encoding are read as this, though they may be in any code page.
GUESSED = "Windows-1252"

_NAMES = {"utf-8": UTF8, "utf-8-sig": "UTF-8 with a byte order mark"}
# Applied after surrogateescape, so that valid UTF-8 around a pasted byte survives.
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
_BEFORE_A_VALUE = re.compile(r"^[ \xa0]*+(?:[\w-]++[ \xa0]*+[:=][ \xa0]*+)?", re.MULTILINE)
# Ordering a run of accents takes quadratic time, so a longer one than any language has is composed in pieces.
_RUN_OF_MARKS = re.compile(r"([^\w\x00-\x7f]{64})")


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes) -> Decoded:
    """Composed (NFC) text with LF line endings, and the name of the encoding found."""
    text, encoding = _characters(data)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(_composed(text.lstrip("\ufeff")), encoding)


def with_plain_gaps(text: str) -> str:
    """Keys that were copied from a web page have no-break spaces around them. Those in a value are kept."""
    return _BEFORE_A_VALUE.sub(lambda match: match[0].replace("\xa0", " "), text) if "\xa0" in text else text


def _composed(text: str) -> str:
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join(unicodedata.normalize("NFC", piece) for piece in _RUN_OF_MARKS.split(text))


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _characters(data: bytes) -> tuple[str, str]:
    codec = json.detect_encoding(data)
    if codec.endswith(("-be", "-le")) and data.count(0) * 10 < len(data) and _is_utf8(data):
        # A stray NUL at the start of a file must not turn its text into other characters.
        codec = "utf-8"
    try:
        return data.decode(codec, "strict" if codec == "utf-8" else "replace"), _NAMES.get(codec, codec[:6].upper())
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_WINDOWS_1252), GUESSED
