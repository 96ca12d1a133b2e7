"""A SKILL.md's frontmatter, read as YAML reads it, and recovered where YAML gives up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import yaml

from skillfolio.contracts.document import Field
from skillfolio.contracts.limits import in_force
from skillfolio.skill.yaml_limits import PastLimit, gauged

FENCE = "---"
# Of a frontmatter that is not valid YAML, this many fields are recovered.
_MAX_KEYS = 1000

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_RESOLVER = yaml.resolver.Resolver()
# Only for frontmatter that YAML refuses.
KEY = re.compile(r"([\w.-]+)[ \t]*[:：](.*)")
_YAML_BREAKS = re.compile("[\n\x85\u2028\u2029]")
_KINDS = {"int": "number", "float": "number", "bool": "yes or no", "timestamp": "date", "null": "null"}
_TEXT_FIELDS = ("name", "description")


class Note(NamedTuple):
    code: str
    line: int
    message: str


class Bounds(NamedTuple):
    """Where the frontmatter lies, as indexes into a file's lines."""

    # The opening fence.
    start: int
    # The closing fence. If there is none: the first blank line, or the end of the file.
    end: int
    is_closed: bool

    @property
    def body_line(self) -> int:
        return self.end + 1 + self.is_closed


class Key(NamedTuple):
    name: str
    line: int
    is_nested: bool


@dataclass
class Frontmatter:
    # Nested keys are joined with dots, list items with commas; every value is text, as it was typed.
    fields: dict[str, Field] = field(default_factory=dict)
    body_line: int = 1
    notes: list[Note] = field(default_factory=list)
    # What YAML reads each key as, mappings included: text, number, list and so on.
    kinds: dict[str, str] = field(default_factory=dict)
    # Whether its `invalid-yaml` note is about a limit, which no quoting would mend.
    past_limit: bool = False
    # Each key outside a list, in order, with any that are repeated.
    keys: list[Key] = field(default_factory=list)

    @property
    def values(self) -> dict[str, str]:
        return {key: field.value for key, field in self.fields.items()}

    def has_note(self, *codes: str) -> bool:
        return any(note.code in codes for note in self.notes)


class _Entry(NamedTuple):
    key: str
    value: str
    line: int
    kind: str
    # The last part of its key. Empty within a list.
    own_key: str


@dataclass
class _Container:
    path: str
    is_mapping: bool
    # Whether it is a list or lies in one.
    in_list: bool
    key: str | None = None
    key_line: int = 0


def find_bounds(lines: Sequence[str]) -> Bounds | None:
    """Return None if the first line that is not blank is no fence."""
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines[start].rstrip() != FENCE:
        return None
    rest = range(start + 1, len(lines))
    if end := next((index for index in rest if lines[index].rstrip() == FENCE), None):
        return Bounds(start, end, True)
    return Bounds(start, next((index for index in rest if not lines[index].strip()), len(lines)), False)


def read_frontmatter(lines: list[str]) -> Frontmatter:
    if (bounds := find_bounds(lines)) is None:
        message = "It has no frontmatter, so most agents skip it. Begin the file with a name and a description."
        return Frontmatter(notes=[Note("no-frontmatter", 1, message)])
    found = Frontmatter(body_line=bounds.body_line)
    if bounds.start:
        message = "Blank lines come before the frontmatter, so some agents do not find it. Delete them."
        found.notes.append(Note("frontmatter-not-first", 1, message))
    if not bounds.is_closed:
        message = "The frontmatter never ends. Close it with a line that holds only ---."
        found.notes.append(Note("frontmatter-unclosed", bounds.start + 1, message))
    _read_fields(lines[bounds.start + 1 : bounds.end], bounds.start + 2, found)
    return found


def _read_fields(lines: list[str], first_line: int, found: Frontmatter) -> None:
    try:
        entries = _entries("\n".join(lines), first_line)
    except yaml.YAMLError as error:
        entries = _recover(lines, first_line, found, error if isinstance(error, PastLimit) else None)
    kinds = {entry.key: entry for entry in entries}
    found.fields = {key: Field(entry.value, entry.line) for key, entry in kinds.items() if entry.kind != "mapping"}
    found.kinds = {key: entry.kind for key, entry in kinds.items()}
    found.keys = [Key(entry.own_key, entry.line, entry.own_key != entry.key) for entry in entries if entry.own_key]
    for key in _TEXT_FIELDS:
        entry = kinds.get(key)
        if entry and entry.kind != "text":
            message = f"YAML reads `{key}` as a {entry.kind}, not as text. Put the value in quotes."
            found.notes.append(Note("field-not-text", entry.line, message))
        if entry and entry.kind in {"list", "mapping"}:
            following = [other.line for other in entries if other.line > entry.line and "." not in other.key]
            block = lines[entry.line - first_line : min(following, default=first_line + len(lines)) - first_line]
            if block and KEY.match(block[0]):
                found.fields[key] = Field(_as_typed(block, entry.line).value, entry.line)
    missing = [key for key in _TEXT_FIELDS if key not in kinds or not (kinds[key].value or kinds[key].kind != "text")]
    if missing and not found.has_note("invalid-yaml"):
        nested = [f"metadata.{key}" for key in missing if f"metadata.{key}" in kinds]
        fix = f"Move {' and '.join(nested)} to the top level." if nested else "Add it to the frontmatter."
        message = f"It has no {' and no '.join(missing)}, so some agents skip it. {fix}"
        found.notes.append(Note(f"missing-{missing[-1]}", first_line - 1, message))


def _kind(value: str, implicit: tuple[bool, bool]) -> str:
    tag = _RESOLVER.resolve(yaml.ScalarNode, value, implicit)  # type: ignore[no-untyped-call]
    return _KINDS.get(tag.rpartition(":")[2], "text") if value.strip() else "text"


def _entries(text: str, first_line: int) -> list[_Entry]:
    """Flatten YAML's events. No object is built and no alias expanded, so no input can make it grow."""
    stack: list[_Container] = []
    anchors: dict[str, str] = {}
    # A list gathers its items under one path, whereas a repeated key starts again.
    rows: list[tuple[str, list[str], int, str, str]] = []
    values: dict[str, list[str]] = {}
    room = in_force().frontmatter_characters
    if len(text) > room:
        raise PastLimit("frontmatter_characters")
    # An alias is counted by the gauge. A long key still swells, since the path of all below it repeats it.
    room += in_force().yaml_alias_characters
    # YAML also starts a line at three characters where an editor does not.
    lines = [*accumulate((mark == "\n" for mark in _YAML_BREAKS.findall(text)), initial=first_line)]
    for event in gauged(yaml.parse(text + "\n", Loader=LOADER)):
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        value, kind = _node(event, anchors)
        line = lines[min(event.start_mark.line if event.start_mark else 0, len(lines) - 1)]
        parent = stack[-1] if stack else _Container("", False, False)
        if (room := room - len(value) - len(parent.path)) < 0:
            raise PastLimit("frontmatter_characters", event.start_mark)
        if not (stack or kind == "mapping"):
            raise yaml.YAMLError
        key = parent.key or ""
        if path := _place(parent, value, line):
            if not parent.in_list:
                values[path] = []
                rows.append((path, values[path], parent.key_line, kind, key))
            elif path not in values:
                rows.append((path, values.setdefault(path, []), line, kind, ""))
            values[path].append(value)
        if kind in {"mapping", "list"}:
            stack.append(_Container(path or "", kind == "mapping", parent.in_list or kind == "list"))
    return [_Entry(path, ", ".join(filter(None, items)), line, kind, key) for path, items, line, kind, key in rows]


def _node(event: yaml.NodeEvent, anchors: dict[str, str]) -> tuple[str, str]:
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise yaml.YAMLError
        return anchors[event.anchor], "text"
    value, kind = "", "mapping" if isinstance(event, yaml.MappingStartEvent) else "list"
    if isinstance(event, yaml.ScalarEvent):
        value, kind = event.value.strip(), _kind(event.value, event.implicit)
    if event.anchor:
        anchors[event.anchor] = value
    return value, kind


def _place(parent: _Container, value: str, line: int) -> str | None:
    """The path of a node; None if the node is a key."""
    if not parent.is_mapping:
        return parent.path
    if parent.key is None:
        parent.key, parent.key_line = value, line
        return None
    key, parent.key = parent.key, None
    return f"{parent.path}.{key}" if parent.path else key


def _recover(lines: list[str], first_line: int, found: Frontmatter, past: PastLimit | None) -> list[_Entry]:
    """Read each top-level key alone, so that one bad value costs no other."""
    starts = [index for index, line in enumerate(lines) if KEY.match(line)][:_MAX_KEYS]
    entries: list[_Entry] = []
    faults: list[tuple[int, str]] = []
    past_line, room = first_line + (past.line - 1 if past else 0), in_force().frontmatter_characters
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        line, block = first_line + start, lines[start:end]
        try:
            # Keys that each keep within the limits must not add up to a thousand times as much.
            if room < 0:
                raise PastLimit("frontmatter_characters")
            read, fix = _read_alone(block, line)
        except PastLimit as error:
            read, fix = [_as_typed(block, line)], ""
            past, past_line = (past, past_line) if past else (error, line)
        entries += read
        faults += [(line, fix)] if fix else []
        room -= sum(len(entry.key) + len(entry.value) for entry in read)
    line, fix = faults[0] if faults else (first_line, "Write one `key: value` a line.")
    message = f"The frontmatter is not valid YAML, so some agents skip it. {fix}"
    if past:
        line, found.past_limit = min(past_line, first_line + len(lines) - 1), True
        message = f"The frontmatter is past {past.limit}, so it is read only in part. {past.remedy}."
    found.notes.append(Note("invalid-yaml", line, message))
    return entries


def _read_alone(block: list[str], line: int) -> tuple[list[_Entry], str]:
    """The entries of one key, and the fix if it needs one."""
    untabbed = [re.sub(r"^[ \t]+", lambda match: match[0].expandtabs(2), text) for text in block]
    for lines, fix in ((block, ""), (untabbed, "Indent with spaces, not tabs.")):
        try:
            return _entries("\n".join(lines), line), fix
        except PastLimit:
            raise
        except yaml.YAMLError:
            continue
    entry = _as_typed(block, line)
    return [entry], f"Put the value of `{entry.key}` in quotes, after a colon and a space."


def _as_typed(block: list[str], line: int) -> _Entry:
    key, rest = re.split(r"[:：]", block[0], maxsplit=1)
    parts = [re.sub(r"^[>|][+-]?$", "", rest.strip()), *(text for text in block[1:] if not text.startswith("#"))]
    value = " ".join(filter(None, map(str.strip, parts)))
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    return _Entry(key.strip(), value[: in_force().frontmatter_characters], line, "text", key.strip())
