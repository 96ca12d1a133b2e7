"""Untrusted text, made safe to show."""

import os
import re
from functools import cache
from pathlib import Path

# Control characters, and those that reorder or hide text.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)
# A slash or a backslash, also as JSON and URLs escape them.
_SLASH = r"(?:[\\/]{1,4}+|%2[Ff]|%5[Cc])"
# A name holds spaces only where the path goes on after it.
_USER = r"(?:[A-Z][\w.-]{0,30}+(?: [A-Z][\w.-]{0,30}+){1,2}(?=[\\/])|(?:(?!%2[Ff]|%5[Cc])[^\s/\\\"'`)])++)"
_WINDOWS_DRIVE = r"(?:\b[A-Za-z](?::|%3[Aa])|(?<![\w.~])(?:/mnt|/cygdrive|/host_mnt|/run/desktop/mnt/host)?/[A-Za-z])"
_ABOVE_HOME = r"(?:/var|/usr|/export|/mnt|/nfs|/data|/System/Volumes/Data|/Volumes/[\w -]{1,40}+)?"
_HOME = re.compile(
    rf"{_WINDOWS_DRIVE}{_SLASH}(?i:Users|Documents and Settings){_SLASH}{_USER}"
    rf"|(?:\\\\|//)wsl(?:\$|\.localhost){_SLASH}[\w.-]{{1,40}}+{_SLASH}home{_SLASH}{_USER}"
    rf"|(?<![\w.~]){_ABOVE_HOME}(?:\\?/|%2[Ff])(?:home|Users)(?:\\?/|%2[Ff]){_USER}"
    r"|(?<![\w.~])(?:/var)?/root(?=/)|(?<![\w.~/])~[a-z][\w-]{1,30}+(?=/\.|/[\w-]{1,60}+/)"
    # Agents name a project's folder by its path, with hyphens for slashes.
    r"|(?<=[\\/])(?:[A-Za-z]-|-mnt-[a-z])?-(?:Users|home)-\w++"
)
# Each of those holds this. It starts at a mark and looks back, which is much quicker than starting at every letter.
_HOME_HINT = re.compile(r"[-/\\%~](?:(?<=home.)|(?<=(?i:sers).)|(?<=(?i:ettings).)|(?<=/root/)|(?<=~)[a-z])")


def printable(text: str) -> str:
    """One line, in which whatever could steer a terminal is spelled out."""
    if text.isprintable() and "  " not in text:
        return text
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], re.sub(r"[ \t\n]+", " ", text))


def may_style() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def without_home(text: str) -> str:
    """With this user's home folder, and any path shaped like another's, as `~`."""
    if not _may_hold_home(text):
        return text
    for home in _own_homes().values():
        text = home.sub("~", text)
    return _HOME.sub("~", text)


def lines_without_home(text: str) -> str:
    """The same for a long text, of which only the lines that may hold a home path are searched."""
    return "\n".join(map(without_home, text.split("\n"))) if _may_hold_home(text) else text


def _may_hold_home(text: str) -> bool:
    if "/" not in text and "\\" not in text and "%" not in text:
        return False
    return any(map(text.__contains__, _own_homes())) or _HOME_HINT.search(text) is not None


@cache
def _own_homes() -> dict[str, re.Pattern[str]]:
    homes = sorted({str(Path.home()), str(Path.home().resolve())} - {"/"}, key=len, reverse=True)
    return {home: re.compile(rf"(?<![\w.~]){re.escape(home)}(?![\w-])") for home in homes}


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: list[str] | tuple[str, ...], limit: int = 4) -> str:
    """`a, b and c`, or `a, b, c and 7 more`."""
    shown = list(items) if len(items) <= limit else [*items[: limit - 1], f"{len(items) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
