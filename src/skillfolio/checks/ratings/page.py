"""A SKILL.md prepared for searching, and whether a phrase in it is an instruction to the agent."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import compress, islice
from typing import Any, NamedTuple

from skillfolio.checks.ratings.rating import Evidence
from skillfolio.secrets.redaction import redact
from skillfolio.skill.model import Skill
from skillfolio.skill.text_file import TextFile
from skillfolio.text.purpose import split_purpose
from skillfolio.text.search import compiled

_LONGEST_QUOTE = 160
_NEAR = 240
# Enough to rate by, and it bounds the work on any file.
_MOST_MATCHES = 200
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)|<([a-z_-]+)>$")
_LABEL = re.compile(r"\*\*([^*]{2,50})\*\*:?$|([A-Z][\w /-]{2,30}):$")
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?;]\s|[。！？；|]|\n\s*(?:[-+>]|\d+[.)])\s|\n\s*\n")


class PageSection(NamedTuple):
    line: int
    # A line that is only a label, such as **Output**, is a heading of level 7.
    level: int
    title: str


class RatedBlock(NamedTuple):
    line: int
    language: str
    text: str


class Occurrence(NamedTuple):
    line: int
    text: str
    # The rest of its sentence.
    before: str
    after: str


@cache
def _phrase(pattern: str) -> Any:
    """In these patterns a space also stands for the end of a wrapped line."""
    return compiled("(?m)" + pattern.replace(" ", r"(?:[\x20\n]\x20*)"))


@cache
def _short(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def says(pattern: str, text: str) -> bool:
    """For a title or a sentence, whose length is bounded."""
    return _short(pattern).search(text) is not None


class SearchablePage:
    def __init__(self, skill: Skill) -> None:
        self.skill = skill
        clean = redact(skill.entry.text)
        self.file = skill.entry if clean == skill.entry.text else TextFile(skill.entry_name, clean.encode())
        self.description = " ".join(skill.value("description").lower().split())[:2000]
        self.purpose = split_purpose(self.description).stated
        self.blocks: list[RatedBlock] = []
        self.sections: list[PageSection] = []
        # Line for line with the file, and empty wherever that is not prose.
        self.lines = self.file.text.lower().replace("’", "'").split("\n")
        start = min(skill.frontmatter.body_line - 1, len(self.lines))
        self.lines[:start] = [""] * start
        self._take_blocks()
        self._take_sections()
        self._prose = "\n".join(self.lines).replace("*", "").encode()
        self._starts = [section.line for section in self.sections]

    def _take_blocks(self) -> None:
        for block in self.file.fenced_blocks:
            first, last = self.file.line_at(block.start), min(self.file.line_at(block.end), len(self.lines))
            self.blocks.append(RatedBlock(first, block.language, "\n".join(self.lines[first : last - 1]).strip()))
            self.lines[first - 1 : last] = [""] * (last - first + 1)

    def _take_sections(self) -> None:
        for index, line in compress(enumerate(self.lines), self.lines):
            if line[0] in "#<" and (heading := _HEADING.match(line[:_NEAR])):
                title = (heading[2] or heading[3] or "").replace("*", "").replace("_", " ")
                self.sections.append(PageSection(index + 1, len(heading[1] or "##"), title))
                self.lines[index] = ""
            elif line[-1] in ":*" and (label := _LABEL.match(self.file.lines[index])):
                self.sections.append(PageSection(index + 1, 7, (label[1] or label[2]).lower().rstrip(":")))

    @cached_property
    def _titles(self) -> bytes:
        return "\n".join(section.title for section in self.sections).encode()

    def titled(self, pattern: str) -> Iterator[PageSection]:
        for match in islice(compiled(f"(?m){pattern}").finditer(self._titles), _MOST_MATCHES):
            yield self.sections[self._titles.count(b"\n", 0, match.start())]

    def end_of(self, section: PageSection) -> int:
        """Its last line, subsections included."""
        later = islice(self.sections, bisect_right(self._starts, section.line), None)
        return next(
            (page_section.line - 1 for page_section in later if page_section.level <= section.level), len(self.lines)
        )

    def blocks_in(self, section: PageSection) -> list[RatedBlock]:
        end = self.end_of(section)
        return [block for block in self.blocks if section.line < block.line <= end]

    def prose_in(self, section: PageSection) -> str:
        return "\n".join(self.lines[section.line : self.end_of(section)]).strip()[:4000]

    def title_at(self, line: int) -> str:
        index = bisect_right(self._starts, line)
        return self.sections[index - 1].title if index else ""

    def mentions(self, pattern: str) -> Iterator[Occurrence]:
        """In the prose, in order."""
        data = self._prose
        for match in islice(_phrase(pattern).finditer(data), _MOST_MATCHES):
            start, end = match.span()
            before = _SENTENCE_END.split(data[max(start - _NEAR, 0) : start].decode(errors="ignore"))[-1]
            after = _SENTENCE_END.split(data[end : end + _NEAR].decode(errors="ignore"), 1)[0]
            yield Occurrence(data.count(b"\n", 0, end - 1) + 1, data[start:end].decode()[:_NEAR], before, after)

    def cite(self, shows: str, at: Occurrence | PageSection | RatedBlock | None) -> Evidence | None:
        if isinstance(at, RatedBlock):
            lines = range(at.line + 1, len(self.lines) + 1)
            content = (line for line in lines if self.file.lines[line - 1].strip()[:1] not in "#{[")
            return self.quote(shows, min(next(content, at.line), at.line + 1 + at.text.count("\n"), len(self.lines)))
        return self.quote(shows, at.line, at.text if isinstance(at, Occurrence) else "") if at else None

    def cite_field(self, shows: str, key: str = "description") -> Evidence | None:
        if not self.skill.value(key):
            return None
        line = self.skill.frontmatter.fields[key].line
        folded = not self.file.lines[line - 1].partition(":")[2].strip(" >|+-")
        return self.quote(shows, min(line + folded, len(self.lines)))

    def quote(self, shows: str, line: int, near: str = "") -> Evidence:
        return Evidence(shows, self.file.name, line, excerpt(self.file.lines[line - 1], near))


def excerpt(line: str, near: str = "") -> str:
    """Of a redacted line: all of it, or whole words around `near`."""
    line = line.strip()
    if len(line) <= _LONGEST_QUOTE:
        return line
    start = max(line.lower().find(near.strip()) - _LONGEST_QUOTE // 2, 0)
    part = line[start : start + _LONGEST_QUOTE]
    part = (part.partition(" ")[2] if start else part) or part
    return (part.rpartition(" ")[0] if start + _LONGEST_QUOTE < len(line) else part) or part


# The start of a line, a list item or a clause, where a verb is an order.
OPENING = r"(?:^[\x20\t>]*(?:(?:[-+]|\d+[.)])\x20+)?|[.:;—]\x20|\b(?:then|and|always|must|should|to) )"

_NEGATION = re.compile(
    r"\b(?:not|never|no|nor|neither|nothing|avoid\w*|skip\w*|instead of|rather than)\b|n't\b|❌|不要|无需|不需|禁止"
    r"|不得|勿"
)
# What comes after one of these is out of the reach of a negation before it.
_NEW_CLAUSE = re.compile(
    r"^\W*(?:if|when|once|unless|for)\b[^,]*,|[,:] (?:and )?(?:but|then|just|so|always|instead)\b|[—–→，]| - | --? "
)
_FORBIDDING = r"\b(?:don'?ts?|do not|must not|never|anti.?patterns?|red flags?|mistakes|when not|not to|out of scope)\b"
# These sections say when the skill is chosen or where else to look, not what it does.
_ASIDE = (
    r"^\W*(?:when to|use (?:this skill )?when|related|see also|references?$|(?:\w+ )?resources|further|triggers?\b"
    r"|table of)"
)


def clause_before(mention: Occurrence) -> str:
    return _NEW_CLAUSE.split(" ".join(mention.before.split()) + " ")[-1]


def is_denied(text: str) -> bool:
    return bool(_NEGATION.search(text))


def is_forbidden(page: SearchablePage, mention: Occurrence) -> bool:
    """Whether it stands in a list of what not to do, as an item with no verdict of its own."""
    own_verdict = says(r"\b(?:always|must|first|instead)\b|[—→]", mention.before)
    return not own_verdict and says(_FORBIDDING, page.title_at(mention.line))


def is_aside(page: SearchablePage, line: int) -> bool:
    return says(_ASIDE, page.title_at(line))


def orders(page: SearchablePage, pattern: str) -> Iterator[Occurrence]:
    """The mentions that are neither negated, forbidden nor beside the point."""
    for occurrence in page.mentions(pattern):
        fresh = occurrence.text[:1] in ".;—" or says(r"^\s*(?:[-+]|\d+[.)]) ", occurrence.text)
        negated = not fresh and (is_denied(clause := clause_before(occurrence)) or says(r"\bwithout\b", clause))
        if not (
            negated
            or says(r"^\s*(?:nothing|no)\b", occurrence.after)
            or is_forbidden(page, occurrence)
            or is_aside(page, occurrence.line)
        ):
            yield occurrence


def first_order(page: SearchablePage, pattern: str) -> Occurrence | None:
    return next(orders(page, pattern), None)
