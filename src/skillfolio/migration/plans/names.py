"""Telling the naming of a skill from an ordinary use of the same word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_AROUND = 60
_MARK = r"[`*\"'\[\]]{0,3}"
# Each `before` is matched at the end of the text before a name, and each `after` at the start of what follows.
_CALLED_A_SKILL_AFTER = re.compile(rf"{_MARK} (?:sub-?)?skill\b(?!s)", re.IGNORECASE)
_ARTICLE = re.compile(r"(?:\b(?:the|our|your|use|see|run|invoke|load) |[`*\"\[])$", re.IGNORECASE)
_CALLED_A_SKILL_BEFORE = re.compile(r"\bskill(?::? [`*\"']{1,2}|\([\"']?)[/$]?$", re.IGNORECASE)
_LIST_OF_SKILLS = re.compile(r" *+(?:[\w-]{0,30}[-_])?skills: ")
_OPENS_AN_ITEM = re.compile(r"[:,\[] ?[\"']?$")
_ENDS_AN_ITEM = re.compile(r"[\"']?(?:[,\]]|\s*$)")
_SET_OFF = re.compile(r"(?:`|\*\*|\[)$")
_CLOSED = re.compile(r"`|:?\*\*|\]")
_INVOKED = re.compile(r"(?:^|[\s`(*])[/$]$")
_SENT_TO = re.compile(r"(?:\b(?:see(?: also)?|use|invoke|load|run|(?:off|over|defer|refer) to)|→|->) $", re.IGNORECASE)
_ENDS_A_CLAUSE = re.compile(r"$|[.,;:)]| (?:instead|first|for|to|when|if|before|after|and|or)\b| [(—-]")
_CUE = re.compile(r"skill|related|\bsee\b|\b(?:use|invoke|load|run|defer)\b|hand.{0,4}(?:off|over)|→|->", re.IGNORECASE)
_NOT_A_NAME_BEFORE = re.compile(r"(?:\S/|[.:@=\\])$")
_NOT_A_NAME_AFTER = re.compile(r"/|\.\w|[=(@]")


class Naming(NamedTuple):
    start: int
    end: int
    # Whether the line leaves no doubt that it means the skill.
    certain: bool


def is_also_a_tool(name: str, own_text: str) -> bool:
    """Whether a skill's own text runs or installs something of its name, as one about `docker-compose` does."""
    word = re.escape(name)
    command = rf"(?:^[ \t]*+(?:\$ )?|`){word} [a-z<-]|\b(?:install|npx|uvx|add|import|from) [\"']?{word}(?![\w-])"
    return bool(re.search(command, own_text, re.MULTILINE))


def namings(
    line: str, name: str, heading: str, *, is_plain_word: bool, keeps_its_prefix: bool = False
) -> Iterator[Naming]:
    """Where a line of prose may name the skill. An ordinary use of the word is not among them."""
    for match in re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-])", line):
        before, after = line[max(match.start() - _AROUND, 0) : match.start()], line[match.end() : match.end() + _AROUND]
        if _NOT_A_NAME_AFTER.match(after):
            continue
        if _NOT_A_NAME_BEFORE.search(before) and not _INVOKED.search(before):
            # `plugin:name` means a skill, but the keeper may be in another plugin.
            if re.search(r"\w:$", before) and not is_plain_word:
                yield Naming(*match.span(), certain=keeps_its_prefix)
            continue
        set_off = bool(_SET_OFF.search(before) and _CLOSED.match(after))
        invoked = bool(_INVOKED.search(before))
        has_cue = bool(_CUE.search(before) or _CUE.search(after) or _CUE.search(heading))
        called_a_skill = _CALLED_A_SKILL_BEFORE.search(before) or (
            _CALLED_A_SKILL_AFTER.match(after) and (_ARTICLE.search(before) or not is_plain_word)
        )
        is_pointed_at = _SENT_TO.search(before) and _ENDS_A_CLAUSE.match(after)
        is_listed = _LIST_OF_SKILLS.match(line) and _OPENS_AN_ITEM.search(before) and _ENDS_AN_ITEM.match(after)
        if called_a_skill or is_listed or (set_off and "skills" in heading.lower() and not before.strip("-*+|`[ ")):
            yield Naming(*match.span(), certain=True)
        elif is_plain_word:
            if (set_off or invoked) and has_cue:
                yield Naming(*match.span(), certain=False)
        elif is_pointed_at or (set_off and before.endswith("`")) or ((set_off or invoked) and has_cue):
            yield Naming(*match.span(), certain=True)
        elif set_off or invoked or has_cue:
            yield Naming(*match.span(), certain=False)
