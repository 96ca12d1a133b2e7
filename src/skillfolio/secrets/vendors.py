"""Find keys by their format: gitleaks' rules, and the formats that those lack."""

import re
from collections.abc import Iterator
from functools import cache

from skillfolio.secrets import gitleaks
from skillfolio.secrets.candidate import Label, SecretCandidate, SecretKind
from skillfolio.secrets.values import is_generated, is_placeholder, looks_like_key, looks_random
from skillfolio.text.search import Span, spans

# Nearly any key holds one of these, and few other words do. The rules run only around a word that does.
_SIGNS = "|".join(
    [
        r"[A-Za-z0-9]{20}|[0-9]{12}|[A-Za-z]{11}[0-9]",
        r"[a-z][A-Z]{2,}[a-z]{1,2}[A-Z]|[A-Z][a-z]{1,2}[A-Z][a-z]{0,2}[A-Z0-9]",
        # A letter after a digit, anywhere in a run of five.
        *(f"[A-Za-z0-9]{{{before}}}[0-9][A-Za-z][A-Za-z0-9]{{{3 - before}}}" for before in range(4)),
    ]
)
_IN_WORD = r"[\w.+/=~:@|%-]"
_KEY_LIKE_WORD = f"{_IN_WORD}*(?:{_SIGNS}){_IN_WORD}*"
_SHORTEST_WORD = 10
# How far a rule may look from such a word, as from a header back to its `curl`.
_REACH = 350
# A long name in code, such as `AbstractHTTP2ClientFactory` or `findByEmail`, or a time.
_NAME_IN_CODE = re.compile(
    rb"(?:(?:[A-Z]{0,5}+[a-z]{3,14}+(?![a-z])|[^A-Za-z0-9]++)(?:\d{1,4}+(?![a-z]))?|[A-Z]{1,15}+(?![A-Za-z0-9])"
    rb"|[A-Z]?[a-z]{1,2}+(?=[A-Z][a-z]{3}|[^A-Za-z0-9]|$))++|\d{4}-\d\d-\d\dT[\d:.+Z-]++"
)
# Vendors that the rule set lacks, and kinds of key that it knows at one length, or only beside the vendor's name.
_FORMATS = {
    "anthropic": r"sk-ant-[\w-]{20,}",
    "openrouter": r"sk-or-[\w-]{20,}",
    "openai-style": r"sk-[\w-]{20,}",
    "stripe": r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}",
    "aws": r"A[KS]IA[A-Z0-9]{16}",
    "google": r"(?:AIza|GOCSPX-|ya29\.)[\w-]{24,}",
    "slack": r"(?:xox[abeprs]|xapp)-[\w-]{16,}",
    "groq": r"gsk_[A-Za-z0-9]{28,}",
    "replicate": r"r8_[A-Za-z0-9]{28,}",
    "xai": r"xai-[\w-]{40,}",
    "pypi": r"pypi-[\w-]{40,}",
    "sendgrid": r"SG\.[\w-]{20,40}\.[\w-]{30,}",
    "supabase": r"(?:sbp|sb_secret)_[\w-]{30,}",
    "tavily": r"tvly-[\w-]{28,}",
    "nvidia": r"nvapi-[\w-]{40,}",
    "docker": r"dckr_pat_[\w-]{24,}",
    "langsmith": r"lsv2_(?:pt|sk)_\w{32,}",
    "pinecone": r"pcsk_\w{40,}",
    "figma": r"figd_[\w-]{36,}",
    "airtable": r"pat[A-Za-z0-9]{14}\.[a-f0-9]{64}",
    "atlassian": r"AT[AC]TT3[\w=-]{60,}",
    "facebook": r"\d{15,16}\|[\w-]{27,}",
    "telegram": r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    "jwt": r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    "webhook": r"(?:(?<=hooks\.slack\.com/services/)|(?<=api/webhooks/))[\w/-]{24,}",
}
_VENDORS = tuple(_FORMATS)
# Rules that know no vendor. They only add to what is masked.
_BROAD_RULES = frozenset({gitleaks.GENERIC_RULE, "curl-auth-header", "curl-auth-user", "private-key"})
# Rules for identifiers, and for keys that are made to be published.
_PUBLIC_RULE = re.compile(r"-id$|-pub(?:lic)?-|-browser-|-delivery-|^mapbox-")
_CREDENTIAL_NAME = re.compile(rb"key|token|secret|pass|auth|login", re.IGNORECASE)


@cache
def _formats() -> re.Pattern[bytes]:
    """An empty group after each format tells which matched. Around it, it would keep `re` from skipping by letter."""
    return re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(f'(?:{shape})()' for shape in _FORMATS.values())})".encode())


def _text(data: bytes, start: int, end: int) -> str:
    return data[start:end].decode(errors="replace")


def _stands_alone(data: bytes, start: int) -> bool:
    """Return whether a key begins here. Long base64 holds any prefix by chance."""
    before = data[max(start - 200, 0) : start]
    if before.endswith(b"/"):
        return len(before) < 200 or not before.translate(None, b"+/").isalnum()
    is_after_an_escape = re.search(rb"(?:\\[nrt]|%[23][0-9A-F])\Z", before[-3:]) is not None
    return is_after_an_escape or not (before[-1:].isalnum() or before.endswith(b"+"))


def _by_format(data: bytes, word: Span) -> Iterator[SecretCandidate]:
    for match in _formats().finditer(data, *word):
        if _stands_alone(data, match.start()) and looks_like_key(match[0].decode()):
            yield SecretCandidate(*match.span(), SecretKind.VENDOR_KEY, vendor=_VENDORS[(match.lastindex or 1) - 1])


def _by_prefix(data: bytes, region: Span, prefix: str, rule: gitleaks.GitleaksRule) -> Iterator[SecretCandidate]:
    """Yield keys of any length after a rule's prefix: vendors lengthen their keys, and people cut them short."""
    for start, end in spans(rf"(?i){re.escape(prefix)}[\w-]{{20,}}", data, *region):
        tail = _text(data, start + len(prefix), end)
        is_mixed = is_generated(tail) and not tail.islower() and not tail.isupper()
        if is_mixed and looks_like_key(tail) and _stands_alone(data, start):
            yield SecretCandidate(start, end, SecretKind.VENDOR_KEY, vendor=rule.id.partition("-")[0])


def _secret_in(leak: gitleaks.Leak, data: bytes) -> Span:
    """Return what to mask. A rule's group may be a part of the key, or hold its name or its quotes too."""
    start, end = leak.secret
    if end + 1 < leak.match[1] and re.match(rb"[\w/+]", data[end : end + 1]):
        return leak.match
    if leak.rule.path:
        start = data.rfind(b" ", start, end) + 1 or start
    secret = data[start:end]
    return end - len(secret.lstrip(b"\"'")), start + len(secret.rstrip(b"\"'"))


def _from_leak(leak: gitleaks.Leak, data: bytes) -> SecretCandidate | None:
    rule, (start, end) = leak.rule, _secret_in(leak, data)
    value, name = _text(data, start, end), data[leak.match[0] : start]
    if rule.id in _BROAD_RULES:
        is_secret = not leak.allowed and looks_random(value) and value.count(" ") <= 6
        return (
            SecretCandidate(start, end, SecretKind.ASSIGNMENT, Label.AMBIGUOUS, mask_only=True) if is_secret else None
        )
    mask_only = leak.allowed or bool(_PUBLIC_RULE.search(rule.id))
    if rule.path:
        candidate = SecretCandidate(start, end, SecretKind.ASSIGNMENT, Label.PASSWORD, mask_only=mask_only)
        return candidate if looks_random(value) else None
    if is_placeholder(value) or not (looks_like_key(value) or sum(map(str.isdigit, value)) >= 5):
        return None
    if rule.needs_name and len(name) > 1:
        label = Label.API_KEY if _CREDENTIAL_NAME.search(name) else Label.AMBIGUOUS
    elif re.fullmatch("[0-9a-fA-F]{40}", value):
        # A commit's hash has this form too, so the keyword must be on its line.
        line = data[max(start - _REACH, 0) : start].rpartition(b"\n")[2].lower()
        if not any(keyword.encode() in line for keyword in rule.keywords):
            return None
        label = Label.AMBIGUOUS
    elif _stands_alone(data, start):
        label = Label.NONE
    else:
        return None
    return SecretCandidate(start, end, SecretKind.VENDOR_KEY, label, rule.id.partition("-")[0], mask_only=mask_only)


def _regions(words: list[Span], size: int) -> list[Span]:
    regions: list[Span] = []
    for start, end in words:
        first = regions.pop()[0] if regions and start - _REACH <= regions[-1][1] else max(start - _REACH, 0)
        regions.append((first, min(end + _REACH, size)))
    return regions


def vendor_keys(data: bytes, path: str) -> Iterator[SecretCandidate]:
    """Yield the keys in UTF-8 text, by byte offsets. They may overlap."""
    words = [
        (start, end)
        for start, end in spans(_KEY_LIKE_WORD, data)
        if end - start >= _SHORTEST_WORD and not _NAME_IN_CODE.fullmatch(data, start, end)
    ]
    if not words:
        return
    keywords = gitleaks.keywords_in(data)
    rules = {rule.id: rule for _, rule in keywords}.values()
    prefixes = [(keyword, rule) for keyword, rule in keywords if keyword.endswith(("_", "-")) and not rule.needs_name]
    for region in _regions(words, len(data)):
        for rule in rules:
            yield from filter(None, (_from_leak(leak, data) for leak in gitleaks.leaks(rule, data, region, path)))
        for prefix, rule in prefixes:
            yield from _by_prefix(data, region, prefix, rule)
    for word in words:
        yield from _by_format(data, word)
