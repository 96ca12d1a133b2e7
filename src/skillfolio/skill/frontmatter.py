"""A SKILL.md's frontmatter, read as YAML reads it, and recovered where YAML gives up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import yaml

from skillfolio.contracts.document import Field
from skillfolio.contracts.limits import DEFAULTS, in_force
from skillfolio.skill.yaml_limits import PastLimit, gauged

MAX_DEPTH = DEFAULTS.yaml_depth
MAX_CHARACTERS = DEFAULTS.frontmatter_characters
# Of a frontmatter that is not valid YAML, so many fields are recovered.
MAX_KEYS = 1000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_RESOLVER = yaml.resolver.Resolver()
_KEY = re.compile(r"([\w.-]+)[ \t]*[:：](.*)")
_YAML_BREAKS = re.compile("[\n\x85\u2028\u2029]")
_SIMPLE = re.compile(
    r"""( *+)([A-Za-z][A-Za-z0-9_-]{0,60}+):(?: ++(?:"([^"\\]*+)"|'([^']*+)'|(\w[^:#]*+(?::[^ :#][^:#]*+)*+)))? *+"""
)
_KINDS = {"int": "number", "float": "number", "bool": "yes or no", "timestamp": "date", "null": "null"}
_TEXT_FIELDS = ("name", "description")


class Note(NamedTuple):
    code: str
    line: int
    message: str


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


class _Entry(NamedTuple):
    key: str
    value: str
    line: int
    kind: str


@dataclass
class _Container:
    path: str
    is_mapping: bool
    key: str | None = None
    key_line: int = 0


def read_frontmatter(lines: list[str]) -> Frontmatter:
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if lines[first].rstrip() != "---":
        message = "It has no frontmatter, so most agents skip it. Begin the file with a name and a description."
        return Frontmatter(notes=[Note("no-frontmatter", 1, message)])
    found = Frontmatter()
    if first:
        message = "Blank lines come before the frontmatter, so some agents do not find it. Delete them."
        found.notes.append(Note("frontmatter-not-first", 1, message))
    last = next((index for index in range(first + 1, len(lines)) if lines[index].rstrip() == "---"), None)
    found.body_line = (last or 0) + 2
    if last is None:
        last = next((index for index in range(first + 1, len(lines)) if not lines[index].strip()), len(lines))
        found.body_line = last + 1
        message = "The frontmatter never ends. Close it with a line that holds only ---."
        found.notes.append(Note("frontmatter-unclosed", first + 1, message))
    _read_fields(lines[first + 1 : last], first + 2, found)
    return found


def _read_fields(lines: list[str], first_line: int, found: Frontmatter) -> None:
    try:
        entries = _simple_entries(lines, first_line) or list(_entries("\n".join(lines), first_line))
    except yaml.YAMLError as error:
        entries = _recover(lines, first_line, found, error if isinstance(error, PastLimit) else None)
    found.fields = {entry.key: Field(entry.value, entry.line) for entry in entries if entry.kind != "mapping"}
    found.kinds = {entry.key: entry.kind for entry in entries}
    kinds = {entry.key: entry for entry in entries}
    for key in _TEXT_FIELDS:
        entry = kinds.get(key)
        if entry and entry.kind != "text":
            message = f"YAML reads `{key}` as a {entry.kind}, not as text. Put the value in quotes."
            found.notes.append(Note("field-not-text", entry.line, message))
        if entry and entry.kind in {"list", "mapping"}:
            following = [other.line for other in entries if other.line > entry.line and "." not in other.key]
            block = lines[entry.line - first_line : min(following, default=first_line + len(lines)) - first_line]
            if block and _KEY.match(block[0]):
                found.fields[key] = Field(_as_typed(block, entry.line).value, entry.line)
    missing = [key for key in _TEXT_FIELDS if key not in kinds or not (kinds[key].value or kinds[key].kind != "text")]
    if missing and not any(note.code == "invalid-yaml" for note in found.notes):
        nested = [f"metadata.{key}" for key in missing if f"metadata.{key}" in kinds]
        fix = f"Move {' and '.join(nested)} to the top level." if nested else "Add it to the frontmatter."
        message = f"It has no {' and no '.join(missing)}, so some agents skip it. {fix}"
        found.notes.append(Note(f"missing-{missing[-1]}", first_line - 1, message))


def _simple_entries(lines: list[str], first_line: int) -> list[_Entry] | None:
    """The usual frontmatter, a key and a value a line, at a fifth of the parser's cost. None for any other."""
    limits = in_force()
    if sum(map(len, lines)) > limits.frontmatter_characters // 100 or limits.yaml_depth < 2:
        return None
    entries: dict[str, _Entry] = {}
    parent, indent = None, ""
    for number, line in enumerate(lines, first_line):
        if not (match := _SIMPLE.fullmatch(line)) or not line.isprintable():
            return None
        margin, key, double, single, plain = match.groups()
        if margin:
            if parent is None or margin != (indent := indent or margin) or match.lastindex == 2:
                return None
            entries[parent.key], key = parent._replace(kind="mapping"), f"{parent.key}.{key}"
        if key in entries:
            return None
        value = (double or single or plain or "").strip()
        entries[key] = _Entry(key, value, number, _kind(value, (bool(plain), not plain)))
        if not margin:
            parent, indent = entries[key] if match.lastindex == 2 else None, ""
    return list(entries.values())


def _kind(value: str, implicit: tuple[bool, bool]) -> str:
    tag = _RESOLVER.resolve(yaml.ScalarNode, value, implicit)  # type: ignore[no-untyped-call]
    return _KINDS.get(tag.rpartition(":")[2], "text") if value.strip() else "text"


def _entries(text: str, first_line: int) -> Iterator[_Entry]:
    """Flatten YAML's events. No object is built and no alias expanded, so no input can make it grow."""
    stack: list[_Container] = []
    anchors: dict[str, str] = {}
    values: dict[str, list[str]] = {}
    starts: dict[str, tuple[int, str]] = {}
    room = in_force().frontmatter_characters
    if len(text) > room:
        raise PastLimit("frontmatter_characters")
    # An alias is counted by the gauge. A long key still swells, since the path of all below it repeats it.
    room += in_force().yaml_alias_characters
    # YAML also starts a line at three characters where an editor does not.
    lines = [*accumulate((mark == "\n" for mark in _YAML_BREAKS.findall(text)), initial=first_line)]
    for event in gauged(yaml.parse(text + "\n", Loader=_LOADER)):
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        value, kind = _node(event, anchors)
        line = lines[min(event.start_mark.line if event.start_mark else 0, len(lines) - 1)]
        if (room := room - len(value) - (len(stack[-1].path) if stack else 0)) < 0:
            raise PastLimit("frontmatter_characters", event.start_mark)
        if not (stack or kind == "mapping"):
            raise yaml.YAMLError
        path = _place(stack, value, line) if stack else ""
        if path:
            if stack[-1].is_mapping and not any(not outer.is_mapping for outer in stack):
                values[path], starts[path] = [], (stack[-1].key_line, kind)
            starts.setdefault(path, (line, kind))
            values.setdefault(path, []).append(value)
        if kind in {"mapping", "list"}:
            stack.append(_Container(path or "", kind == "mapping"))
    for path, (line, kind) in starts.items():
        yield _Entry(path, ", ".join(filter(None, values[path])), line, kind)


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


def _place(stack: list[_Container], value: str, line: int) -> str | None:
    """The path of a node; None if the node is a key."""
    parent = stack[-1]
    if not parent.is_mapping:
        return parent.path
    if parent.key is None:
        parent.key, parent.key_line = value, line
        return None
    key, parent.key = parent.key, None
    return f"{parent.path}.{key}" if parent.path else key


def _recover(lines: list[str], first_line: int, found: Frontmatter, past: PastLimit | None) -> list[_Entry]:
    """Read each top-level key alone, so that one bad value costs no other."""
    starts = [index for index, line in enumerate(lines) if _KEY.match(line)][:MAX_KEYS]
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
            return list(_entries("\n".join(lines), line)), fix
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
    return _Entry(key.strip(), value[: in_force().frontmatter_characters], line, "text")
