"""Secrets out of text, with its line numbers kept. A value is judged by itself, so placeholders stay readable."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

MASK = "[redacted]"

_PLACEHOLDER = re.compile(
    r"example|your[_-]|[_-]here$|placeholder|change[_-]?me|redacted|x{6}|\*{3}|\.{3}|0{10}|^[$<{%\[]|[<{]\w+[>}]",
    re.IGNORECASE,
)
_STAND_IN_PASSWORDS = frozenset({"pass", "password", "passwd", "pwd", "secret", "token", "postgres", "test", "guest"})
_IDENTIFIER = re.compile(r"[A-Za-z_]+(?:[./:_-]+[A-Za-z]+\d{0,2})*")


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
        return case_changes * 4 >= len(value)
    return any(map(str.isalpha, value)) and any(map(str.isdigit, value))


def _is_vendor_key(value: str) -> bool:
    longest_run = max(re.findall(r"[A-Za-z0-9]+", value), key=len)
    return _is_filled_in(value) and len(longest_run) >= 12 and not (longest_run.isalpha() and longest_run.islower())


class _Shape(NamedTuple):
    # Lower-case literals, one of which any match holds. Finding them first is what keeps this fast.
    anchors: tuple[str, ...]
    pattern: re.Pattern[str]
    is_secret: Callable[[str], bool]


def _vendor(anchors: str, pattern: str) -> _Shape:
    return _Shape(tuple(anchors.split()), re.compile(rf"(?<![A-Za-z0-9])({pattern})", re.ASCII), _is_vendor_key)


_NAME = r"(?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|account|auth)[ _-]?key)"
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
    _Shape(("@",), re.compile(r"://[^\s:/@]{0,200}+:([^\s/@]{1,500}+)@"), _is_password),
    _Shape(("bearer ", "basic "), re.compile(r"(?i)\b(?:bearer|basic) +([\w.~+/=-]{16,})", re.ASCII), _looks_random),
    _Shape(("cookie:",), re.compile(r"(?i)cookie: *[\w.-]{1,80}=([^\s\"'`]{12,}(?:; *[^\s\"'`]+)*)"), _looks_random),
    _Shape(
        ("secret", "token", "passw", "passphrase", "pwd", "credential", "key"),
        re.compile(
            rf"(?i){_NAME}(?:[_-]?(?:key|id|value))?[\"'`*]{{0,3}} {{0,4}}(?::=|=>|[:=]| is )\*{{0,2}} {{0,4}}[\"'`]?"
            r"([^\s\"'`,;()<>\[\]]{8,}+)(?![(\[])"
        ),
        _looks_random,
    ),
)
_KEY_START = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----")
_KEY_BODY = re.compile(r"(?:(?:[\s>]|\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*)*+[A-Za-z0-9+/=]++)*+")


def _lines_with(anchors: tuple[str, ...], lowered: bytes) -> set[tuple[int, int]]:
    lines = set()
    for anchor in map(str.encode, anchors):
        at = lowered.find(anchor)
        while at >= 0:
            end = lowered.find(b"\n", at)
            end = len(lowered) if end < 0 else end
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
    for shape in _SHAPES:
        for start, end in _lines_with(shape.anchors, lowered):
            spans.update(m.span(1) for m in shape.pattern.finditer(text, start, end) if shape.is_secret(m[1]))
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
