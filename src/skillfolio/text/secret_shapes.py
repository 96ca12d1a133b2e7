"""Where a text may hold a secret. It errs on the side of masking; the checks judge further before they report."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from skillfolio.text.search import spans
from skillfolio.text.secret_values import is_passphrase, is_password, looks_random
from skillfolio.text.vendor_keys import vendor_keys


class Kind(StrEnum):
    """What gives a secret away, the surest first."""

    PRIVATE_KEY = "private-key"
    VENDOR_KEY = "vendor-key"
    URL = "url"
    HEADER = "header"
    ASSIGNMENT = "assignment"


class Suspect(NamedTuple):
    start: int
    end: int
    kind: Kind
    vendor: str = ""


class _Shape(NamedTuple):
    kind: Kind
    # Lower-case literals, one of which the first line of any match holds.
    anchors: tuple[bytes, ...]
    # Compiled when first needed.
    pattern: str
    is_secret: Callable[[str], bool] = looks_random
    # How many lines a match may run on past its anchor's.
    more_lines: int = 0


_NAMES = (b"secret", b"token", b"pass", b"pwd", b"credential", b"key")
_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|account|auth)[ _-]?key"
    r"|_(?-i:KEY|PASS))(?:[_-]?(?:key|id|value|base)){0,2}"
)
_ASSIGNED = rf"(?i){_NAME}\\?[\"'`*]{{0,3}}\]?[ \t]{{0,40}}+(?::=|=>|[:=：])\*{{0,2}}[ \t]{{0,40}}+"
# A call or an index is code, not a value. Taking its bracket along, and not failing on it, keeps the search linear.
_VALUE = r"\\?[\"'`]?([^\s\"'`,;()<>\[\]]{8,}+)(?:[(\[]())?"
_NEXT_LINE = r"(?:(?:[>|][+-]?)?\n[ \t]++(?:- )?(?=\S++[ \t]*+(?:\n|$)))?"
_QUOTED_PASSWORD = r"(?i:passw(?:or)?d)[\"']? ?[:=] ?[\"']"
_GIVEN_TO_A_CLIENT = r"(?:mysql[a-z]{0,5}(?: [^\s|;]{1,80}){0,8}? -p|sshpass -p ?)"
_SHAPES = (
    _Shape(Kind.URL, (b"://",), r"://[^\s:/@]{0,200}+:([^\s/\"'`,]{1,500})@", is_password),
    _Shape(Kind.HEADER, (b"-u",), r"(?<!\S)(?:-u|--user)[ =][\"']?[^\s:]{0,200}+:(?!//)([^\s\"'`]{8,})"),
    _Shape(Kind.HEADER, (b"auth",), r"(?i)auth ?=? ?\([\"'][^\"']{1,100}+[\"'], ?[\"']([^\s\"']{8,200}+)[\"']"),
    _Shape(Kind.HEADER, (b"mysql", b"sshpass"), rf"{_GIVEN_TO_A_CLIENT}[\"']?([^\s\"'`]{{8,}})"),
    _Shape(Kind.HEADER, (b"bearer ", b"basic "), r"(?ai)\b(?:bearer|basic) +([\w.~+/=-]{16,})"),
    _Shape(Kind.HEADER, (b"cookie:",), r"(?i)cookie: *[\w.-]{1,80}=([^\s\"'`]{12,}(?:; *[^\s\"'`]+)*)"),
    _Shape(Kind.ASSIGNMENT, _NAMES, rf"{_ASSIGNED}{_NEXT_LINE}{_VALUE}", more_lines=1),
    _Shape(Kind.ASSIGNMENT, _NAMES, rf"{_ASSIGNED}[\"']([^\s\"']{{8,200}}+)[\"']"),
    _Shape(Kind.ASSIGNMENT, (b"passw",), rf"{_QUOTED_PASSWORD}([^\s\"']{{8,200}}+)[\"']", is_passphrase),
    _Shape(Kind.ASSIGNMENT, _NAMES, rf"(?i)(?:(?<![a-z]){_NAME} is |--[a-z-]{{0,20}}{_NAME} ){_VALUE}"),
)
# One search that any match of a shape also satisfies. A full-width colon is a question mark by now.
_GATE = (
    r"(?i:(?:secret|token|pass(?:wo?r?d|phrase)?|pwd|credentials?|key)(?:[_-]?(?:key|id|value|base))*)"
    r"(?:[\\\"'`*\]]*[ \t]*[:=?][>=*|+ \t-]*(?:\n[ \t]+(?:- )?)?| (?i:is) | )"
    r"[^\s(]*(?:[0-9]|[a-z][A-Z]+[a-z]{1,4}[A-Z]|[\"'][^\s\"']*\([^\s\"']*[0-9])"
    r"|://[^\s:/@]*:[^\s/]+@|(?m:^|[ \t])(?:-u|--user)[ =]\S*:"
    r"|(?i:bearer|basic) +[\w.~+/=-]{16}|(?i:cookie:)"
    rf"|{_QUOTED_PASSWORD}[a-zA-Z]|(?i:auth) ?=? ?\([\"']|mysql[a-z]* (?:.* )?-p|sshpass -p"
)
_KEY_START = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):(?:(?!-----|\\n)[^\n])*+"
_KEY_BODY = rf"(?:(?:[\s>#\"',]|\\[nr]|{_KEY_HEADER})*+[A-Za-z0-9+/=]++)*+"


def _line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at)
    return len(data) if end < 0 else end


def _gated_lines(data: bytes) -> Iterator[tuple[int, int]]:
    end = -1
    while end < len(data) and (span := next(spans(_GATE, data, end + 1), None)):
        end = _line_end(data, span[0])
        yield data.rfind(b"\n", 0, span[0]) + 1, end


def _private_keys(text: str) -> Iterator[Suspect]:
    for start in re.finditer(_KEY_START, text):
        body = re.compile(_KEY_BODY).match(text, start.end())
        # Without an end marker the match runs on into prose, so it stops at the last run of key material.
        runs = list(re.finditer(r"[A-Za-z0-9+/=]{20,}(?:(?:\s|\\n)+[A-Za-z0-9+/=]+$)?", body[0])) if body else []
        if runs:
            yield Suspect(start.end() + runs[0].start(), start.end() + runs[-1].end(), Kind.PRIVATE_KEY)


def suspects(text: str, data: bytes) -> Iterator[Suspect]:
    """`data` is the text at one byte a character. They come in no order, and may overlap and repeat."""
    if b"PRIVATE KEY" in data:
        yield from _private_keys(text)
    yield from (Suspect(key.start, key.end, Kind.VENDOR_KEY, key.vendor) for key in vendor_keys(data))
    for start, line_end in _gated_lines(data):
        line = data[start:line_end].lower()
        for shape in _SHAPES:
            if not any(anchor in line for anchor in shape.anchors):
                continue
            end = line_end
            for _ in range(shape.more_lines):
                end = _line_end(data, end + 1)
            for match in re.compile(shape.pattern).finditer(text, start, end):
                if match.lastindex == 1 and shape.is_secret(match[1]):
                    yield Suspect(*match.span(1), shape.kind)
