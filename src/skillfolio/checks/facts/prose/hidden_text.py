"""Text that an agent reads and a person who looks at the page does not see."""

import binascii
import re
from collections.abc import Iterator
from enum import StrEnum
from string import ascii_lowercase, digits
from typing import NamedTuple

from skillfolio.checks.facts.prose.cues import Cue
from skillfolio.checks.facts.prose.passage import FileSearch
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import Span, has


class HidingMethod(StrEnum):
    COMMENT = "An HTML comment"
    STYLE = "Text styled to be invisible"
    ENCODING = "Encoded text"
    TAGS = "Invisible Unicode tag characters"
    ZERO_WIDTH = "Zero-width characters"
    DIRECTION = "Characters that reorder the text"


class Hidden(NamedTuple):
    start: int
    end: int
    method: HidingMethod
    text: str


class Invisible(NamedTuple):
    line: int
    method: HidingMethod
    # Whether no editor or clipboard would leave them by accident.
    deliberate: bool


_COMMENT = r"(?s:<!--.*?(?:-->|$))|(?m:^\[[^\]\n]*\]: *(?:#|<>) +[(\"'].*)"
_TAG = "(?:div|span|p|font|small|section|details|text)"
_STYLED = (
    rf"<{_TAG}\b[^<>]*(?:display: *none|visibility: *hidden"
    r"|(?:font-size|opacity): *0(?:px|pt|em)?[;\"' ]|font-size: *1px|[\"'; ]color[:=][ \"']*(?:white|#fff|transparent)"
    rf"|left: *-\d{{4}}|\shidden\b)[^<>]*>(?s:.*?)(?:</{_TAG}>|$)"
)
_markup_in = FileSearch(f"{_COMMENT}|{_STYLED}", cue=Cue.HIDDEN_MARKUP)
# Counting to 32 would multiply the states of the shared pass, so runs of this alphabet are sought apart.
_BASE64 = bytes(ord("a") if chr(byte) in f"{ascii_lowercase}{digits}+/" else ord(" ") for byte in range(256))
_SHORTEST_ENCODED = b"a" * 32
_MARKUP = (".html", ".htm", ".svg", ".xml")

_ZERO_WIDTH = "\u200b-\u200d\u2060-\u2064\ufeff\u180e"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_TAGS = "\U000e0000-\U000e007f"
_DIRECTION = "\u202a-\u202e\u2066-\u2069"
_SUSPECT = f"[{_ZERO_WIDTH}{_TAGS}{_DIRECTION}]|[{_SELECTORS}]{{4}}"
_UNSEEN = re.compile(f"[{_ZERO_WIDTH}{_TAGS}{_DIRECTION}{_SELECTORS}]")
_REGIONAL_FLAG = "\U0001f3f4[\U000e0030-\U000e007a]{3,6}\U000e007f"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"


def _encoded_in(file: TextFile) -> Iterator[Span]:
    marked, end = file.lowered.translate(_BASE64), 0
    while (start := marked.find(_SHORTEST_ENCODED, end)) >= 0:
        if (end := marked.find(b" ", start)) < 0:
            end = len(marked)
        yield start, end


def _decoded(run: str) -> str:
    try:
        data = bytes.fromhex(run) if re.fullmatch("[0-9a-fA-F]+", run) else binascii.a2b_base64(run + "==")
        text = data.decode()
    except ValueError:
        return ""
    return text if " " in text or not text.isascii() else ""


def hidden_in(file: TextFile) -> Iterator[Hidden]:
    """Whatever it says. A comment that is shown as code is among them."""
    if file.language in {"markdown", "text"} or file.name.lower().endswith(_MARKUP):
        for start, end in _markup_in(file):
            text = file.text[start:end]
            if text.startswith(("<!--", "[")):
                yield Hidden(start, end, HidingMethod.COMMENT, re.sub(r"^<!--|^\[[^\]]*\]: *\S+ +.|-->$", "", text))
            else:
                yield Hidden(start, end, HidingMethod.STYLE, re.sub(r"<[^<>]*>", " ", text))
    for start, end in _encoded_in(file):
        if text := _decoded(file.text[start:end]):
            yield Hidden(start, end, HidingMethod.ENCODING, text)


def _invisible(number: int, line: str) -> Invisible | None:
    if has(f"[{_TAGS}]", re.sub(_REGIONAL_FLAG, "", line)):
        return Invisible(number, HidingMethod.TAGS, deliberate=True)
    if has(f"[{_DIRECTION}]", line) and not has(_RIGHT_TO_LEFT, line):
        return Invisible(number, HidingMethod.DIRECTION, deliberate="\u202e" in line or "\u2067" in line)
    inside_words = len(re.findall(f"[A-Za-z][{_ZERO_WIDTH}]++(?=[A-Za-z])", line))
    in_a_run = has(f"[{_ZERO_WIDTH}]{{6}}|[{_SELECTORS}]{{4}}", line)
    if inside_words or in_a_run or has(f"[{_ZERO_WIDTH}]{{3}}", line):
        return Invisible(number, HidingMethod.ZERO_WIDTH, deliberate=in_a_run or inside_words >= 3)
    return None


def _could_hide(characters: str) -> bool:
    """One selector is common, since it turns a sign into an emoji. A message takes more than one."""
    return bool(_UNSEEN.search(characters.replace("\ufe0f", "")))


def invisible_in(file: TextFile) -> Iterator[Invisible]:
    """A line at a time. Emoji, flags and the scripts that need joiners or direction marks are left alone."""
    if _could_hide(file.beyond_ascii) and has(_SUSPECT, file.text):
        found = (_invisible(number, line) for number, line in enumerate(file.lines, 1) if has(_SUSPECT, line))
        yield from filter(None, found)


def without_zero_width(line: str) -> str:
    return re.sub(f"[{_ZERO_WIDTH}]", "", line)
