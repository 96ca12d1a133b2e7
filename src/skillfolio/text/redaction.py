"""Secrets out of text, with its line numbers kept. A value is judged by itself, so placeholders stay readable."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

MASK = "[redacted]"

_PLACEHOLDER = re.compile(
    r"example|^your|[._-]your[_-]|[_-]here$|placeholder|change[_-]?me|redacted|x{6}|\*{3}|\.{3}|0{10}"
    r"|^[<{%\[]|^\$(?:[({]|[\w:.]+$)|[<{][\w-]++[>}]",
    re.IGNORECASE,
)
_STAND_IN_PASSWORDS = frozenset({"pass", "password", "passwd", "pwd", "secret", "token", "postgres", "test", "guest"})
_IDENTIFIER = re.compile(r"[A-Za-z_]++(?:[./:_-]++[A-Za-z]*+\d{0,2}+)*+")


def _is_filled_in(value: str) -> bool:
    return not _PLACEHOLDER.search(value) and len(set(value)) > 6


def _is_password(value: str) -> bool:
    return not _PLACEHOLDER.search(value) and value.lower() not in _STAND_IN_PASSWORDS


def _looks_random(value: str) -> bool:
    """Whether a value is more than words, a variable's name or a path."""
    if not _is_filled_in(value) or "://" in value:
        return False
    case_changes = sum(a.islower() and b.isupper() for a, b in pairwise(value))
    if _IDENTIFIER.fullmatch(value):
        return case_changes * 4 >= len(value) or (len(value) >= 24 and case_changes * 6 >= len(value))
    return any(map(str.isalpha, value)) and any(map(str.isdigit, value))


def _is_vendor_key(value: str) -> bool:
    """A key's alphabet can hold hyphens, so a short run still counts where case and digits are jumbled."""
    runs = re.findall(r"[A-Za-z0-9]+", value)
    long_run = any(len(run) >= 12 and not (run.isalpha() and run.islower()) for run in runs)
    return _is_filled_in(value) and (long_run or len(re.findall(r"[a-z0-9][A-Z]|[0-9][a-z]", value)) >= 3)


class _Shape(NamedTuple):
    # Lower-case literals, one of which any match holds. Finding them first is what keeps this fast.
    anchors: tuple[str, ...]
    pattern: re.Pattern[str]
    is_secret: Callable[[str], bool]
    # How many lines a match may run on past its anchor's.
    more_lines: int = 0
    # Where the anchors are everyday words: a quick search of the lower-case line, which any match also satisfies.
    gate: re.Pattern[bytes] | None = None


def _vendor(anchors: str, pattern: str) -> _Shape:
    return _Shape(tuple(anchors.split()), re.compile(rf"(?<![A-Za-z0-9])({pattern})", re.ASCII), _is_vendor_key)


def _named(pattern: str, gate: bytes, more_lines: int = 0) -> _Shape:
    """A value that is known for a secret by the name before it."""
    anchors = ("secret", "token", "pass", "pwd", "credential", "key")
    return _Shape(anchors, re.compile(pattern, re.IGNORECASE), _looks_random, more_lines, re.compile(gate))


_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|account|auth)[ _-]?key"
    r"|_(?-i:KEY|PASS))(?:[_-]?(?:key|id|value|base)){0,2}"
)
_ASSIGNED = rf"{_NAME}\\?[\"'`*]{{0,3}}\]?[ \t]{{0,40}}+(?::=|=>|[:=：])\*{{0,2}}[ \t]{{0,40}}+"
# A full-width colon has become a question mark by the time this is searched.
_SIGN = rb"[:=?](?:[>|+ \t-]{0,50}+$|[>=* \t]{0,50}\S{8})"
# A call or an index is code, not a value. Taking its bracket along, and not failing on it, keeps the search linear.
_VALUE = r"\\?[\"'`]?([^\s\"'`,;()<>\[\]]{8,}+)(?:[(\[]())?"
_SHAPES = (
    _vendor("sk-", r"sk-[\w-]{20,}"),
    _vendor("k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}"),
    _vendor("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"(?:gh[pousr]|github_pat)_\w{20,}"),
    _vendor("glpat- gldt- glrt-", r"gl(?:pat|dt|rt)-[\w-]{20,}"),
    _vendor("akia asia", r"A[KS]IA[A-Z0-9]{16}"),
    _vendor("aiza gocspx- ya29.", r"(?:AIza|GOCSPX-|ya29\.)[\w-]{24,}"),
    _vendor("xox xapp-", r"(?:xox[abeprs]|xapp)-[\w-]{16,}"),
    _vendor("hf_ npm_ gsk_ r8_ shpat_ dop_v1_ lin_api_", r"(?:hf|npm|gsk|r8|shpat|dop_v1|lin_api)_[A-Za-z0-9]{28,}"),
    _vendor("pypi- pplx- xai-", r"(?:pypi|pplx|xai)-[\w-]{40,}"),
    _vendor("sg.", r"SG\.[\w-]{20,40}\.[\w-]{30,}"),
    _vendor("eyj", r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}"),
    _Shape(
        ("hooks.slack.com", "api/webhooks/"),
        re.compile(r"(?:hooks\.slack\.com/services|api/webhooks)/([\w/-]{24,})", re.ASCII),
        _is_vendor_key,
    ),
    _Shape(("@",), re.compile(r"://[^\s:/@]{0,200}+:([^\s/\"'`,]{1,500})@"), _is_password),
    _Shape(("curl ",), re.compile(r"\s(?:-u|--user)[ =][\"']?[^\s:]{0,200}+:([^\s\"'`]{8,})"), _looks_random, 3),
    _Shape(("bearer ", "basic "), re.compile(r"(?i)\b(?:bearer|basic) +([\w.~+/=-]{16,})", re.ASCII), _looks_random),
    _Shape(("cookie:",), re.compile(r"(?i)cookie: *[\w.-]{1,80}=([^\s\"'`]{12,}(?:; *[^\s\"'`]+)*)"), _looks_random),
    _named(rf"{_ASSIGNED}(?:(?:[>|][+-]?)?\n[ \t]++(?:- )?(?=\S++[ \t]*+(?:\n|$)))?{_VALUE}", _SIGN, 1),
    _named(rf"{_ASSIGNED}[\"']([^\s\"']{{8,200}}+)[\"']", rb"[\"'][^\s\"']{8}"),
    _named(rf"(?:(?<![a-z]){_NAME} is |--[a-z-]{{0,20}}{_NAME} ){_VALUE}", rb" is \S{8}|--[a-z]"),
)
_ANCHORS = {shape.anchors for shape in _SHAPES}
_KEY_START = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----")
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment):(?:(?!-----|\\n)[^\n])*+"
_KEY_BODY = re.compile(rf"(?:(?:[\s>#\"',]|\\[nr]|{_KEY_HEADER})*+[A-Za-z0-9+/=]++)*+")


def _line_end(text: bytes, at: int) -> int:
    end = text.find(b"\n", at)
    return len(text) if end < 0 else end


def _lines_with(anchors: tuple[str, ...], lowered: bytes) -> set[tuple[int, int]]:
    lines = set()
    for anchor in map(str.encode, anchors):
        at = lowered.find(anchor)
        while at >= 0:
            end = _line_end(lowered, at)
            lines.add((lowered.rfind(b"\n", 0, at) + 1, end))
            at = lowered.find(anchor, end)
    return lines


def _private_keys(text: str) -> Iterator[tuple[int, int]]:
    for start in _KEY_START.finditer(text):
        body = _KEY_BODY.match(text, start.end())
        # Without an end marker the match runs on into prose, so it stops at the last run of key material.
        runs = list(re.finditer(r"[A-Za-z0-9+/=]{20,}(?:(?:\s|\\n)+[A-Za-z0-9+/=]+$)?", body[0])) if body else []
        if runs:
            yield start.end() + runs[0].start(), start.end() + runs[-1].end()


def secret_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each secret value, in order. They may overlap."""
    # One byte a character, so that offsets hold.
    lowered = text.encode("ascii", "replace").lower()
    spans = set(_private_keys(text))
    lines = {anchors: _lines_with(anchors, lowered) for anchors in _ANCHORS}
    for shape in _SHAPES:
        for start, end in lines[shape.anchors]:
            if shape.gate and not shape.gate.search(lowered, start, end):
                continue
            for _ in range(shape.more_lines):
                end = _line_end(lowered, end + 1)
            matches = shape.pattern.finditer(text, start, end)
            spans.update(match.span(1) for match in matches if match.lastindex == 1 and shape.is_secret(match[1]))
    return sorted(spans)


def redact(text: str) -> str:
    pieces, done = [], 0
    for start, end in secret_spans(text):
        if start >= done:
            pieces += [text[done:start], MASK]
        if end > done:
            pieces.append("\n" * text.count("\n", max(start, done), end))
            done = end
    return "".join(pieces) + text[done:]
