"""Lines of a SKILL.md that a template left and nobody filled in."""

import re

from skillfolio.checks.rule import fact
from skillfolio.skill.model import Skill

_ITEM = re.compile(r"(?:[0-9]{1,9}[.)]|[-*+])(?:\s+|$)")
_MARKER = re.compile(r"(?:TODO|TBD|FIXME)(?:$|[:\s])|(?:(?:Step|Constraint|Skill) [0-9]+|Example (?:input|output))$")
# Each of these may also be the caption of what follows it.
_CAPTION = re.compile(r"(?:[0-9]{1,3}[.)]|(?:Step|Constraint|Skill|Example) [0-9]+[.:]?)")


@fact
def scaffold_lines(skill: Skill) -> tuple[int, ...]:
    body, first = skill.body, skill.frontmatter.body_line
    found = []
    for index, line in enumerate(body):
        text = line.strip()
        if item := _ITEM.match(text):
            text = text[item.end() :] or text
        if _MARKER.match(text) or (_CAPTION.fullmatch(text) and _stands_alone(body, index)):
            found.append(first + index)
    if not found:
        return ()
    entry = skill.entry
    spans = [(entry.line_at(block.start), entry.line_at(block.end)) for block in entry.fenced_blocks]
    fenced = {line for start, end in spans for line in range(start, end + 1)}
    return tuple(line for line in found if line not in fenced)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _stands_alone(body: list[str], index: int) -> bool:
    """It neither ends a wrapped sentence nor introduces something."""
    line, before = body[index], body[index - 1].rstrip() if index else ""
    follows_item = _ITEM.match(before.lstrip()) and _indent(before) >= _indent(line)
    after = next((body[at] for at in range(index + 1, len(body)) if body[at].strip()), "#")
    if _indent(after) > _indent(line):
        return False
    is_item, item_next = bool(_ITEM.match(line.lstrip())), bool(_ITEM.match(after.lstrip()))
    wrapped = before[-1:].isalnum() and not before.startswith("#") and not follows_item
    if is_item:
        return not after.lstrip().startswith(("```", "~~~")) and (
            not wrapped or (item_next and line.strip()[:-1] == "1")
        )
    return not wrapped and (after.startswith("#") or bool(_CAPTION.fullmatch(after.strip())))
