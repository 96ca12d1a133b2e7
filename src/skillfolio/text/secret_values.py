"""What a value is, judged by itself: a placeholder, a name, or something that was generated."""

import re
from itertools import pairwise

_PLACEHOLDER = re.compile(
    r"example|^your|[._-]your[_-]|[_-]here$|placeholder|change[_-]?me|redacted|x{6}|\*{3}|\.{3}|0{10}"
    r"|^[<{%\[]|^\$(?:[({]|[\w:.]+$)|[<{][\w-]++[>}]",
    re.IGNORECASE,
)
_STAND_IN_PASSWORDS = frozenset({"pass", "password", "passwd", "pwd", "secret", "token", "postgres", "test", "guest"})
_IDENTIFIER = re.compile(r"[A-Za-z_]++(?:[./:_-]++[A-Za-z]*+\d{0,2}+)*+")


def _is_filled_in(value: str) -> bool:
    return not _PLACEHOLDER.search(value) and len(set(value)) > 6


def is_password(value: str) -> bool:
    return not _PLACEHOLDER.search(value) and value.lower() not in _STAND_IN_PASSWORDS


def is_passphrase(value: str) -> bool:
    """Words run together, other than a label such as `newPassword`."""
    return value.isalpha() and is_password(value) and not re.search("(?i)pass|required|optional|hidden", value)


def looks_random(value: str) -> bool:
    """Whether a value is more than words, a variable's name or a path."""
    if "://" in value:
        return False
    if _IDENTIFIER.fullmatch(value):
        changes = len(re.findall("[a-z][A-Z]", value))
        return (changes * 4 >= len(value) or (len(value) >= 24 and changes * 6 >= len(value))) and _is_filled_in(value)
    return any(map(str.isalpha, value)) and any(map(str.isdigit, value)) and _is_filled_in(value)


def is_key(value: str) -> bool:
    """A key's alphabet can hold hyphens, so a short run still counts where case and digits are jumbled."""
    runs = re.findall(r"[A-Za-z0-9]+", value)
    long_run = any(len(run) >= 12 and not (run.isalpha() and run.islower()) for run in runs)
    return _is_filled_in(value) and (long_run or len(re.findall(r"[a-z0-9][A-Z]|[0-9][a-z]", value)) >= 3)


def is_jumbled(value: str) -> bool:
    """Whether case and digits alternate as they do in no word or name."""
    turns = len(re.findall(r"(?=[a-z][A-Z0-9]|[0-9][A-Za-z]|[A-Z][0-9]|[A-Z]{2}[a-z])", value))
    return turns >= 4 and turns * 5 >= len(value)


def is_typed_in_order(value: str) -> bool:
    """Whether much of it counts up, as in abc123def456: a person made it up."""
    folded = value.lower()
    steps = [ord(b) - ord(a) == 1 or a + b == "90" for a, b in pairwise(folded)]
    return sum(steps) * 5 >= len(steps) * 2 or "12345678" in folded or "abcdefgh" in folded
