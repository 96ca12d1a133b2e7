"""The state of the frontmatter: its faults, what StrictYAML refuses, and descriptions that name no task."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

from skillfolio.checks.rule import fact
from skillfolio.skill.frontmatter import LOADER, Note
from skillfolio.skill.model import Skill


def note(skill: Skill, *codes: str) -> Note | None:
    """The reader's first note with one of these codes. A file that could not be read or checked out has none."""
    if skill.entry_name in skill.unread or skill.header_fault:
        return None
    return next((note for note in skill.frontmatter.notes if note.code in codes), None)


def breakage(skill: Skill) -> Note | None:
    """Why it was not found, or not parsed."""
    return note(skill, "no-frontmatter", "frontmatter-unclosed", "invalid-yaml")


@fact
def is_sound(skill: Skill) -> bool:
    """Whether it was found and parsed. Where not, whatever seems wrong with a field has that one cause."""
    return skill.entry_name not in skill.unread and not (skill.header_fault or breakage(skill))


def text_of(skill: Skill, key: str) -> str:
    """Empty unless the frontmatter is sound and YAML reads this field as text."""
    return skill.value(key) if is_sound(skill) and skill.frontmatter.kinds.get(key) == "text" else ""


def is_manual(value_of_switch: str) -> bool:
    """Whether `disable-model-invocation` keeps the agent from choosing the skill by its description."""
    return value_of_switch.lower() in {"true", "yes", "on", "1"}


class StrictYamlFault(NamedTuple):
    line: int
    what: str
    fix: str


def strict_yaml_fault(text: str) -> StrictYamlFault | None:
    """Return the first fault. The text must already have been read within the limits on size and depth."""
    with suppress(yaml.YAMLError):
        # Aliases are ruled out first, so that the tree is no larger than the text.
        return next(_syntax_faults(text), None) or next(_mapping_faults(yaml.compose(text, LOADER)), None)
    return None


def _syntax_faults(text: str) -> Iterator[StrictYamlFault]:
    for token in yaml.scan(text, LOADER):
        line = token.start_mark.line + 1
        if isinstance(token, yaml.FlowSequenceStartToken | yaml.FlowMappingStartToken):
            yield StrictYamlFault(
                line, "a list or mapping in brackets", "Put the value in quotes, or write one item a line."
            )
        elif isinstance(token, yaml.AnchorToken | yaml.AliasToken | yaml.TagToken):
            yield StrictYamlFault(line, "anchors, aliases and tags", "Write the value out, in quotes.")


def _mapping_faults(node: yaml.Node | None) -> Iterator[StrictYamlFault]:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _mapping_faults(item)
    elif isinstance(node, yaml.MappingNode):
        keys, columns = set(), set()
        for key, value in node.value:
            if str(key.value) in keys:
                yield StrictYamlFault(key.start_mark.line + 1, "a repeated key", "Keep one of them.")
            keys.add(str(key.value))
            columns.update([value.start_mark.column] if isinstance(value, yaml.MappingNode) else [])
            if len(columns) > 1:
                yield StrictYamlFault(
                    value.start_mark.line + 1, "uneven indentation", "Indent it as the mapping above it."
                )
            yield from _mapping_faults(value)


_EMPTY_PURPOSE = re.compile(
    r"\W*(?:(?:todo|tbd)\s*(?:[:\]—]|- |$)|replace with|description (?:goes|of))"
    r"|(?:\W*\b(?:an?|the|helps?|helpful|useful|general|does|with|for|various|many|all|any|some|and|you|skill"
    r"|assistant|helper|things|stuff|tasks|anything|purpose)\b)*\W*$",
    re.IGNORECASE,
)


def names_no_task(description: str) -> bool:
    """Return whether a description is a placeholder, or has only words such as "helps with things"."""
    return bool(_EMPTY_PURPOSE.match(description[:2000]))
