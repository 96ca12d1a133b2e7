"""Rules for the instructions: their length, time-sensitive words, and wasted context."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.fences import block_at, in_code_span, place_at, text_before
from skillfolio.checks.facts.package.frontmatter import is_manual, is_sound
from skillfolio.checks.facts.prose.passage import FileSearch
from skillfolio.checks.rule import Confidence, Hit, Severity, fact
from skillfolio.checks.static.rule_set import STATIC, CheckedSkill, entry, example, quoted
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place
from skillfolio.text.cost import listing_tokens, text_tokens
from skillfolio.text.display import counted, listed

MAX_LINES = 500


@STATIC.rule("missing_body", "body", Severity.ERROR, bad=example(body=""), good=example())
def missing_body(checked: CheckedSkill) -> Iterator[Hit]:
    """Nothing follows the frontmatter.

    Why: the agent chooses the skill, loads it and is told nothing.
    """
    skill = checked.skill
    if is_sound(skill) and not any(map(str.strip, skill.body)):
        place = Place(skill.entry_name, skill.frontmatter.body_line - 1, Context.FRONTMATTER)
        yield Hit(place, "It has no instructions.", "Write the steps to follow below the frontmatter.")


@STATIC.rule(
    "body_too_long", "body", Severity.WARNING, bad="Check a row.\n" * (MAX_LINES + 1), good="Check each row.\n"
)
def body_too_long(checked: CheckedSkill) -> Iterator[Hit]:
    """The body has more than 500 lines.

    Why: all of it enters the context at each use, whichever part the task needs.
    Limits: blank lines before and after it are not counted.
    """
    skill = checked.skill
    if len(skill.body) <= MAX_LINES or not is_sound(skill):
        return
    filled = [index for index, line in enumerate(skill.body) if line.strip()]
    if filled and (length := filled[-1] - filled[0] + 1) > MAX_LINES:
        yield Hit(
            Place(skill.entry_name, skill.frontmatter.body_line + filled[0], Context.PROSE),
            f"The body has {length:,} lines, over the advised {MAX_LINES}.",
            f"Move {length - MAX_LINES:,} or more to files under references/, and link each where it is needed.",
        )


_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|q[1-4]|early|mid|late)[a-z]{0,6}[ -]"
_dated = FileSearch(
    rf"today|yesterday|tomorrow|latest|current (?:policy|policies|pricing)|as of (?:{_MONTH})?(?:\d\d?, )?20\d\d"
)
_MOST_NOTES = 5
_JOINED = frozenset("@:/-_=.\"'“{<[")


@STATIC.rule(
    "time_sensitive_content",
    "time-sensitive",
    Severity.INFO,
    bad="Under the current policy, refunds take a week.",
    good="Look up the refund period in the policy before you answer.",
)
def time_sensitive_content(checked: CheckedSkill) -> Iterator[Hit]:
    """The prose of SKILL.md says today, yesterday, tomorrow, latest, current policy or "as of" some year.

    Why: a statement that was true when it was written goes stale without anyone editing it.
    Limits: it cannot tell a dated fact from an order to look something up, so it costs nothing and stops at five
    lines. Code, quotations and "today's date" pass.
    """
    file = checked.skill.entry
    text = file.text
    found: dict[Place, str] = {}
    for start, end in _dated(file):
        before, after = text[start - 1 : start], text[end : end + 1]
        if before.isalnum() or before in _JOINED or after.isalnum() or text.startswith(("'s date", "-", "_"), end):
            continue
        if block_at(file, start) or in_code_span(text, start) or text_before(text, start).count('"') % 2:
            continue
        if (place := place_at(file, start)).context is Context.PROSE:
            found.setdefault(place, text[start:end].lower())
    fix = "If it states a fact, give the version or date, or say where to look it up."
    for place, words in list(found.items())[:_MOST_NOTES]:
        yield Hit(place, f'What it says with "{words}" may go stale.', fix, Confidence.LOW)


# The specification's advice for a body.
ADVISED_TOKENS = 5000

_LONG_LISTING_TOKENS = 200
_SCRIPT_LINES = 60
_DATA_LINES = 80
_TABLE_ROWS = 40
_MANY_PRICES = 8
_RUNNABLE = frozenset({"python", "py", "bash", "sh", "shell", "javascript", "js", "ruby", "powershell"})
_DATA = frozenset({"json", "jsonc", "yaml", "yml", "xml", "csv", "toml", "html", "css"})
_IS_PROGRAM = re.compile(r"#!/|__main__|sys\.argv|process\.argv|argparse|<<-? ?['\"]?(?:EOF|PY)")
_ORDERS_A_RUN = re.compile(r"\b(?:run|execute)\b", re.IGNORECASE)
_TABLE = re.compile(r"\n\|[^\n]*+(?:\n\|[^\n]*+)++")
_PRICE = re.compile(r"\$\d[\d,.]*+ ?(?:/|per )")


class _Bulk(NamedTuple):
    place: Place
    what: str
    tokens: int


def _bulk(skill: Skill, start: int, end: int, what: str) -> _Bulk:
    return _Bulk(place_at(skill.entry, start), what, text_tokens(skill.entry.text[start:end]))


@fact
def _programs(skill: Skill) -> list[_Bulk]:
    text, found = skill.entry.text, []
    for start, end, language in skill.entry.fenced_blocks:
        if language not in _RUNNABLE or (lines := text.count("\n", start, end) - 1) < _SCRIPT_LINES:
            continue
        if _IS_PROGRAM.search(text, start, end) or _ORDERS_A_RUN.search(text, max(start - 200, 0), start):
            found.append(_bulk(skill, start, end, f"{lines:,} lines of {language}"))
    return found


@fact
def _reference_matter(skill: Skill) -> list[_Bulk]:
    text = skill.entry.text
    found = [
        _bulk(skill, start, end, f"{lines:,} lines of {language}")
        for start, end, language in skill.entry.fenced_blocks
        if language in _DATA and (lines := text.count("\n", start, end) - 1) >= _DATA_LINES
    ]
    return found + [
        _bulk(skill, table.start() + 1, table.end(), f"a table of {rows:,} rows")
        for table in _TABLE.finditer(text)
        if (rows := table[0].count("\n") - 2) >= _TABLE_ROWS and not block_at(skill.entry, table.start())
    ]


@STATIC.rule(
    "inline_script",
    "efficiency",
    Severity.INFO,
    bad="Run this:\n\n```python\n" + "export(next(rows))\n" * _SCRIPT_LINES + "```\n",
    good={"SKILL.md": entry(body="Run `scripts/export.py`.\n"), "scripts/export.py": "print('date,sum')\n"},
)
def inline_script(checked: CheckedSkill) -> Iterator[Hit]:
    """SKILL.md holds a program of 60 lines or more.

    Why: the agent reads it and then writes it out again at each use, where a bundled script costs one command.
    Limits: a block counts if it has an entry point or the text says to run it, so most teaching examples pass.
    """
    for bulk in _programs(checked.skill):
        message = f"The agent must write out {bulk.what} to run them."
        yield Hit(bulk.place, message, "Move them to a file under scripts/, and give the command.", Confidence.MEDIUM)


@STATIC.rule(
    "inline_reference",
    "efficiency",
    Severity.INFO,
    bad="| code | country |\n|---|---|\n" + "| FR | France |\n" * _TABLE_ROWS,
    good={"SKILL.md": entry(body="Look codes up in `references/codes.md`.\n"), "references/codes.md": "FR: France\n"},
)
def inline_reference(checked: CheckedSkill) -> Iterator[Hit]:
    """SKILL.md holds a table of 40 rows or more, or 80 lines or more of data.

    Why: all of it enters the context at each use, though a task looks up a line or two.
    """
    for bulk in _reference_matter(checked.skill):
        fix = "Move it to a file under references/ or assets/, and say when to read it."
        yield Hit(bulk.place, f"Each use loads {bulk.what}.", fix, Confidence.MEDIUM)


def _about(tokens: int) -> str:
    return f"about {round(tokens, -2 if tokens >= 1000 else -1):,} tokens"


def efficiency_notes(skill: Skill) -> list[str]:
    """Estimates of what could be saved. Empty where there is nothing to say."""
    notes = []
    listing = listing_tokens(skill.name, skill.value("description"))
    if listing > _LONG_LISTING_TOKENS and is_sound(skill) and not is_manual(skill.value("disable-model-invocation")):
        notes.append(f"Its name and description cost {_about(listing)} on every prompt, whether it is used or not.")
    if (tokens := text_tokens(skill.entry.text)) > ADVISED_TOKENS:
        notes.append(f"Each use loads {_about(tokens)}, over the advised {ADVISED_TOKENS:,}.{_largest_sections(skill)}")
    if found := _programs(skill):
        saved = _about(sum(bulk.tokens for bulk in found))
        notes.append(f"Bundling {counted(len(found), 'inline program')} would save {saved} read, and as many written.")
    if found := _reference_matter(skill):
        saved = _about(sum(bulk.tokens for bulk in found))
        notes.append(f"Moving {listed([bulk.what for bulk in found], 3)} to reference files would save {saved} a use.")
    prices = [place_at(skill.entry, match.start()) for match in _PRICE.finditer(skill.entry.text)]
    if len(prices := [place for place in prices if place.context is Context.PROSE]) >= _MANY_PRICES:
        notes.append(
            f"It quotes {len(prices)} prices, from line {prices[0].line} on. "
            "In a reference file they could change without an edit to the instructions."
        )
    return notes


def _largest_sections(skill: Skill) -> str:
    text = skill.entry.text
    headings = [match for match in re.finditer(r"\n## +([^\n]+)", text) if not block_at(skill.entry, match.start() + 1)]
    if len(headings) < 3:
        return ""
    ends = [*(match.start() for match in headings[1:]), len(text)]
    sizes = [(text_tokens(text[match.start() : end]), match[1]) for match, end in zip(headings, ends, strict=True)]
    largest = [f"{quoted(title.replace('`', ''), 50)} ({_about(size)})" for size, title in sorted(sizes)[:-3:-1]]
    return f" Its largest sections are {listed(largest)}."
