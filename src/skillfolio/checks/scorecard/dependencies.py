"""The other skills that a skill needs: by import, by a call into their scripts, or by its own word."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.fates import is_caught, is_output
from skillfolio.checks.facts.script import Script
from skillfolio.checks.scorecard.packages import KNOWN_DISTRIBUTIONS, WELL_KNOWN, foreign_imports, package_of
from skillfolio.checks.scorecard.subject import Subject
from skillfolio.checks.scorecard.tools import EVERYWHERE
from skillfolio.skill.place import Context, Place

_NAME = r"[A-Za-z0-9][\w.-]{0,63}"
_INTO_SKILL = re.compile(rf"(?:\bskills/|(?<![\w.])\.\./|\.parent/|parents\[\d\]/)({_NAME})/(?:scripts\b|SKILL\.md)")
# Joins the pieces of `"skills" / "mail" / "scripts"` and of `join("..", "mail", "scripts")`.
_SEAM = re.compile(r"[\"']\)? ?[/,+] ?[\"']/?| / [\"']")
_PATH_EDIT = re.compile(r"sys\.path\.(?:insert|append|extend)|site\.addsitedir")
_DECLARING = re.compile(r"(?:metadata\.(?:\w+\.)?)?(requires|depends[_-]on|dependencies)(\.skills?)?(?:\.name)?")
_IN_PROSE = re.compile(
    rf"\b(depends on|requires|relies on|needs|uses?|invokes?|calls?|runs?) (?:the )?"
    rf"([`*]{{0,3}})/?({_NAME})[`*]{{0,3}} skill\b",
    re.IGNORECASE,
)
_NOT_NEEDED = re.compile(
    r"\b(?:instead|similar|unlike|not|never|don't|rather|alternative|see also|e\.g)\b|^\W*for ", re.I
)
_OPTIONAL = re.compile(r"\b(?:optional\w*|if (?:\w+ ){0,3}(?:available|installed)|may|can)\b", re.IGNORECASE)


class Use(NamedTuple):
    # Several where an import could be any of theirs.
    skills: tuple[str, ...]
    how: str
    purpose: str
    place: Place
    # The skill works without it.
    is_soft: bool = False
    module: str = ""


def uses(subject: Subject) -> list[Use]:
    found = [one for script in subject.scripts for one in (*_imports(subject, script), *_calls(script))]
    found += [*_declared(subject), *_in_text(subject)]
    own = {subject.skill.name, subject.skill.folder_name}
    return [one for one in found if own.isdisjoint(one.skills) and not _is_stand_in(subject, one.skills[0])]


def _is_stand_in(subject: Subject, name: str) -> bool:
    return name not in subject.siblings and bool(re.fullmatch(r"(?:my|your)-.*|skill(?:[-_]name)?|name|x+|foo", name))


def borrowed_modules(subject: Subject) -> set[str]:
    return {one.module for script in subject.scripts for one in _imports(subject, script)}


def _named_in(text: str) -> list[str]:
    return list(dict.fromkeys(_INTO_SKILL.findall(_SEAM.sub("/", text))))


def _imports(subject: Subject, script: Script) -> Iterator[Use]:
    """The join: not the skill's own, then the skill that a path edit names, then any sibling that has the module."""
    if not script.is_python:
        return
    edits = _SEAM.sub("/", script.traced(*(node for node, call in script.calls.items() if _PATH_EDIT.match(call.name))))
    words = set(re.findall(_NAME, edits))
    on_path = [*_named_in(edits), *(name for name in subject.siblings if name in words)]
    for one in foreign_imports(subject, script):
        module = package_of(script, one)
        if module in WELL_KNOWN:
            continue
        holders = [name for name, files in subject.sibling_files.items() if _holds(files, module)]
        absent = [name for name in on_path if name not in subject.siblings]
        if owners := [name for name in holders if name in on_path][:1] or absent[:1] or holders:
            purpose = f"its module {module}"
            yield Use(tuple(owners), "import", purpose, script.place(one.node), is_caught(script, one.node), module)


def _holds(files: set[str], module: str) -> bool:
    return any(f"/{name}".endswith((f"/{module}.py", f"/{module}/__init__.py")) for name in files)


def _calls(script: Script) -> Iterator[Use]:
    said = {node.line for node, call in script.calls.items() if is_output(call)}
    imports = {one.node.line for one in script.imports}
    for number, line in enumerate(script.code.split("\n"), 1):
        for name in () if number in said else _named_in(line):
            file = re.search(r"scripts/([\w./-]+)", _SEAM.sub("/", line))
            purpose = f"its {posixpath.basename(file[1])}" if file else "its scripts"
            place = Place(script.name, number, Context.CODE)
            yield Use((name,), "import" if number in imports else "call", purpose, place, _is_tried(script, number))


def _is_tried(script: Script, line: int) -> bool:
    """A path edit alone needs nothing; whether its import is guarded decides."""
    return any(call.node.line == line and _PATH_EDIT.match(call.name) for call in script.calls.values())


def _declared(subject: Subject) -> Iterator[Use]:
    for key, field in subject.skill.frontmatter.fields.items():
        if not (declaring := _DECLARING.fullmatch(key)):
            continue
        is_of_skills = declaring[2] or key == "metadata.requires"
        for item in re.split(r"\s*,\s*", field.value):
            name = item.partition("@")[0].strip()
            is_tool = name in EVERYWHERE or name in WELL_KNOWN or name in {"jq", "gh", "ffmpeg", "docker", "uv", "none"}
            is_tool |= name.lower() in KNOWN_DISTRIBUTIONS
            if re.fullmatch(_NAME, name) and ((is_of_skills and not is_tool) or name in subject.siblings):
                yield Use((name,), "declaration", f"listed under {key}", subject.skill.field_place(key))


def _in_text(subject: Subject) -> Iterator[Use]:
    entry = subject.skill.entry
    for number, line in enumerate(entry.lines, 1):
        if "skill" not in line.lower() and "../" not in line:
            continue
        place = entry.place(number)
        for name in _named_in(line):
            if f"{name}/scripts" in line and (place.context is not Context.EXAMPLE or name in subject.siblings):
                yield Use((name,), "call", "its scripts", place, bool(_OPTIONAL.search(line)))
        for sentence in () if place.context is Context.EXAMPLE else line.split(". "):
            for found in () if _NOT_NEEDED.search(sentence) else _IN_PROSE.finditer(sentence):
                name, insists = found[3], found[1].lower() in {"depends on", "requires", "relies on", "needs"}
                if name in subject.siblings or found[2] or "-" in name:
                    purpose = sentence[found.end() :].strip(" .,:;") or "not stated"
                    yield Use((name,), "prose", purpose, place, not insists or bool(_OPTIONAL.search(sentence)))
