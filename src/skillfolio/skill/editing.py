"""Edits to a file and its frontmatter that leave every other byte as it was saved."""

import codecs
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import yaml

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.frontmatter import LOADER
from skillfolio.skill.text_file import TextFile
from skillfolio.text.decoding import GUESSED
from skillfolio.text.display import shorten

# The line ends that `decode` knows, so that its line numbers hold here.
_LINE_END = re.compile(r"(\r\r\n|\r\n|\r|\n)")
_WIDE = {"UTF-16": ("utf-16-le", "utf-16-be"), "UTF-32": ("utf-32-le", "utf-32-be")}
_PLAIN = re.compile(r"[a-z]{4}[a-z0-9-]*|\d{4}-\d\d-\d\d")
_YAML_WORDS = {"true", "false", "null"}


@dataclass(frozen=True)
class SavedText:
    lines: tuple[str, ...]
    # One fewer than the lines.
    ends: tuple[str, ...]
    codec: str
    mark: str

    @classmethod
    def of(cls, file: TextFile) -> "SavedText | None":
        """None if it would not be written back as it was read. A byte that is not UTF-8 becomes a surrogate."""
        data, codec = file.data, "utf-8"
        if wide := _WIDE.get(file.encoding):
            is_big = data.startswith((codecs.BOM_UTF16_BE, b"\0"))
            codec = wide[is_big]
        try:
            text = data.decode(codec, "strict" if wide else "surrogateescape")
        except UnicodeError:
            return None
        if "\0" in text:
            return None
        bare = text.lstrip("\ufeff")
        parts = _LINE_END.split(bare)
        return cls(tuple(parts[::2]), tuple(parts[1::2]), codec, text[: len(text) - len(bare)])

    @property
    def data(self) -> bytes:
        text = "".join(line + end for line, end in zip(self.lines, (*self.ends, ""), strict=True))
        return (self.mark + text).encode(self.codec, "surrogateescape")

    def spliced(self, start: int, stop: int, lines: list[str]) -> "SavedText":
        """With these in place of `lines[start:stop]`. A new line ends as its neighbour does."""
        old = self.ends[start:stop]
        usual = self.ends[min(start, len(self.ends) - 1)] if self.ends else "\n"
        count = len(old) + len(lines) - (stop - start)
        ends = (*self.ends[:start], *(*old, *[usual] * count)[:count], *self.ends[stop:])
        return replace(self, lines=(*self.lines[:start], *lines, *self.lines[stop:]), ends=ends)


def key_blocks(file: TextFile) -> list[tuple[str, range]]:
    """Return each top-level key of the frontmatter, with the indexes of the lines up to the next."""
    keys = [key for key in file.frontmatter.keys if not key.is_nested]
    spans = pairwise([*(key.line - 1 for key in keys), len(file.head)])
    return [(key.name, range(*span)) for key, span in zip(keys, spans, strict=True)]


def strict_values(text: SavedText) -> dict[str, str] | None:
    """Return what a YAML parser reads, with no recovery. None if it fails, or a name or description is not text."""
    file = TextFile(ENTRY, text.data)
    if file.frontmatter.has_note("no-frontmatter", "frontmatter-not-first", "frontmatter-unclosed", "invalid-yaml"):
        return None
    source = "\n".join(file.head[1:]) + "\n"
    try:
        # Building what a merge key names can take exponential time.
        if any(map(_may_merge, yaml.parse(source, LOADER))):
            return None
        loaded = yaml.load(source, LOADER) or {}
    except (yaml.YAMLError, ValueError):
        return None
    values = file.frontmatter.values
    texts = [key for key in ("name", "description") if loaded.get(key) is not None]
    agrees = all(isinstance(loaded[key], str) and loaded[key].strip() == values.get(key) for key in texts)
    return values if agrees else None


def _may_merge(event: yaml.Event) -> bool:
    return getattr(event, "value", "").strip() == "<<" or getattr(event, "tag", "") == "tag:yaml.org,2002:merge"


def with_value(line: str, value: str) -> str | None:
    """Return a `key: value` line with another value, in the same quotes and before the same comment."""
    try:
        # A byte of another encoding becomes one character, so that columns hold.
        tokens = list(yaml.scan(line.encode(errors="replace"), LOADER))
    except yaml.YAMLError:
        return None
    colon = next((token for token in tokens if isinstance(token, yaml.ValueToken)), None)
    # The ends of the mapping and of the stream come last.
    if colon is None or (last := tokens[-3]).end_mark.line:
        return None
    if (style := getattr(last, "style", None)) in {"'", '"'}:
        value = style + value.strip('"') + style
    return f"{line[: colon.end_mark.column]} {value}{line[last.end_mark.column :]}"


def in_encoding_of(file: TextFile, line: str) -> str:
    """Return a new line for a file. One in a code page, which can only be guessed, takes nothing but ASCII."""
    if line.isascii() or file.encoding != GUESSED:
        return line
    cause = f"“{shorten(line, 60)}” cannot be added to a file whose encoding is unknown."
    raise SkillfolioError(cause, "Save the skill's files as UTF-8, and plan again.")


def _saved(file: TextFile, skill: str) -> SavedText:
    if (text := SavedText.of(file)) is None:
        raise SkillfolioError(f"The SKILL.md of {skill} cannot be edited without harm.", "Save it as UTF-8 first.")
    return text


def with_fields(file: TextFile, skill: str, values: Mapping[str, str]) -> TextFile:
    """Put each field in place of its old lines, or else last. The result is read back as a check."""
    text, expected = _saved(file, skill), {**file.frontmatter.values, **values}
    unfit = SkillfolioError(f"The frontmatter of {skill} cannot be edited safely.", "Mend it with `skillfolio fix`.")
    if file.frontmatter.has_note("no-frontmatter", "frontmatter-unclosed"):
        raise unfit
    for key, value in values.items():
        old = dict(key_blocks(file)).get(key, range(len(file.head), len(file.head)))
        stop = old.stop
        while stop > old.start + 1 and text.lines[stop - 1][:1] in {"", "#"}:
            stop -= 1
        is_plain = _PLAIN.fullmatch(value) and value not in _YAML_WORDS
        line = f"{key}: {value if is_plain else json.dumps(value, ensure_ascii=False)}"
        text = text.spliced(old.start, stop, [in_encoding_of(file, line)])
        file = TextFile(file.name, text.data)
    if file.frontmatter.values != expected:
        raise unfit
    return file


def with_lines(file: TextFile, skill: str, lines: list[str], *, first: bool = False) -> bytes:
    """Add lines after a blank line, at the end of the body or at its start."""
    text = _saved(file, skill)
    added = ["", *(in_encoding_of(file, line) for line in lines)]
    if first and (at := file.body_line - 1) < len(text.lines):
        return text.spliced(at, at, added + [""] * bool(text.lines[at].strip())).data
    last = len(text.lines) - 1
    return text.spliced(last, last + 1, [*filter(None, text.lines[last:]), *added, ""]).data
