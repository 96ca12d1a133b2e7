"""The frontmatter's fences, its blocks of lines, and the proof that an edit to it changed no value."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import yaml

from skillfolio.checks.facts.header import note
from skillfolio.contracts.decoding import decode
from skillfolio.migration.repairs.saved_text import SavedText
from skillfolio.migration.repairs.working import Edit, Working
from skillfolio.skill.frontmatter import MAX_KEYS, Frontmatter, read_frontmatter

FENCE = "---"
KEY = re.compile(r"([\w.-]+)[ \t]*[:：](.*)")

_FAULTS = {"no-frontmatter", "frontmatter-not-first", "frontmatter-unclosed", "invalid-yaml"}
_HEADING = re.compile(r"#{1,6} \S")
_ALMOST_A_FENCE = re.compile(r"[ \t]*(?:-{2,}|[—–]+-?|\.\.\.)[ \t]*")
# Building what a merge key names can take exponential time.
_MERGE = re.compile(r"<<[ \t]*+[:\n]|!!merge|yaml\.org")


def values_of(frontmatter: Frontmatter) -> dict[str, str]:
    return {key: field.value for key, field in frontmatter.fields.items()}


def strict_values(text: SavedText) -> dict[str, str] | None:
    """What a YAML parser reads, with no recovery. None if it fails, or a name or description is not text."""
    lines = decode(text.data).text.split("\n")
    read = read_frontmatter(lines)
    source = "\n".join(lines[1 : read.body_line - 2]) + "\n"
    if any(one.code in _FAULTS for one in read.notes) or _MERGE.search(source):
        return None
    try:
        loaded = yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except (yaml.YAMLError, ValueError):
        return None
    values = values_of(read)
    texts = [key for key in ("name", "description") if loaded.get(key) is not None]
    agrees = all(isinstance(loaded[key], str) and loaded[key].strip() == values.get(key) for key in texts)
    return values if agrees else None


def closed_header(work: Working) -> tuple[SavedText, int] | None:
    """The entry and the index of its closing fence, if both fences are where they belong."""
    skill = work.skill
    if note(skill, *_FAULTS - {"invalid-yaml"}) or not (text := work.text(skill.entry_name)):
        return None
    return None if _swallows_the_body(work) else (text, skill.frontmatter.body_line - 2)


def blocks(lines: Sequence[str], end: int) -> list[range]:
    """Each top-level key with the lines up to the next."""
    starts = [index for index in range(1, end) if KEY.match(lines[index])][:MAX_KEYS]
    return [range(start, stop) for start, stop in pairwise([*starts, end])]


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
    lines = work.skill.entry.lines[: work.skill.frontmatter.body_line - 2]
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
