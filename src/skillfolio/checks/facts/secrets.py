"""Literal credentials. Each is among what `redact` masks, and its value is not kept."""

import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.place import Place
from skillfolio.checks.skill import Skill
from skillfolio.checks.text_file import TextFile
from skillfolio.text.search import has
from skillfolio.text.secret_shapes import Kind, Suspect, suspects
from skillfolio.text.secret_values import is_jumbled, is_password, is_typed_in_order

_SUREST_FIRST = list(Kind)
_NEAR = 200
_GENERATED_LENGTH = 12
_MADE_UP = (
    r"(?i)dummy|sample|fake|foobar|replace|insert|invalid|expired|notreal|not[_-]a[_-]|deadbeef"
    r"|(?:^|[^a-z])(?:demo|mock|my|your|xxx+)(?:[^a-z]|$)|\$\{|\{\{|\$\(|…"
)
_STOCK_WORD = (
    r"(?i)test|p[a@4][s$5]{2}|s[e3]cr[e3]t|secure|token|key|admin|hunter2|qwerty|letmein|dev|local|wrong|123"
    r"|base64|sha256|oauth"
)
_FOR_A_TRIAL = r"(?i)test|dev|local|wrong|^p[a@4][s$5]{2}w[o0]rd|^[a-z]*_"
_SET_AS_PASSWORD = r"(?i)(?:passw(?:or)?d|secret(?:_key)?)[\"']? ?[:=] ?[\"']$"
# The name says that it is an identifier, or meant to be seen.
_PUBLIC_NAME = (
    r"(?i)(?:(?:public|publishable|anon|site|idempotency|cache|partition|sort|primary|foreign|page|next|cursor|sync"
    r"|continuation|csrf|verification|project|storage)[\w-]*|(?:token|secret|credential|[^s]_key)[_-]?id)\W*$"
)
_PUBLIC_VALUE = r"^(?:pk[_.-]|phc_|0x[0-9a-fA-F]{40}$|arn:|sha\d+[:-]|\$2[aby]\$|\$argon|ENC\[|[~.]*/|\w+\.\w+[.(])"
_DEMO_HOST = r"(?i)^@(?:localhost|127\.|0\.0\.0\.0|\[::1|host\.docker|[\w-]+(?:[^\w.-]|$)|[$<{]|[\w.-]*example\b)"


class Secret(NamedTuple):
    place: Place
    kind: Kind
    # Empty unless it is a vendor's key.
    vendor: str
    # Whether the value looks generated. If not it is a password that a person chose, perhaps for show.
    generated: bool
    in_url: bool
    in_header: bool
    # Whether it is made of words alone, or of those that examples use, as in Secret123.
    stock: bool


def _from_base64(value: str) -> str:
    """Empty unless it decodes to plain text, as the stock `user:password` of a Basic header does."""
    try:
        return binascii.a2b_base64(value, strict_mode=True).decode("ascii")
    except ValueError:
        return ""


def _is_for_show(suspect: Suspect, value: str, before: str) -> bool:
    if suspect.kind is Kind.PRIVATE_KEY:
        return len(value) < 60 or len(set(value)) < 20
    if is_typed_in_order(value) or has(_MADE_UP, value):
        return True
    if suspect.kind is Kind.VENDOR_KEY:
        return _is_documented(suspect.vendor, value)
    if has(_STOCK_WORD, _from_base64(value)):
        return True
    return has(_PUBLIC_VALUE, value) or has(_PUBLIC_NAME, before[-60:]) or not value.isascii()


def _is_documented(vendor: str, value: str) -> bool:
    """The samples that vendors print, where the word "example" does not give them away."""
    if vendor == "jwt":
        # A subject of 1234567890, or the issuer of Supabase's local stack, in base64.
        return "eyJzdWIiOiIxMjM0NTY3ODkw" in value or "c3VwYWJhc2UtZGVtby" in value
    return vendor == "stripe" and value[8:14] in {"4eC39H", "BQokik", "26PHem"}


def _judge(file: TextFile, suspect: Suspect) -> Secret | None:
    value = file.text[suspect.start : suspect.end]
    before = file.text[max(suspect.start - _NEAR, 0) : suspect.start].rpartition("\n")[2]
    after = file.text[suspect.end : suspect.end + _NEAR]
    if _is_for_show(suspect, value, before) or after.startswith(("...", "…")):
        return None
    certain = suspect.kind in {Kind.PRIVATE_KEY, Kind.VENDOR_KEY}
    generated = certain or (len(value) >= _GENERATED_LENGTH and is_jumbled(value))
    stock = not generated and (has(_STOCK_WORD, value) or not re.search(r"[A-Za-z].*\d|\d.*[A-Za-z]", value[:_NEAR]))
    if stock and not (has(_SET_AS_PASSWORD, before) and is_password(value) and not has(_FOR_A_TRIAL, value)):
        return None
    if suspect.kind is Kind.URL and not generated and has(_DEMO_HOST, after):
        return None
    return Secret(
        file.place(file.line_at(suspect.start)),
        suspect.kind,
        suspect.vendor,
        generated,
        in_url=suspect.kind is Kind.URL or has(r"://[^\s\"'`]*$", before),
        in_header=suspect.kind is Kind.HEADER or has(r"(?i)(?:authorization|x-[\w-]+)[\"']?\s*:.{0,20}$", before),
        stock=stock,
    )


def _in_file(file: TextFile) -> Iterator[Secret]:
    """The surest reading of a value stands: a vendor's example key is not then a secret for being assigned."""
    judged: set[int] = set()
    lines: set[int] = set()
    found = suspects(file.text, file.one_byte_each)
    for suspect in sorted(found, key=lambda suspect: (_SUREST_FIRST.index(suspect.kind), suspect.start)):
        span, line = range(suspect.start, suspect.end), file.line_at(suspect.start)
        if line not in lines and judged.isdisjoint(span) and (secret := _judge(file, suspect)):
            lines.add(line)
            yield secret
        judged.update(span)


@fact
def secrets(skill: Skill) -> list[Secret]:
    """At most one a line."""
    found = (secret for file in skill.texts.values() for secret in _in_file(file))
    return sorted(found, key=lambda secret: (secret.place.file, secret.place.line))
