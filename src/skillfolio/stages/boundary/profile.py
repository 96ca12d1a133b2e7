"""One skill's text as the judgment reads it, and its signs of maturity."""

import re
from bisect import bisect_right
from functools import cached_property

from skillfolio.contracts.analysis import HOW_OFTEN, QUOTE_LENGTH, Role, Source
from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.secrets.redaction import MASK
from skillfolio.skill.sections import Section, sections_of
from skillfolio.text.purpose import Purpose, split_purpose
from skillfolio.text.words import term, unnumbered, words


class Profile:
    def __init__(self, skill: SkillRecord, document: Document) -> None:
        self.skill = skill
        self.document = document
        self.lines = document.text.split("\n")

    def quote(self, line: int, around: str = "") -> str:
        """A line, or as much of it as fits, with `around` in view."""
        text = self.lines[line - 1].strip()
        if len(text) <= QUOTE_LENGTH:
            return text
        start = max(0, text.lower().replace("_", "-").find(around) + len(around) - QUOTE_LENGTH * 3 // 4)
        return text[start : start + QUOTE_LENGTH]

    def heading_above(self, line: int) -> str:
        at = bisect_right(self.document.headings, line, key=lambda heading: heading.line)
        return self.document.headings[at - 1].text if at else ""

    @cached_property
    def searchable(self) -> str:
        return self.document.text.lower().replace("_", "-")

    @cached_property
    def terms(self) -> set[str]:
        return {*map(term, set(words(self.document.text)))}

    @cached_property
    def purpose(self) -> Purpose:
        return split_purpose(self.document.value("description", "metadata.description"))

    @cached_property
    def body_lines(self) -> set[str]:
        return {line.strip() for line in self.lines[self.document.body_line - 1 :]} - {""}

    @cached_property
    def sections(self) -> dict[str, str]:
        """Its headings below the title, by their words less any numbering."""
        headings = [heading.text for heading in self.document.headings if heading.level in {2, 3}]
        return {unnumbered(text): text[:80] for text in headings}

    @cached_property
    def parts(self) -> list[Section]:
        return sections_of(self.lines, self.document.body_line, self.document.headings, self.document.code)

    @cached_property
    def heading_lines(self) -> set[int]:
        return {heading.line for heading in self.document.headings}

    @cached_property
    def code_lines(self) -> set[int]:
        return self.document.code_lines()


UNAVAILABLE = (HOW_OFTEN, "whether its evals pass", "how well it works")

_SAYS_WHEN = re.compile(r"\bwhen(?:ever)?\b|\btriggers?\b|\buse (?:it |this )?for\b|时使用|触发", re.IGNORECASE)
_CHECKS = re.compile(r"verif|validat|checklist|criteria|验证|検証", re.IGNORECASE)
_DEPRECATED = re.compile(r"\W*(?:this skill (?:is|has been) )?(?:deprecated|superseded|retired)\b", re.IGNORECASE)


def stated_version(document: Document) -> str:
    return document.value("version", "metadata.version")[:40]


def is_deprecated(profile: Profile) -> bool:
    document = profile.document
    state = document.value("lifecycle_state", "status", "metadata.status", "metadata.lifecycle_state")
    flagged = document.value("deprecated", "metadata.deprecated").lower() in {"true", "yes"}
    return flagged or any(_DEPRECATED.match(text) for text in (state, profile.skill.description))


def describe(profile: Profile, quotes: dict[int, str], names: dict[str, tuple[Role, ...]]) -> Source:
    skill, document = profile.skill, profile.document
    folders = {file.path.partition("/")[0].lower() for file in skill.files if "/" in file.path}
    signs = {
        "clean frontmatter": not skill.notes,
        "no error in its SKILL.md or scripts": skill.check_errors == (),
        "a description that says when to use it": _SAYS_WHEN.search(skill.description),
        "examples": document.code or "examples" in folders,
        "a check of its result": any(_CHECKS.search(heading.text) for heading in document.headings),
        "reference files": any(file.path.endswith(".md") and file.path != skill.entry for file in skill.files),
        "scripts": "scripts" in folders,
        "tests or evals": folders & {"tests", "test", "evals"},
        "a version": stated_version(document),
    }
    return Source(
        hash=skill.hash,
        quotes=quotes,
        maturity=tuple(sign for sign, shown in signs.items() if shown),
        version=stated_version(document),
        listed=document.value("disable-model-invocation").lower() not in {"true", "yes"},
        masked=MASK in document.text,
        deprecated=is_deprecated(profile),
        names=names,
    )
