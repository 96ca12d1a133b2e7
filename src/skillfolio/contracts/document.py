"""A parsed SKILL.md. Lines count from 1, and its text is already redacted."""

from typing import NamedTuple

from skillfolio.contracts.base import Payload


class Field(NamedTuple):
    value: str
    line: int


class Heading(NamedTuple):
    line: int
    level: int
    text: str


class CodeBlock(NamedTuple):
    first: int
    last: int
    language: str


class Document(Payload):
    kind = "document"
    producer = "inventory"

    text: str
    body_line: int
    # Nested keys are joined with dots.
    fields: dict[str, Field]
    headings: tuple[Heading, ...]
    code: tuple[CodeBlock, ...]
    # A letter for each block in order: a heading's level, p, i (item), c (code), r (table row).
    shape: str
    # Checksums of the long lines in the skill's other Markdown files.
    bundled_lines: tuple[int, ...]

    def value(self, *keys: str) -> str:
        """The first of these fields that has a value."""
        return next((self.fields[key].value for key in keys if key in self.fields and self.fields[key].value), "")

    def code_lines(self) -> set[int]:
        return {line for block in self.code for line in range(block.first, block.last + 1)}
