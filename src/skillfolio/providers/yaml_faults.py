"""The ways in which a frontmatter is not valid YAML. Loaders differ in which of them they repair."""

import json
import re
from collections.abc import Iterator

from skillfolio.providers.description import LoadFault
from skillfolio.skill.frontmatter import FENCE, Frontmatter, read_frontmatter

_PLAIN_VALUE = re.compile(r"(\s*[\w.-]+: +)([^\s\"'|>#].*)")
_COLON = re.compile(r":(\s|$)")
_RESERVED = "[{@`*%"
_QUOTE = "Quote the value."
_REASONS = {
    LoadFault.UNQUOTED_COLON: ("has a colon in an unquoted value", _QUOTE),
    LoadFault.UNQUOTED_SIGN: ("is not valid YAML", _QUOTE),
    LoadFault.TAB_INDENT: ("is indented with a tab", "Indent with spaces."),
}


def yaml_faults(frontmatter: Frontmatter, head: list[str]) -> Iterator[tuple[LoadFault, tuple[str, str]]]:
    """Yield each fault, with what is wrong and the fix. `head` begins with the opening fence."""
    yield from _repeated_keys(frontmatter)
    note = next((note for note in frontmatter.notes if note.code == "invalid-yaml"), None)
    if note is None:
        return
    if frontmatter.past_limit:
        cause, _, fix = note.message.partition(". ")
        yield LoadFault.INVALID_YAML, (f"{cause}.", fix)
        return
    repairs = _repairs(head)
    for fault, at in {fault: at for at, (fault, _) in reversed(repairs.items())}.items():
        yield fault, (f"Line {at + 1} {_REASONS[fault][0]}.", _REASONS[fault][1])
    if not _is_valid([repairs[at][1] if at in repairs else line for at, line in enumerate(head)][1:]):
        yield LoadFault.INVALID_YAML, (f"Line {note.line} is not valid YAML.", "Quote values; indent with spaces.")


def _repairs(head: list[str]) -> dict[int, tuple[LoadFault, str]]:
    """Return, by index, each line that quotes or spaces would mend: its fault, and the line mended."""
    repairs = {}
    for at, line in enumerate(head):
        plain = _PLAIN_VALUE.fullmatch(line.rstrip())
        if line.startswith("\t"):
            repairs[at] = LoadFault.TAB_INDENT, line.expandtabs(2)
        elif plain and not _is_valid([line.strip()]):
            is_colon = plain[2][0] not in _RESERVED and _COLON.search(plain[2])
            fault = LoadFault.UNQUOTED_COLON if is_colon else LoadFault.UNQUOTED_SIGN
            repairs[at] = fault, plain[1] + json.dumps(plain[2], ensure_ascii=False)
    return repairs


def _is_valid(lines: list[str]) -> bool:
    return not read_frontmatter([FENCE, *lines, FENCE]).has_note("invalid-yaml")


def _repeated_keys(frontmatter: Frontmatter) -> Iterator[tuple[LoadFault, tuple[str, str]]]:
    seen = set()
    for key in (key for key in frontmatter.keys if not key.is_nested):
        if key.name in seen:
            reason = (f"Line {key.line} repeats an earlier key.", "Keep one of the two.")
            yield LoadFault.REPEATED_KEY, reason
            if key.name in {"name", "description"}:
                yield LoadFault.REPEATED_NAME_OR_DESCRIPTION, reason
        seen.add(key.name)
