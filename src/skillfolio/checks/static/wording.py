"""Words whose meaning changes with the day on which they are read."""

from collections.abc import Iterator

from skillfolio.checks.facts.fences import block_at, in_code_span, place_at, text_before
from skillfolio.checks.facts.file_search import FileSearch
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.skill.place import Context, Place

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
def time_sensitive_content(checked: Checked) -> Iterator[Hit]:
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
