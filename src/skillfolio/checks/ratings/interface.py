"""What a skill tells an agent that has never used it: when, with what, how, and to what end."""

import re
from itertools import groupby, islice
from typing import NamedTuple

from skillfolio.checks.ratings.behaviour import command_blocks
from skillfolio.checks.ratings.page import OPENING, PageSection, SearchablePage, first_order, orders, says
from skillfolio.checks.ratings.rating import Evidence
from skillfolio.text.search import has

_TRIGGER = (
    r"\b(?:when(?:ever)?|trigger\w*|use (?:this |it )?(?:skill )?(?:proactively )?(?:for|to|before|after|if|on"
    r"|during|as))\b"
    r"|[\"“「].{3,60}[\"”」]|时|触发|適用|場合|ときに|때"
)
_TRIGGER_TITLE = r"when to (?:use|activate|invoke|apply)|use (?:this skill )?when|^triggers?\b|何时|使用场景"
_LEAD = r"^[^\pL\n]*(?:(?:step|phase) \d+[^\pL\n]*)?"
_INPUT_TITLE = (
    rf"{_LEAD}(?:(?:required|optional|expected|gather|collect|the|user|parse|command) )?"
    r"(?:inputs?(?: (?:requirements?|contract|formats?|parameters|schema|required|and \w+|& \w+))?|arguments|args"
    r"|parameters|flags|options|what i need[^\n]*|what you need|required (?:context|information))[^\pL\n]*(?:\(.*)?$"
    r"|输入|参数|入力|引数|입력"
)
_INPUT = (
    r"\$arguments|^[\x20>+-]*(?:inputs?|arguments?|parameters)\x20?:\x20*\S"
    r"|\b(?:takes|accepts|expects) (?:\w+ ){1,4}(?:as input|arguments?)\b"
)
# Inputs and results that are named in passing, under no heading of their own.
_NAMED_INPUT = (
    r"\b(?:(?:ask|prompt) (?:the user )?for|(?:if|when) the user (?:has not|does not|doesn't|provides|specifies|gives)"
    r"|the input is|gather (?:this|these|the following))\b"
)
_PLACEHOLDER = r"\x20[\"']?<[a-z][\w\x20-]+>"
_NAMED_RESULT = (
    rf"{OPENING}(?:(?:output|return|present|report|deliver|display)(?:\x20(?:the|a|an|only|one|results|findings)\b|:)"
    r"|(?:save|write|export)(?: [\w-]+){0,4} (?:to|as) [`'\"]\S+\.\w)"
    r"|\b(?:this|it) (?:creates|produces|prints|writes) `"
)
_RESULT_TITLE = r"\boutputs?\b|deliverables?|(?:present|report|display) (?:the )?(?:results|findings)|\d\W+report$"
_WORKFLOW_TITLE = (
    r"workflow|steps|process|procedure|instructions|how (?:it|this skill) works|how to|quick ?start|usage|protocol"
    r"|flow|method|步骤|流程|手順"
)
_NOT_STEPS = (
    r"practices|principles|tips|pitfalls|mistakes|patterns|rules|contents|references|resources|questions|concepts"
    r"|notes|when to|guidelines|examples?|limitations|features|capabilities|related|output|constraints|gotchas"
)
_STEP_TITLE = r"^[^\pL\n]*(?:step|phase|stage|步骤|ステップ) ?[0-9]|^第.{1,2}步|^[0-9]단계"
_LIMIT_TITLE = r"constraints|guardrails|\brules\b|safety|limitations|must not|don'?ts?\b|boundaries|约束|规则|制約"
_LIMIT = r"\b(?:never|must|do not|don't|read-only)\b|禁止|不要|必须"
_SCOPE_TITLE = r"when not|not to use|do not use|scope\b|non-goals|limitations|boundaries|is not|does not|不适用"
_SCOPE = (
    r"\b(?:(?:this skill|it) (?:does not|doesn't|is not|never|only|will not)|(?:do not|don't|never) use (?:this|it|for)"
    r"|not (?:intended |meant )?for|out of scope|outside (?:the |its )?scope|scope:"
    r"|only (?:handles|covers|supports|reads|works)"
    r"|read-only)|^[\x20+-]*(?:does not|only) "
)
_OUTPUT_TITLE = (
    rf"{_LEAD}(?:(?:expected|example|sample|final|required|the|json|structured|generate|produce|write|emit|present"
    r"|format) )*"
    r"(?:outputs?\b|[\w\x20-]{1,30} output (?:format|template|schema)|deliverables?\b|returns?$|report$|what you get"
    r"|(?:\w+ )?(?:report|response|result|return|document|summary|plan) (?:format|template|structure|schema))"
    r"|输出|出力|출력"
)
_DATA = r"(?:json|jsonl|ndjson|yaml|csv|tsv|xml|sarif)"
_EMITS = (
    rf"(?:{OPENING}|\b(?:it|skill) )(?:returns?|outputs?|emits?|prints?|respond with|reply with|produces?|writes?)\b:?"
)
_EMITS_DATA = (
    rf"{_EMITS}(?: [\w,-]+){{0,5}} `?{_DATA}\b(?:[^-]|$)"
    rf"|\b(?:output|result)s? (?:is|are|as|format:|must be)(?: \w+){{0,3}} {_DATA}\b"
)
_SHOWS_FORMAT = (
    r"\b(?:(?:this|the following|this exact|exactly this) (?:output |report |markdown )?(?:format|template|structure"
    r"|schema)"
    r"|(?:format|template) below)\b"
)
_FORM = (
    rf"(?m)^\s*(?:[-*+|]|\d+[.)])|\b(?:{_DATA}|markdown|table|template|schema|fields?|sections?|columns?|lines?"
    r"|format)\b|`"
)
_DATA_LANGUAGES = frozenset({"json", "jsonl", "jsonc", "yaml", "yml", "csv", "tsv", "xml", "toml"})
# What such a skill shows is the output of the thing that it teaches, unless a heading says otherwise.
_TEACHES = r"\b(?:patterns|best practices|conventions|guidelines)\b"
_TEMPLATE = r"(?m)^#{1,3} [^\n]{0,80}[\[{<]"
_VERBS = """
add analyze append apply ask assess build calculate call check choose classify collect commit compare compute
configure confirm convert copy count create decide define delete deploy describe design detect determine draft emit
evaluate execute explore export extract fetch find fix format gather generate get identify implement inspect install
list load locate look map measure open output parse pick plan prepare present print produce propose pull push rank
read record reduce remove repeat report return review run save scan search select send set show sort start stop
summarize test understand update upload validate verify wait write
"""
_ACTIONS = frozenset(_VERBS.split())
_FIRST_WORD = re.compile(r"[^\W\d_]+")
_NUMBERED = re.compile(r"\s{0,3}\d+[.)]\s")


class StatedOutput(NamedTuple):
    format: Evidence | None = None
    # Shown as a template or a sample, and not only described.
    shown: bool = False
    machine_readable: bool = False


class Interface(NamedTuple):
    triggers: Evidence | None
    inputs: Evidence | None
    # How it takes them: `argument-hint`, `$ARGUMENTS`, or in words.
    input_style: str
    steps: Evidence | None
    constraints: Evidence | None
    output: StatedOutput
    examples: Evidence | None
    scope: Evidence | None
    # Weaker than `inputs` and `output`: it says what it takes or gives, but declares no form.
    named_input: Evidence | None
    named_result: Evidence | None


def read_contract(page: SearchablePage) -> Interface:
    output = _output(page)
    inputs, style = _inputs(page)
    example = _section(page, r"\bexamples?\b|示例|例$") or next(iter(page.blocks), None)
    usages = (block for block in command_blocks(page) if has(_PLACEHOLDER, block.text))
    return Interface(
        page.cite_field("triggers", "when_to_use")
        or (
            page.cite_field("triggers")
            if says(_TRIGGER, page.description)
            else _stated(page, "triggers", _TRIGGER_TITLE, r"\buse (?:this skill |this |it )?when\b")
        ),
        inputs,
        style,
        _steps(page),
        _stated(page, "constraints", _LIMIT_TITLE, _LIMIT),
        output,
        page.cite("examples", example or next(page.mentions(r"\b(?:for example|example:)"), None)),
        page.cite_field("scope")
        if len(page.purpose) < len(page.description) - 10
        else _stated(page, "scope", _SCOPE_TITLE, _SCOPE),
        page.cite("an input", first_order(page, _NAMED_INPUT) or next(usages, None)),
        page.cite("a result", _section(page, _RESULT_TITLE) or first_order(page, _NAMED_RESULT)),
    )


def _section(page: SearchablePage, title: str) -> PageSection | None:
    """A heading over nothing declares nothing."""
    return next((section for section in page.titled(title) if page.prose_in(section) or page.blocks_in(section)), None)


def _stated(page: SearchablePage, shows: str, title: str, phrase: str) -> Evidence | None:
    return page.cite(shows, _section(page, title) or next(page.mentions(phrase), None))


def _inputs(page: SearchablePage) -> tuple[Evidence | None, str]:
    if hint := page.cite_field("inputs", "argument-hint"):
        return hint, "argument-hint"
    found = _stated(page, "inputs", _INPUT_TITLE, _INPUT)
    return found, "" if not found else "$ARGUMENTS" if "$ARGUMENTS" in found.quote else "a section of the body"


def _steps(page: SearchablePage) -> Evidence | None:
    if len(titled := list(islice(page.titled(_STEP_TITLE), 2))) > 1:
        return page.cite("steps", titled[0])
    headings = list(page.titled(r"^\d+[.)] "))
    for section in page.titled(_WORKFLOW_TITLE) if headings else ():
        end = page.end_of(section)
        if len(numbered := [page_section for page_section in headings if section.line < page_section.line <= end]) > 1:
            return page.cite("steps", numbered[0])
    if _are_actions([page_section.title for page_section in headings]):
        return page.cite("steps", headings[0])
    items = [number for number, line in enumerate(page.lines, 1) if line and _NUMBERED.match(line)]
    for title, group in groupby(items, page.title_at):
        lines = list(group)
        if len(lines) > 1 and says(_WORKFLOW_TITLE, title):
            return page.quote("steps", lines[0])
        if not says(_NOT_STEPS, title) and _are_actions([page.lines[line - 1] for line in lines]):
            return page.quote("steps", lines[0])
    return page.cite("steps", next(page.mentions(r"^[\x20+-]*step 2\b"), None))


def _are_actions(items: list[str]) -> bool:
    """A numbered list may as well be of features or reasons. Another script's verbs are not known, so it passes."""
    words = [match[0] for item in items if (match := _FIRST_WORD.search(item))]
    return len(items) > 2 and 2 * sum(word in _ACTIONS or not word.isascii() for word in words) >= len(items)


def _output(page: SearchablePage) -> StatedOutput:
    found = StatedOutput()
    teaches = says(_TEACHES, page.purpose)
    for section in page.titled(r"^output" if teaches else _OUTPUT_TITLE):
        blocks, prose = page.blocks_in(section), page.prose_in(section)
        data = any(
            block.language in _DATA_LANGUAGES or block.text.startswith(('{"', "{\n", "[{")) for block in blocks[:1]
        )
        if data or (not blocks and says(rf"^(?:(?!\bno\b|\bnot\b)[^.]){{0,60}}(?<!\.)\b{_DATA}\b", prose)):
            return StatedOutput(page.cite("machine-readable output", section), bool(blocks) or "{" in prose, True)
        shown = bool(blocks) or "|--" in prose or "| --" in prose
        if shown > found.shown or (not found.format and says(_FORM, prose)):
            found = StatedOutput(page.cite("output format", section), shown)
    return found if found.shown or teaches else _output_in_passing(page) or found


def _output_in_passing(page: SearchablePage) -> StatedOutput | None:
    if emits := first_order(page, _EMITS_DATA):
        shown = any(block.language in _DATA_LANGUAGES for block in page.blocks) or "{" in emits.after
        return StatedOutput(page.cite("machine-readable output", emits), shown, True)
    for mention in orders(page, _SHOWS_FORMAT):
        block = next((rated_block for rated_block in page.blocks if 0 < rated_block.line - mention.line <= 4), None)
        if block and block.language in {"", "markdown", "md", "text", *_DATA_LANGUAGES}:
            return StatedOutput(page.cite("output format", mention), True, block.language == "json")
    templates = (
        rated_block
        for rated_block in page.blocks
        if rated_block.language in {"", "markdown", "md"} and says(_TEMPLATE, rated_block.text)
    )
    if template := next(templates, None):
        return StatedOutput(page.quote("output format", template.line + 1), True)
    titled = _section(page, r"^[^\n]{0,40}[\x20-]template$")
    is_code = titled and any(
        rated_block.language not in {"", "markdown", "md"} for rated_block in page.blocks_in(titled)
    )
    return StatedOutput(page.cite("output format", titled), True) if titled and not is_code else None
