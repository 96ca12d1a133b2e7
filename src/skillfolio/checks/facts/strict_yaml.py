"""Valid YAML that StrictYAML, the parser of the specification's validator, refuses."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

from skillfolio.skill.frontmatter import LOADER


class Fault(NamedTuple):
    line: int
    what: str
    fix: str


def strict_yaml_fault(text: str) -> Fault | None:
    """Return the first fault. The text must already have been read within the limits on size and depth."""
    with suppress(yaml.YAMLError):
        # Aliases are ruled out first, so that the tree is no larger than the text.
        return next(_syntax_faults(text), None) or next(_mapping_faults(yaml.compose(text, LOADER)), None)
    return None


def _syntax_faults(text: str) -> Iterator[Fault]:
    for token in yaml.scan(text, LOADER):
        line = token.start_mark.line + 1
        if isinstance(token, yaml.FlowSequenceStartToken | yaml.FlowMappingStartToken):
            yield Fault(line, "a list or mapping in brackets", "Put the value in quotes, or write one item a line.")
        elif isinstance(token, yaml.AnchorToken | yaml.AliasToken | yaml.TagToken):
            yield Fault(line, "anchors, aliases and tags", "Write the value out, in quotes.")


def _mapping_faults(node: yaml.Node | None) -> Iterator[Fault]:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _mapping_faults(item)
    elif isinstance(node, yaml.MappingNode):
        keys, columns = set(), set()
        for key, value in node.value:
            if str(key.value) in keys:
                yield Fault(key.start_mark.line + 1, "a repeated key", "Keep one of them.")
            keys.add(str(key.value))
            columns.update([value.start_mark.column] if isinstance(value, yaml.MappingNode) else [])
            if len(columns) > 1:
                yield Fault(value.start_mark.line + 1, "uneven indentation", "Indent it as the mapping above it.")
            yield from _mapping_faults(value)
