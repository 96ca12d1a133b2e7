"""Repairs to the frontmatter's fences."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.header import note
from skillfolio.migration.repairs.working import Edit, Working
from skillfolio.skill.editing import SavedText
from skillfolio.skill.frontmatter import FENCE, KEY

_MISPLACED = ("no-frontmatter", "frontmatter-not-first", "frontmatter-unclosed")
_HEADING = re.compile(r"#{1,6} \S")
_ALMOST_A_FENCE = re.compile(r"[ \t]*(?:-{2,}|[—–]+-?|\.\.\.)[ \t]*")


def closed_header(work: Working) -> SavedText | None:
    """Return the entry if both fences are where they belong."""
    return None if note(work.skill, *_MISPLACED) or _swallows_the_body(work) else work.text(work.skill.entry_name)


def drop_leading_blanks(work: Working) -> Iterator[Edit]:
    name = work.skill.entry_name
    if note(work.skill, "frontmatter-not-first") and (text := work.text(name)):
        first = next(index for index, line in enumerate(text.lines) if line.strip())
        summary = "Delete the blank lines before the frontmatter."
        yield Edit("blank-lines", "safe", name, (1,), summary, text.spliced(0, first, []))


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not line.startswith((" ", "\t", "#", "- ")) and not KEY.match(line)


def _swallows_the_body(work: Working) -> bool:
    """Whether the closing fence is missing, and a rule further down was taken for it."""
    if not note(work.skill, "invalid-yaml"):
        return False
    lines = work.skill.entry.head
    heading = next((index for index, line in enumerate(lines) if _HEADING.match(line)), len(lines))
    below = [line for line in lines[heading:] if line.strip() and not line.startswith("#")]
    return any(map(_is_prose, below)) and (_is_prose(below[0]) or not lines[heading - 1].strip())


def close_fence(work: Working) -> Iterator[Edit]:
    name = work.skill.entry_name
    if not (note(work.skill, "frontmatter-unclosed") or _swallows_the_body(work)) or not (text := work.text(name)):
        return
    lines, end = text.lines, 1
    for index, line in enumerate(lines[1:], 1):
        follows_a_gap = index > end and not line.startswith((" ", "\t"))
        if line.strip() and (_is_prose(line) or follows_a_gap or _ALMOST_A_FENCE.fullmatch(line)):
            break
        if line.strip() and not line.startswith("#"):
            end = index + 1
    if end > 1:
        mistyped = end < len(lines) and bool(_ALMOST_A_FENCE.fullmatch(lines[end]))
        closed = text.spliced(end, end + mistyped, [FENCE])
        yield Edit("close-fence", "risky", name, (1,), f"End the frontmatter after line {end}.", closed)
