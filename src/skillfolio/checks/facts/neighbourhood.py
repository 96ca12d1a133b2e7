"""The skills that an agent loads beside a given one, by what it sees of each when it chooses."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillfolio.checks.facts.header import is_manual
from skillfolio.contracts.decoding import decode
from skillfolio.contracts.paths import is_within
from skillfolio.secrets.redaction import redact
from skillfolio.skill.folders import CLUTTER, ENTRY, entry_among
from skillfolio.skill.frontmatter import read_frontmatter
from skillfolio.text.display import without_home

# Agents that search below their skills folder find skills this far down.
_CATEGORY_LEVELS = 2
_HEAD_BYTES = 16_384
# No agent shows more of a description.
_LONGEST = 2000
# A folder with more than ten subfolders for each skill is a place where a skill happens to lie.
_FOLDERS_A_SKILL = 10
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_FIELD = re.compile(r"\n(name|description|when_to_use|disable-model-invocation):(.*(?:\n(?:[ \t].*|(?=\n)))*)")
_ONE_LINE = re.compile(r""" +(?:"([^"\\\n]*)"|'([^'\n]*)'|([^\s"'|>&*!\[{#][^\n#]*+))\s*""")
_FOLDED = re.compile(r" +[>|][-+]? *\n(.*)", re.DOTALL)
_CLOSED = re.compile(r"\n---[ \t]*(?:\n|$)")


class Listed(NamedTuple):
    folder: str
    name: str
    # Empty where only the user can call the skill. Not redacted.
    description: str


def listed_from(folder: str, text: str) -> Listed:
    """From the start of a SKILL.md. The common forms of a value are read without YAML, which is ten times faster."""
    head = text.lstrip()
    end = _CLOSED.search(head) if head.startswith("---") else None
    fields = {}
    for key, value in _FIELD.findall(head, 0, end.start() if end else 0):
        if plain := _ONE_LINE.fullmatch(value) or _FOLDED.fullmatch(value):
            value = plain[plain.lastindex or 0]
        else:
            field = read_frontmatter(f"---\n{key}:{value}\n---".split("\n")).fields.get(key)
            value = field.value if field else ""
        # Masked while it has its lines, and before any word is cut out of it.
        fields[key] = " ".join(without_home(redact(value[:_LONGEST])).split())
    description = f"{fields.get('description', '')} {fields.get('when_to_use', '')}".strip()
    shown = "" if is_manual(fields.get("disable-model-invocation", "")) else description
    return Listed(folder, fields.get("name") or os.path.basename(folder), shown)


def root_of(folder: str) -> str:
    """A folder named `skills` just above it, categories and all; else its parent."""
    above = parent = os.path.dirname(folder)
    for _ in range(_CATEGORY_LEVELS + 1):
        if os.path.basename(above) == "skills":
            return above
        above = os.path.dirname(above)
    return parent


def members(root: str, known: dict[str, Listed], excluded: Callable[[str], bool]) -> list[Listed]:
    """In order of folder; `known` are not read again. Empty where the folder is plainly no root of skills."""
    places = (os.path.expanduser("~"), tempfile.gettempdir(), os.path.abspath(os.sep))
    if root in map(os.path.realpath, places):
        return []
    is_named = os.path.basename(root) == "skills"
    seen = list(_walk(root, root, _CATEGORY_LEVELS if is_named else 0, known, excluded))
    found = sorted(one for one in seen if one)
    return found if is_named or len(found) * _FOLDERS_A_SKILL >= len(seen) else []


def _walk(
    folder: str, root: str, levels: int, known: dict[str, Listed], excluded: Callable[[str], bool]
) -> Iterator[Listed | None]:
    try:
        with os.scandir(folder) as scan:
            # A link is an alias of a skill that is here anyway, or leads out of the root.
            children = [child for child in scan if child.is_dir(follow_symlinks=False) and child.name not in CLUTTER]
    except OSError:
        return
    for child in children:
        if excluded(child.path):
            continue
        yield (one := known.get(child.path) or _read(child.path, root))
        if levels and not one and child.name != "skills":
            yield from _walk(child.path, root, levels - 1, known, excluded)


def _read(folder: str, root: str) -> Listed | None:
    try:
        path = f"{folder}{os.sep}{ENTRY}"
        if not os.path.lexists(path):
            path = os.path.join(folder, entry_among(os.listdir(folder)) or ENTRY)
        if os.path.islink(path) and not is_within(os.path.realpath(path), root):
            return None
        descriptor = os.open(path, _FLAGS)
        try:
            data = os.read(descriptor, _HEAD_BYTES)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    end = data.find(b"\n---\n", 4) if data.startswith(b"---\n") else -1
    return listed_from(folder, decode(data[: end + 5] if end > 0 else data).text)
