"""Telling the naming of a skill from an ordinary use of the same word."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple, Protocol

from skillfolio.skill.text_file import TextFile

_AROUND = 60
_MARK = r"[`*\"'\[\]]{0,3}"
# Each `before` is matched at the end of the text before a name, and each `after` at the start of what follows.
_CALLED_A_SKILL_AFTER = re.compile(rf"{_MARK} (?:sub-?)?skill\b(?!s)", re.IGNORECASE)
_ARTICLE = re.compile(r"(?:\b(?:the|our|your|use|see|run|invoke|load) |[`*\"\[])$", re.IGNORECASE)
_CALLED_A_SKILL_BEFORE = re.compile(r"\bskill(?::? [`*\"']{1,2}|\([\"']?)[/$]?$", re.IGNORECASE)
_LIST_OF_SKILLS = re.compile(r"(?:[\w-]{0,30}[-_])?skills:")
_ADDRESS = re.compile(
    r"\b(?:GET|POST|PUT|PATCH|DELETE|(?i:route|endpoint|path|url|href|page|folder|directory|cd))\W{1,4}/$"
)
_OPENS_AN_ITEM = re.compile(r"(?:[:,\[] ?|^ *- )[\"']?$")
_ENDS_AN_ITEM = re.compile(r"[\"']?(?:[,\]]|\s*$)")
_BULLET = re.compile(r" *(?:[-*+]|\d+\.) ")
_DESCRIBED = re.compile(r": | [-–—] ")
_SET_OFF = re.compile(r"(?:`|\*\*|\[)$")
_CLOSED = re.compile(r"`|:?\*\*|\]")
_INVOKED = re.compile(r"(?:^|[\s`(*\"'“])[/$]$")
_SENT_TO = re.compile(r"(?:\b(?:see(?: also)?|use|invoke|load|run|(?:off|over|defer|refer) to)|→|->) $", re.IGNORECASE)
_ENDS_A_CLAUSE = re.compile(r"$|[.,;:)]| (?:instead|first|for|to|when|if|before|after|and|or)\b| [(—-]")
_CUE = re.compile(r"skill|related|\bsee\b|\b(?:use|invoke|load|run|defer)\b|hand.{0,4}(?:off|over)|→|->", re.IGNORECASE)
_JOINS_PATHS = re.compile(r"join\(|Path\(|resolve\(|\S / [\"']")
_VARIABLE_FOLDER = re.compile(r"(?:\$\w+|[})])[\"']?/(?:\.\./)*$")
_NOT_A_NAME_BEFORE = re.compile(r"(?:\S/|[.:@=\\])$")
_NOT_A_NAME_AFTER = re.compile(r"/|\.\w|[=(@]")


class Sureness(Enum):
    """How sure it is that a line means the skill."""

    CERTAIN = auto()
    # Sure enough to block a plan, but not to rewrite the line.
    LIKELY = auto()
    DOUBTFUL = auto()


class NameUse(NamedTuple):
    name: str
    start: int
    end: int
    sureness: Sureness


class SoughtName(Protocol):
    @property
    def is_plain_word(self) -> bool:
        """Whether it is also an ordinary word, or a tool's name."""

    @property
    def is_folder(self) -> bool:
        """Whether it is that of a folder which goes, and which no link stands in for."""

    @property
    def stays_in_pack(self) -> bool:
        """Whether `plugin:name` would still be right with its successor's name."""


def is_plain_word(name: str, own_text: str) -> bool:
    """Return whether a skill's name is also an ordinary word, or a tool's name."""
    return not re.search(r"\w[-_]\w", name) or _is_also_a_tool(name, own_text)


def namings_in(file: TextFile, names: Mapping[str, SoughtName]) -> dict[int, list[NameUse]]:
    """Return, by line, where a file may name these skills. Outside prose only commands and paths count."""
    prose = prose_lines(file)
    lines = enumerate(file.lines, 1)
    found = {number: namings_on(line, prose.get(number), names) for number, line in lines}
    return {number: namings for number, namings in found.items() if namings}


def namings_on(line: str, heading: str | None, names: Mapping[str, SoughtName]) -> list[NameUse]:
    """`heading` is None in code. In frontmatter it is the key that the line belongs to."""
    found = []
    for name in (name for name in names if name in line):
        for match in re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-])", line):
            before, after = line[max(match.start() - _AROUND, 0) : match.start()], line[match.end() :][:_AROUND]
            sureness: Sureness | None
            if names[name].is_folder and _is_in_a_built_path(line, before, after, names[name]):
                sureness = Sureness.LIKELY
            elif _NOT_A_NAME_AFTER.match(after):
                continue
            elif heading is None:
                sureness = _in_code(before, names[name])
            else:
                sureness = _in_prose(before, after, heading, names[name])
            found += [NameUse(name, *match.span(), sureness)] if sureness else []
    return sorted(found, key=lambda naming: naming.start)


def _is_in_a_built_path(line: str, before: str, after: str, ending: SoughtName) -> bool:
    """Whether a folder's name follows a variable, or is a quoted piece of a path that a program joins."""
    is_piece = before.endswith(("'", '"')) and after.startswith(("'", '"', "/")) and _JOINS_PATHS.search(line)
    is_built = is_piece or (_VARIABLE_FOLDER.search(before) and not after.startswith("."))
    return bool(is_built) and (not ending.is_plain_word or "skill" in line.lower())


def _in_code(before: str, ending: SoughtName) -> Sureness | None:
    is_command = (
        before.endswith("Skill(")
        or before.strip() in {"/", "> /"}
        or (not ending.is_plain_word and _is_slash_command(before))
    )
    return Sureness.LIKELY if is_command else None


def _is_slash_command(before: str) -> bool:
    return before.endswith("/") and bool(_INVOKED.search(before)) and not _ADDRESS.search(before)


def _in_prose(before: str, after: str, heading: str, ending: SoughtName) -> Sureness | None:
    is_plain_word, invoked = ending.is_plain_word, bool(_INVOKED.search(before))
    if _NOT_A_NAME_BEFORE.search(before) and not invoked:
        # `plugin:name` means a skill, but the keeper may be in another plugin.
        if re.search(r"\w:$", before) and not is_plain_word:
            return Sureness.CERTAIN if ending.stays_in_pack else Sureness.LIKELY
        return None
    set_off = bool(_SET_OFF.search(before) and _CLOSED.match(after))
    has_cue = bool(_CUE.search(before) or _CUE.search(after) or _CUE.search(heading))
    called_a_skill = _CALLED_A_SKILL_BEFORE.search(before) or (
        _CALLED_A_SKILL_AFTER.match(after) and (_ARTICLE.search(before) or not is_plain_word)
    )
    is_pointed_at = _SENT_TO.search(before) and _ENDS_A_CLAUSE.match(after)
    is_listed = _LIST_OF_SKILLS.fullmatch(heading) and _OPENS_AN_ITEM.search(before) and _ENDS_AN_ITEM.match(after)
    if called_a_skill or is_listed or (set_off and "skills" in heading.lower() and not before.strip("-*+|`[ ")):
        return Sureness.CERTAIN
    is_marked = is_pointed_at or (set_off and before.endswith("`")) or ((set_off or invoked) and has_cue)
    if not is_plain_word and is_marked and not _ADDRESS.search(before):
        return Sureness.CERTAIN
    heads_an_item = not is_plain_word and _BULLET.fullmatch(before) and _DESCRIBED.match(after)
    if heads_an_item or _is_slash_command(before):
        return Sureness.LIKELY
    is_suggested = (set_off or invoked) and has_cue if is_plain_word else set_off or invoked or has_cue
    return Sureness.DOUBTFUL if is_suggested else None


def prose_lines(file: TextFile) -> dict[int, str]:
    """Return, by number, each line outside code with its heading. A skill's own `name` is not among them."""
    if not file.name.lower().endswith((".md", ".mdc")):
        return {}
    found, key, keys = {}, "", {key.line: f"{key.name}:" for key in file.frontmatter.keys}
    for number in range(1, file.body_line):
        if (key := keys.get(number, key)) != "name:":
            found[number] = key
    for section in file.sections:
        numbers = (*filter(None, [section.heading]), *section.text)
        found |= {number: section.title for number in numbers if number not in section.code_lines}
    return found


def _is_also_a_tool(name: str, own_text: str) -> bool:
    """Whether a skill's own text runs or installs something of its name, as one about `docker-compose` does."""
    word = re.escape(name)
    command = rf"(?:^[ \t]*+(?:\$ )?|`){word} [a-z<-]|\b(?:install|npx|uvx|add|import|from) [\"']?{word}(?![\w-])"
    return bool(re.search(command, own_text, re.MULTILINE))
