"""What a skill says on each of the eight dimensions, and how two skills compare on them."""

import re
from functools import lru_cache
from typing import NamedTuple

from skillfolio.contracts.analysis import Aspect, Likeness
from skillfolio.contracts.relations import Dimension
from skillfolio.stages.boundary.profile import Profile
from skillfolio.text.words import character_pairs, term, words

LINES_A_DIMENSION = 3
_SIMILAR_FROM = 0.3
_DIMENSIONS = tuple(Dimension)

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
    # Joined by spaces, which takes a tenth of a set's memory.
    terms: str


# In the order of the dimensions.
Dimensions = tuple[tuple[Line, ...], ...]


def dimensions_of(profile: Profile) -> Dimensions:
    found = _from_fields(profile)
    for source in (_from_sections, _from_cues, _from_structure):
        for dimension, numbers in source(profile).items():
            found[dimension] += numbers
    return tuple(_telling(profile, numbers) for numbers in found.values())


def _telling(profile: Profile, numbers: list[int]) -> tuple[Line, ...]:
    lines: list[Line] = []
    for number in dict.fromkeys(numbers):
        if len(profile.lines[number - 1]) < 4:
            continue
        text = profile.quote(number)
        terms = {*map(term, words(text)), *character_pairs(text)} - {"", "descript"}
        if len(terms) > 1:
            lines.append(Line(number, " ".join(terms)))
            if len(lines) == LINES_A_DIMENSION:
                break
    return tuple(lines)


def _from_fields(profile: Profile) -> dict[Dimension, list[int]]:
    fields = profile.document.fields
    found = {
        dimension: [fields[key].line for key in _FIELDS.get(dimension, ()) if key in fields]
        for dimension in _DIMENSIONS
    }
    if description := fields.get("description") or fields.get("metadata.description"):
        # A folded value begins on the line after its key.
        folded = (
            len(words(profile.lines[description.line - 1])) < 2 and description.line + 2 < profile.document.body_line
        )
        found[Dimension.TRIGGERS].append(description.line + folded)
    return found


def _from_sections(profile: Profile) -> dict[Dimension, list[int]]:
    found: dict[Dimension, list[int]] = {}
    headings = profile.document.headings
    ends = [*(heading.line for heading in headings[1:]), len(profile.lines) + 1]
    for heading, end in zip(headings, ends, strict=False):
        if heading.level == 2 and (dimension := _dimension_of(heading.text)):
            found.setdefault(dimension, []).extend(range(heading.line + 1, end)[:10])
    return found


def _from_cues(profile: Profile) -> dict[Dimension, list[int]]:
    found: dict[Dimension, list[int]] = {}
    first = profile.document.body_line
    for number, line in enumerate(profile.lines[first - 1 : first + _SCANNED_LINES], first):
        if len(line) > 20 and number not in profile.code_lines:
            if "`" in line and _COMMAND.search(line):
                found.setdefault(Dimension.TOOLS, []).append(number)
            if _NUMBERED.match(line):
                found.setdefault(Dimension.WORKFLOW, []).append(number)
            for word in sorted(_CUES.keys() & line.lower().split()):
                found.setdefault(_CUES[word], []).append(number)
    return found


def _from_structure(profile: Profile) -> dict[Dimension, list[int]]:
    """In any language, headings outline the work and code names the tools."""
    first = profile.document.body_line
    outline = [heading.line for heading in profile.document.headings[1:]]
    return {
        Dimension.WORKFLOW: [*outline, *range(first, len(profile.lines) + 1)[:_SCANNED_LINES]],
        Dimension.TOOLS: [block.first + 1 for block in profile.document.code if block.last > block.first + 1],
    }


def compare_dimensions(a: Dimensions, b: Dimensions) -> tuple[Aspect, ...]:
    return tuple(map(_aspect, _DIMENSIONS, a, b))


def _aspect(dimension: Dimension, a: tuple[Line, ...], b: tuple[Line, ...]) -> Aspect:
    """The two lines that are most alike; where none are, the first of each."""
    if not (a and b):
        return Aspect(
            dimension, "one-sided" if a or b else "absent", a[0].number if a else None, b[0].number if b else None
        )
    best, lines = 0.0, (a[0].number, b[0].number)
    others = [(line.number, line.terms.split()) for line in b]
    for line in a:
        own = set(line.terms.split())
        for number, terms in others:
            likeness = 2 * len(own.intersection(terms)) / (len(own) + len(terms))
            if likeness > best and likeness >= _SIMILAR_FROM:
                best, lines = likeness, (line.number, number)
    state: Likeness = "same" if best == 1 else "similar" if best else "different"
    return Aspect(dimension, state, *lines)
