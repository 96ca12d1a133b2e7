"""Judge a value by itself: a placeholder, a public or sample value, a chosen password or a generated key."""

import base64
import binascii
import json
import re
from itertools import pairwise
from typing import Any

from skillfolio.secrets.candidate import Label, SecretCandidate, SecretKind
from skillfolio.text.search import has

_PLACEHOLDER = re.compile(
    r"example|^your|[._-]your[_-]|[_-]here$|placeholder|change[_-]?(?:me|it|this)|redacted|x{6}|^x+$|\*{3}|\.{3}|…|0{10}"
    r"|^0x[a-f\d]*+[g-z]|^base\d\d[a-z_-]*$"
    r"|^[<{%\[]|^(?:generate|read|set|see|use|from)[_-][a-z]+[_-]|^\$[\w:.]+$|\$[({]|\{\{|[<{][\w.-]++[>}]",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"[A-Za-z_]++(?:[./:_-]++[A-Za-z]*+\d{0,2}+)*+")
# What stands where a password would, and is none: a stand-in, a type or a state.
_NO_PASSWORD = re.compile(
    r"(?:(?:my|the|a|new|old|current|user|db|some)[_-]?)?(?:pass(?:w(?:or)?d|phrase)?|pwd?|secret|token|(?:api[_-]?)?key)s?"
    r"|postgres|test|guest|none|null|nil|undefined|true|false|yes|off|str(?:ing)?|text|bytes|bool(?:ean)?|number|int"
    r"|any|object|required|optional|hidden|masked|empty|unset|missing|env|inherit|todo|tbd|n/a|value|(?:en|dis)abled",
    re.IGNORECASE,
)
# A path, a URL, an option, a variable, a colour, an escape sequence, a regular expression or an address.
_OTHER_SYNTAX = re.compile(
    r"^(?:[~.]*/|--?[a-z-]+$|[A-Z]++(?:_[A-Z0-9]++)++$|env:|#[0-9a-fA-F]{3,8}$|\(|!\w+$)|://|\\(?:033|e\[|x1b|u001b)"
    r"|^[a-z]++[_-]$|\[\w++=$|(?:\\[sdw]|\])[*+{]|\.(?:txt|json|ya?ml|md|py|[jt]s|sh|env|pem|html|pdf|png|jpe?g|csv|zip)$"
    r"|^[a-z.]++@[a-z]++\.[a-z]{2,3}$"
)
# The name of a field or a variable, such as `newPassword`, `secret_name` or `user.password`.
_FIELD_NAME = re.compile(
    r"[a-z](?:Pass|Pwd|Secret|Token|Key)|(?i:(?:pass(?:word)?|secret|token|key)[_.]|[_.](?:pass|secret))"
)
_TECHNICAL_TERM = re.compile(
    r"argon2|pbkdf2|bcrypt|scrypt|sha-?\d|md5|base\d\d|oauth|utf-?\d|aes-?\d|rsa-?\d|[her]s\d{3}|ed25519|x\.?509|fido2"
    r"|u?int\d|bytes\d|varchar|[<>=]*\d++[+-]*+\d*+-?(?:char|bit|byte|digit|day|hour|min|word)",
    re.IGNORECASE,
)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def is_other_syntax(value: str) -> bool:
    """Return whether a value is a path, an option or the like. Base64 can begin with a slash too."""
    is_base64 = len(value) >= 24 and re.fullmatch(r"[A-Za-z0-9+/]++=*", value) and looks_random(value)
    return bool(_OTHER_SYNTAX.search(value)) and not is_base64


def has_letters_and_digits(value: str) -> bool:
    return any(map(str.isalpha, value)) and any(map(str.isdigit, value))


def may_be_password(value: str) -> bool:
    """Return whether a value can be a password, where the syntax leaves no doubt that it is a literal."""
    if len(value) < 3 or is_placeholder(value) or _NO_PASSWORD.fullmatch(value) or is_other_syntax(value):
        return False
    if _IDENTIFIER.fullmatch(value):
        return not _FIELD_NAME.search(value) or looks_random(value)
    return any(map(str.isalnum, value)) and (value.isascii() or any(map(str.isdigit, value)))


def looks_like_password(value: str) -> bool:
    """Return whether a value is a password, where it could also be a word of a sentence or the name of a variable."""
    if len(value) < 6 or not may_be_password(value) or _TECHNICAL_TERM.match(value):
        return False
    if _IDENTIFIER.fullmatch(value):
        return looks_random(value)
    return value.isdigit() or has_letters_and_digits(value) or bool(re.search(r"[A-Za-z][!@#$%^&]+[A-Za-z]", value))


def _is_filled_in(value: str) -> bool:
    return not is_placeholder(value) and len(set(value)) > 6


def looks_random(value: str) -> bool:
    """Return whether a value is more than words, a variable's name or a path."""
    if "://" in value or not _is_filled_in(value):
        return False
    if _IDENTIFIER.fullmatch(value):
        changes = len(re.findall("[a-z][A-Z]", value))
        return changes * 4 >= len(value) or (len(value) >= 24 and changes * 6 >= len(value))
    return has_letters_and_digits(value)


def _is_words(run: str) -> bool:
    """Return whether letters are words run together. Random letters have half as many vowels."""
    return run.isalpha() and run.islower() and (len(run) < 24 or sum(map(run.count, "aeiou")) * 10 >= len(run) * 3)


def looks_like_key(value: str) -> bool:
    """Return whether a value in a vendor's format is filled in with more than words."""
    runs = re.findall(r"[A-Za-z0-9]+", value)
    long_run = any(len(run) >= 12 and not _is_words(run) for run in runs)
    # A key's alphabet can hold hyphens, so short runs still count where case and digits alternate.
    return _is_filled_in(value) and (long_run or len(re.findall(r"[a-z0-9][A-Z]|[0-9][A-Za-z]", value)) >= 3)


def is_generated(value: str) -> bool:
    """Return whether case and digits alternate as they do in no word or name."""
    turns = len(re.findall(r"(?=[a-z][A-Z0-9]|[0-9][A-Za-z]|[A-Z][0-9]|[A-Z]{2}[a-z])", value))
    return len(value) >= 12 and turns >= 4 and turns * 5 >= len(value)


def is_sequential(value: str) -> bool:
    """Return whether much of a value counts up, as in abc123def456: a person made it up."""
    folded = value.lower()
    # The second count is for a1b2c3d4.
    counts = (
        sum(ord(b) - ord(a) == 1 or a + b == "90" for a, b in pairs)
        for pairs in (pairwise(folded), zip(folded, folded[2:], strict=False))
    )
    return max(counts) * 5 >= (len(folded) - 1) * 2 or "12345678" in folded or "abcdefgh" in folded


_MADE_UP = (
    r"(?i)dummy|sample|fake|foobar|replace|insert|invalid|expired|notreal|not[_-]a[_-]|deadbeef"
    r"|(?:^|[_.-])(?:demo|mock|my|your|xxx+)(?:[_.-]|$)"
)
# The name says that the value is meant to be seen, unless it also calls it a secret.
_PUBLIC_NAME = (
    r"(?i)(?:public|publishable|anon|site|idempotency|cache|partition|sort|primary|foreign|page|next|cursor|sync"
    r"|continuation|csrf|verification|project|storage|search|client[_-]?(?:token|key)|instrumentation"
    r"|\b(?:spl|erc\d*|mint|contract)_)[\w-]*\W*$"
)
_SECRET_NAME = r"(?i)(?:passw(?:or)?d|secret|admin|private|account|api_?key)[\w-]*\W*$"
_IDENTIFIER_OR_EXAMPLE = r"(?i)(?:token|secret|credential|[^s]_key)[_-]?id\W*$|\b(?:example|sample|e\.g\.)[ :,]"
# A publishable key, an address, a hash, an encrypted value, or an attribute in code.
_PUBLIC_VALUE = (
    r"^(?:pk[_.-]|phc_|pub[0-9a-f_-]|sb_publishable_|0x[0-9a-fA-F]{40}$|arn:|sha\d+[:-]|\$2[aby]\$|\$argon|ENC\["
    r"|[A-Za-z_]+\.[A-Za-z_]+[.(])"
)
# Google's keys for web pages and apps identify a project, and are published with the page.
_CLIENT_SETTINGS = r"authDomain|messagingSenderId|mobilesdk_app_id|googleapis\.com/maps/api/js|/maps/embed|PUBLIC_"
_LINK_TO_A_FILE = (
    r"(?i)^[^?]*\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|mp[34]|mov|webm|wav|m3u8|pdf|woff2?|[ot]tf|css)\?"
    r"|[?&;]alt=media|^[^?]*/(?:images?|img|badges?|avatars?|thumbnails?)/"
)
_EXPIRING_LINK = r"(?i)[?&;](?:x-(?:amz|goog)-expires|expires|exp|se)="
# The permissions of an Azure shared access signature.
_WRITABLE_LINK = r"[?&;]sp=[a-z]*[wdca]"
_LINK_PARAMETER = r"(?i)(?:[?&;-]|u0026)(?:token|sig|signature|hmac|jwt|credential|key|(?:aws)?accesskeyid)=$"
_SHORTEST_SIGNATURE = 20
_SHORT_LIFE_SECONDS = 7 * 24 * 3600


def _from_base64(value: str) -> str:
    """Return the plain text that a value encodes, or nothing."""
    try:
        return base64.urlsafe_b64decode(value + "==").decode("ascii")
    except (ValueError, binascii.Error):
        return ""


def _is_public_jwt(value: str) -> bool:
    parts = value.split(".")
    if len(parts) == 3 and len(parts[2]) < _SHORTEST_SIGNATURE:
        return True
    try:
        claims: Any = json.loads(_from_base64([*parts, ""][1]))
        if claims.get("role") == "anon" or claims.get("iss") == "supabase-demo" or claims.get("sub") == "1234567890":
            return True
        # No clock is read: a token that lives for days has expired by the time that a skill is shared.
        return bool(claims["exp"] - claims.get("iat", claims.get("nbf")) <= _SHORT_LIFE_SECONDS)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return False


def _is_in_a_shared_link(before: str, after: str) -> bool:
    """Return whether the value only opens one file, or one link until it expires."""
    start = re.search(r"://[^\s\"'`<>]*+$", before[before.rfind("://") :])
    if not start or not has(_LINK_PARAMETER, start[0]):
        return False
    url = start[0] + re.split(r"[\s\"'`<>)]", after, maxsplit=1)[0]
    return (has(_LINK_TO_A_FILE, url) or has(_EXPIRING_LINK, url)) and not has(_WRITABLE_LINK, url)


def is_public(candidate: SecretCandidate, value: str, before: str, after: str) -> bool:
    """Return whether a value is a sample or is meant to be seen. `before` and `after` are the text around it."""
    if candidate.kind is SecretKind.PRIVATE_KEY:
        return len(value) < 60 or len(set(value)) < 20
    is_short_password = candidate.label is Label.PASSWORD and len(value) < 12
    if has(_MADE_UP, value) or after.startswith(("...", "…")) or (is_sequential(value) and not is_short_password):
        return True
    if candidate.vendor in {"", "aws", "jwt"} and _is_in_a_shared_link(before, after):
        return True
    match candidate.vendor:
        case "jwt":
            return _is_public_jwt(value)
        case "stripe":
            # The keys that Stripe's manual prints.
            return value[8:14] in {"4eC39H", "BQokik", "26PHem"}
        case "gcp" | "google":
            return value.startswith("AIza") and has(_CLIENT_SETTINGS, before[-300:] + after[:300])
    if candidate.label is Label.NONE:
        return False
    name = before[-60:].rpartition("\n")[2]
    is_named_public = has(_PUBLIC_NAME, name) and not has(_SECRET_NAME, name)
    if is_named_public or has(_IDENTIFIER_OR_EXAMPLE, name) or has(_PUBLIC_VALUE, value):
        return True
    return has(r"(?i)^[ -~]*(?:user|pass|secret|admin|test|token|key)[ -~]*$", _from_base64(value))
