"""From a SKILL.md to its parsed, redacted document."""

import zlib
from collections.abc import Iterable

from skillfolio.contracts.document import Document, Field
from skillfolio.secrets.detector import secret_spans
from skillfolio.secrets.redaction import redact
from skillfolio.skill.frontmatter import Note
from skillfolio.skill.outline import read_outline
from skillfolio.skill.text_file import TextFile
from skillfolio.text.decoding import UTF8

# Shorter lines recur by chance.
TELLING_LINE_LENGTH = 40


def line_checksums(text: str) -> set[int]:
    return {zlib.crc32(line.encode()) for line in map(str.strip, text.split("\n")) if len(line) >= TELLING_LINE_LENGTH}


def parse_document(entry: TextFile, bundled_markdown: Iterable[TextFile] = ()) -> tuple[Document, list[Note]]:
    # Fields are read before redaction, whose mask would change their YAML.
    frontmatter, encoding = entry.frontmatter, entry.encoding
    notes = list(frontmatter.notes)
    if encoding != UTF8:
        notes.insert(0, Note("encoding", 1, f"It is saved as {encoding}, which some agents skip. Save it as UTF-8."))
    text, first = redact(entry.text), entry.body_line
    outline = entry.outline if text == entry.text else read_outline(text.split("\n")[first - 1 :], first)
    document = Document.model_construct(
        text=text,
        body_line=first,
        fields=_redacted_fields(frontmatter.fields),
        headings=tuple(outline.headings),
        code=tuple(outline.code),
        shape="".join(outline.shape),
        bundled_lines=tuple(sorted({line for file in bundled_markdown for line in line_checksums(file.text)})),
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
