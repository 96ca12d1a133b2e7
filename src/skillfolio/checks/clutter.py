"""The files that a skill points to among those taken for clutter, such as `._notes.md` or `node_modules/x.md`."""

import os
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from skillfolio.contracts.limits import in_force
from skillfolio.contracts.paths import is_within
from skillfolio.skill.model import Skill
from skillfolio.skill.text_file import TextFile, is_followed_or_run

_PATH = re.compile(r"[\w.@%+/-]{1,300}")
_QUOTED_PATH = re.compile(r"[`\"'<]([^`\"'<>\n]{1,300})(?=[`\"'>])")
# The most folders that are dropped from the front of a path such as `~/.claude/skills/demo/._notes.md`.
_LONGEST_PREFIX = 8


def read_referenced_clutter(skill: Skill, clutter: frozenset[str]) -> None:
    """Add to a skill the clutter that its files name, and the clutter that those files name in turn."""
    pending = list(skill.texts.values()) if clutter else []
    for file in pending:
        for name in sorted(set(_named_in(skill, file, clutter)) - skill.referenced_clutter):
            path = os.path.realpath(os.path.join(skill.folder, name))
            is_inside = is_within(path, skill.folder)
            # A virtual environment links to the system's programs, which are no part of the skill.
            if not (is_inside or is_followed_or_run(name)):
                continue
            skill.referenced_clutter.add(name)
            if not is_inside:
                skill.unread[name] = "it is a link that leads out of the skill"
            elif sum(record.size for record in skill.records.values()) > in_force().skill_text_bytes:
                skill.unread[name] = "the skill points to too much text"
            else:
                skill.add_clutter(name, path)
                pending += [skill.texts[name]] if name in skill.texts else []


def _named_in(skill: Skill, file: TextFile, clutter: frozenset[str]) -> Iterator[str]:
    """Yield the clutter files that a file names, and the pages and scripts directly in a folder that it names."""
    written = {*_PATH.findall(file.text), *_QUOTED_PATH.findall(file.text)}
    for name in {name for text in written for name in _candidates(file, unquote(text).rstrip("."))}:
        parts = name.split("/")
        if "\0" in name or clutter.isdisjoint("/".join(parts[: count + 1]) for count in range(len(parts))):
            continue
        path = os.path.join(skill.folder, name)
        if os.path.isfile(path):
            yield name
        elif os.path.isdir(path) and os.access(path, os.R_OK):
            children = (child for child in os.listdir(path) if os.path.isfile(os.path.join(path, child)))
            yield from (f"{name}/{child}" for child in children if is_followed_or_run(child))


def _candidates(file: TextFile, written: str) -> Iterator[str]:
    """Yield what a written path can mean, from the skill's folder or from the folder of the file that holds it."""
    parts = written.removeprefix("@").split("/")
    for dropped in range(min(len(parts), _LONGEST_PREFIX)):
        if path := "/".join(parts[dropped:]):
            yield posixpath.normpath(path)
            yield posixpath.normpath(posixpath.join(posixpath.dirname(file.name), path))
