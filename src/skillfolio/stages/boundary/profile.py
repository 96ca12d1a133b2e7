"""What one skill says on each of the eight dimensions, and its signs of maturity."""

import re
from bisect import bisect_right
from functools import cached_property, lru_cache
from typing import NamedTuple

from skillfolio.contracts.analysis import HOW_OFTEN, QUOTE_LENGTH, Aspect, Likeness, Role, Source
from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import Dimension
from skillfolio.secrets.redaction import MASK
from skillfolio.skill.sections import Section, sections_of
from skillfolio.text.purpose import Purpose, split_purpose
from skillfolio.text.words import character_pairs, term, unnumbered, words

LINES_A_DIMENSION = 3
_SIMILAR_FROM = 0.3

# What a heading says when its section is about a dimension.
_SECTIONS = {
    Dimension.TRIGGERS: r"when to|use (?:this|when|cases)|trigger|activat|何时|适用|使用场景",
    Dimension.INPUTS: r"input|prerequisite|argument|parameter|requirement|before (?:you )?start|flags|输入|前置|入力",
    Dimension.OUTPUTS: r"output|deliverable|report|result|artifact|returns|输出|出力",
    Dimension.WORKFLOW: r"workflow|process|step|procedure|instruction|phase|how it|usage|流程|步骤|手順",
    Dimension.TOOLS: r"tool|command|script|install|工具|命令|ツール",
    Dimension.EVIDENCE: r"verif|validat|checklist|criteria|done|evidence|quality|验证|检查|検証",
    Dimension.RISKS: r"risk|pitfall|mistake|anti-?pattern|limit|safety|warning|red flag|constraint|never|注意|风险",
    Dimension.JOURNEY: r"next step|related|see also|hand-?off|integration|follow-?up|相关|下一步|関連",
}
_SECTION = re.compile("|".join(f"(?P<{dimension}>{pattern})" for dimension, pattern in _SECTIONS.items()))
# Words that make a line about a dimension wherever it stands.
_CUES = {
    word: dimension
    for dimension, cues in {
        Dimension.INPUTS: "input inputs ask given gather requires accepts",
        Dimension.OUTPUTS: "output outputs produce produces deliver returns save",
        Dimension.EVIDENCE: "verify confirm validate ensure measure",
        Dimension.RISKS: "never avoid warning caution risk",
        Dimension.JOURNEY: "afterwards handoff upstream downstream",
    }.items()
    for word in cues.split()
}
_FIELDS = {Dimension.INPUTS: ("argument-hint",), Dimension.TOOLS: ("allowed-tools", "tools")}
_NUMBERED = re.compile(r"\s*\d+[.)]\s")
_COMMAND = re.compile(r"(?<![\w`])`[a-z][\w.-]* [^`]{2,200}`")
_SCANNED_LINES = 150


@lru_cache(maxsize=10_000)
def _dimension_of(heading: str) -> Dimension | None:
    match = _SECTION.search(heading.lower())
    return Dimension(str(match.lastgroup)) if match else None


class Line(NamedTuple):
    number: int
    terms: frozenset[str]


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

    @cached_property
    def dimensions(self) -> dict[Dimension, list[Line]]:
        found = self._from_fields()
        for source in (self._from_sections(), self._from_cues(), self._from_structure()):
            for dimension, numbers in source.items():
                found[dimension] += numbers
        return {dimension: self._telling(numbers) for dimension, numbers in found.items()}

    def _telling(self, numbers: list[int]) -> list[Line]:
        lines: list[Line] = []
        for number in dict.fromkeys(numbers):
            if len(self.lines[number - 1]) < 4:
                continue
            text = self.quote(number)
            terms = frozenset([*map(term, words(text)), *character_pairs(text)]) - {"", "descript"}
            if len(terms) > 1:
                lines.append(Line(number, terms))
                if len(lines) == LINES_A_DIMENSION:
                    break
        return lines

    def _from_fields(self) -> dict[Dimension, list[int]]:
        fields = self.document.fields
        found = {
            dimension: [fields[key].line for key in _FIELDS.get(dimension, ()) if key in fields]
            for dimension in Dimension
        }
        if description := fields.get("description") or fields.get("metadata.description"):
            # A folded value begins on the line after its key.
            folded = len(words(self.lines[description.line - 1])) < 2 and description.line + 2 < self.document.body_line
            found[Dimension.TRIGGERS].append(description.line + folded)
        return found

    def _from_sections(self) -> dict[Dimension, list[int]]:
        found: dict[Dimension, list[int]] = {}
        headings = self.document.headings
        ends = [*(heading.line for heading in headings[1:]), len(self.lines) + 1]
        for heading, end in zip(headings, ends, strict=False):
            if heading.level == 2 and (dimension := _dimension_of(heading.text)):
                found.setdefault(dimension, []).extend(range(heading.line + 1, end)[:10])
        return found

    def _from_cues(self) -> dict[Dimension, list[int]]:
        found: dict[Dimension, list[int]] = {}
        first = self.document.body_line
        for number, line in enumerate(self.lines[first - 1 : first + _SCANNED_LINES], first):
            if len(line) > 20 and number not in self.code_lines:
                if "`" in line and _COMMAND.search(line):
                    found.setdefault(Dimension.TOOLS, []).append(number)
                if _NUMBERED.match(line):
                    found.setdefault(Dimension.WORKFLOW, []).append(number)
                for word in sorted(_CUES.keys() & line.lower().split()):
                    found.setdefault(_CUES[word], []).append(number)
        return found

    def _from_structure(self) -> dict[Dimension, list[int]]:
        """In any language, headings outline the work and code names the tools."""
        first = self.document.body_line
        outline = [heading.line for heading in self.document.headings[1:]]
        return {
            Dimension.WORKFLOW: [*outline, *range(first, len(self.lines) + 1)[:_SCANNED_LINES]],
            Dimension.TOOLS: [block.first + 1 for block in self.document.code if block.last > block.first + 1],
        }


def compare_dimensions(a: Profile, b: Profile) -> tuple[Aspect, ...]:
    return tuple(_aspect(dimension, a.dimensions[dimension], b.dimensions[dimension]) for dimension in Dimension)


def _aspect(dimension: Dimension, a: list[Line], b: list[Line]) -> Aspect:
    """The two lines that are most alike; where none are, the first of each."""
    if not (a and b):
        return Aspect(
            dimension, "one-sided" if a or b else "absent", a[0].number if a else None, b[0].number if b else None
        )
    best, lines = 0.0, (a[0].number, b[0].number)
    for line in a:
        for other in b:
            likeness = 2 * len(line.terms & other.terms) / (len(line.terms) + len(other.terms))
            if likeness > best and likeness >= _SIMILAR_FROM:
                best, lines = likeness, (line.number, other.number)
    state: Likeness = "same" if best == 1 else "similar" if best else "different"
    return Aspect(dimension, state, *lines)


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


def describe(profile: Profile, names: dict[str, tuple[Role, ...]]) -> Source:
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
        quotes={},
        maturity=tuple(sign for sign, shown in signs.items() if shown),
        version=stated_version(document),
        listed=document.value("disable-model-invocation").lower() not in {"true", "yes"},
        masked=MASK in document.text,
        deprecated=is_deprecated(profile),
        names=names,
    )
