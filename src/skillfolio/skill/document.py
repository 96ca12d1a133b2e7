"""From the bytes of a SKILL.md to its parsed, redacted document."""

import zlib
from collections.abc import Iterable

from skillfolio.contracts.decoding import UTF8, decode
from skillfolio.contracts.document import Document, Field
from skillfolio.secrets.detector import secret_spans
from skillfolio.secrets.redaction import redact
from skillfolio.skill.frontmatter import Note, read_frontmatter
from skillfolio.skill.outline import read_outline

# Shorter lines recur by chance.
TELLING_LINE_LENGTH = 40


def line_checksums(text: str) -> set[int]:
    return {zlib.crc32(line.encode()) for line in map(str.strip, text.split("\n")) if len(line) >= TELLING_LINE_LENGTH}


def parse_document(data: bytes, bundled_markdown: Iterable[bytes] = ()) -> tuple[Document, list[Note]]:
    text, encoding = decode(data)
    # Fields are read before redaction, whose mask would change their YAML.
    frontmatter = read_frontmatter(text.split("\n"))
    notes = frontmatter.notes
    if encoding != UTF8:
        notes.insert(0, Note("encoding", 1, f"It is saved as {encoding}, which some agents skip. Save it as UTF-8."))
    text = redact(text)
    outline = read_outline(text.split("\n")[frontmatter.body_line - 1 :], frontmatter.body_line)
    document = Document.model_construct(
        text=text,
        body_line=frontmatter.body_line,
        fields=_redacted_fields(frontmatter.fields),
        headings=tuple(outline.headings),
        code=tuple(outline.code),
        shape="".join(outline.shape),
        bundled_lines=tuple(sorted({line for file in bundled_markdown for line in line_checksums(decode(file).text)})),
    )
    return document, [note._replace(message=redact(note.message)) for note in notes]


def _redacted_fields(fields: dict[str, Field]) -> dict[str, Field]:
    # One search of them all is the usual case; a secret is rare.
    if not secret_spans("\n".join(f"{key}: {field.value}" for key, field in fields.items())):
        return fields
    return {redact(key): _redacted(key, field) for key, field in fields.items()}


def _redacted(key: str, field: Field) -> Field:
    # The key is part of the evidence: `api_key: …` makes its value a secret.
    prefix = f"{redact(key)}: "
    return Field(redact(prefix + field.value)[len(prefix) :], field.line)
