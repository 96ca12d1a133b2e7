"""Judge a value by itself: a placeholder, a name, a password that a person chose, or a generated key."""

import re
from itertools import pairwise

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
