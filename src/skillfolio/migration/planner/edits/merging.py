"""A first merge of two skills without a model: section by section, with the triggers of both."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.migration.plan import Handover
from skillfolio.migration.planner.edits.absorbing import with_triggers_of
from skillfolio.skill.editing import with_fields
from skillfolio.skill.losses import PageComparison, Renames
from skillfolio.skill.sections import Section
from skillfolio.skill.text_file import TextFile


def merged(kept: TextFile, other: TextFile, move: Handover) -> TextFile:
    """Add what only `other` has: under the same heading if there is one, else under its parent's, else at the end."""
    renames, lines = Renames({move.skill.name: move.keeper.name}), kept.text.rstrip("\n").split("\n")
    added: dict[int, list[str]] = defaultdict(list)
    for loss in PageComparison(other.sections, kept.sections, renames, explain=True).losses():
        section, own = loss.section, {line for line, change in loss.changes.items() if change != "moved"}
        blocks = [line for block in _blocks(section, own) for line in ("", *block)]
        if namesake := kept.sections[0] if section.is_opening else _titled(section.title, kept.sections):
            added[_end(namesake, lines)] += blocks
        elif own and section.heading:
            parent = _titled(section.parent, kept.sections)
            end = _end(_last_under(parent, kept.sections), lines) if parent else len(lines) + 1
            added[end] += ["", other.lines[section.heading - 1], *blocks]
    for end in sorted(added, reverse=True):
        lines[end:end] = added[end]
    result = TextFile(kept.name, "\n".join([*lines, ""]).encode())
    description, about = (file.frontmatter.values.get("description", "") for file in (kept, other))
    if (longer := with_triggers_of([about], move.keeper.name, description)) != description:
        with suppress(SkillfolioError):
            return with_fields(result, move.keeper.id, {"description": longer})
    return result


def _titled(title: str, sections: Sequence[Section]) -> Section | None:
    return next((section for section in sections[1:] if section.title.casefold() == title.casefold()), None)


def _last_under(parent: Section, sections: Sequence[Section]) -> Section:
    last, titles = parent, {parent.title}
    for section in sections[sections.index(parent) + 1 :]:
        if section.parent not in titles:
            break
        last, titles = section, titles | {section.title}
    return last


def _end(section: Section, lines: Sequence[str]) -> int:
    """Return the number of the section's last line with text, or of the line before an empty one."""
    filled = [number for number, line in section.text.items() if line.strip()]
    return max([*filled, section.heading or 0]) or min(section.text, default=len(lines) + 1) - 1


def _blocks(section: Section, wanted: Collection[int]) -> Iterator[list[str]]:
    """Yield each paragraph, list or code block that has a wanted line, whole."""
    block: dict[int, str] = {}
    for number, line in (*section.text.items(), (0, "")):
        if line.strip() or number in section.code_lines:
            block[number] = line
            continue
        if not block.keys().isdisjoint(wanted):
            yield list(block.values())
        block = {}
