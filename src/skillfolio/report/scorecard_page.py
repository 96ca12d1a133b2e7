"""A scorecard as Markdown. Whatever comes from the skill is escaped, or set in a code span."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from skillfolio import __version__
from skillfolio.checks.scorecard.catalog import SCORECARD
from skillfolio.checks.scorecard.health import Status
from skillfolio.checks.scorecard.results import PASS_LINE, Card, Fixes, Level, Observation, Outcome, Result
from skillfolio.checks.scorecard.rules import DIMENSIONS
from skillfolio.report.scorecard_screen import DEPTHS, where
from skillfolio.secrets.markdown import as_text, code_span, sanitized
from skillfolio.text.display import counted, listed

PAGE_START = re.compile(r"# Skill Audit Report\s+(?:\|.*\n)+?\| Audit tool version +\| skillfolio ")

_MOST_PLACES = 10
_OUTCOMES = {
    Outcome.PASS: "✅ pass",
    Outcome.FAIL: "❌ fail",
    Outcome.NEEDS_REVIEW: "🔍 needs-review",
    Outcome.NOT_APPLICABLE: "✅ not-applicable",
    Outcome.SKIPPED: "➖ skipped",
}
_STATUSES = {
    Status.INSTALLED: "installed ✅",
    Status.ON_HUB: "on the hub, not installed ⚠️",
    Status.NOT_FOUND: "not found ❌",
    Status.UNVERIFIED: "not installed; cannot verify on the hub ⚠️",
    Status.AMBIGUOUS: "manual verification needed 🔍",
}
_UNSEEN = (
    "Values and callers are followed within one script, so a call through another file or a library is missed.",
    "Only Python, shell, JavaScript and TypeScript are parsed. Code in references/, assets/ and examples is not read.",
    "Nothing is run, so nothing here shows that the skill works.",
)


def card_page(card: Card, fixes: Fixes, now: datetime) -> str:
    sections = (_errors, _warnings, _reviews, _advisories, _dimensions, _projection, _all_rules, _limits)
    blocks = [*_header(card, now), *(block for section in sections for block in section(card))]
    return "\n\n".join([*blocks, *_fixes(fixes), *_dependencies(card)]) + "\n"


def _table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _verdict(passed: bool) -> str:
    return "PASS ✅" if passed else "FAIL ❌"


def _header(card: Card, now: datetime) -> Iterator[str]:
    yield "# Skill Audit Report"
    rows = {"Skill name": as_text(card.name), "Skill path": as_text(card.folder), "Audit time": f"{now:%Y-%m-%d %H:%M}"}
    rows |= {"Check depth": DEPTHS[card.depth], "Audit tool version": f"skillfolio {__version__}"}
    yield _table(("Field", "Value"), rows.items())
    yield f"## Overall score: {card.score_of()} / {card.max_of()} {_verdict(card.passed)}"
    yield (
        f"PASS takes {PASS_LINE} points and no ERR. Nobody checked {counted(card.unchecked_points, 'point')} of this "
        f"score: {counted(len(card.to_review), 'rule')} could not be settled by code."
    )
    if card.unread:
        yield _bullets(f"Not read: {code_span(sanitized(name))}: {as_text(why)}" for name, why in card.unread.items())


def _spot(finding: Observation) -> str:
    place = code_span(where(finding.place)) or "the skill as a whole"
    return f"{place} {code_span(finding.evidence)}".rstrip()


def _nested(lines: Sequence[str]) -> str:
    shown = list(lines[:_MOST_PLACES])
    if len(lines) > _MOST_PLACES:
        shown.append(f"and {len(lines) - _MOST_PLACES} more, in `--json`")
    return f" {shown[0]}" if len(shown) == 1 else "".join(f"\n  - {line}" for line in shown)


def _entry(card: Card, result: Result, findings: list[Observation]) -> Iterator[str]:
    cost = f"−{card.deducted(result)} pts" if card.deducted(result) else "0 pts: its lines are charged to another rule"
    yield f"### [{result.id}] {result.title} ({cost if findings[0].fails else '0 pts'})"
    for problem in list(dict.fromkeys(one.problem for one in findings))[:_MOST_PLACES]:
        same = [one for one in findings if one.problem == problem]
        evidence = _nested([*map(_spot, same)])
        yield _bullets(
            [f"**Problem:** {as_text(problem)}", f"**Evidence:**{evidence}", f"**Fix:** {as_text(same[0].fix)}"]
        )
    if (left := len({one.problem for one in findings}) - _MOST_PLACES) > 0:
        yield f"`--json` has {left} more."
    yield f"**Impact:** {result.impact[:1].upper()}{result.impact[1:]}"


def _errors(card: Card) -> Iterator[str]:
    yield f"## 🔴 ERR (must fix, {len(card.errors)} total)"
    for result in card.errors:
        yield from _entry(card, result, result.failures)


def _warnings(card: Card) -> Iterator[str]:
    yield f"## 🟡 WARN (recommended fixes, {len(card.warnings)} total)"
    for result in card.warnings:
        yield from _entry(card, result, [*result.failures * (result.level is Level.WARN), *result.remarks])


def _reviews(card: Card) -> Iterator[str]:
    yield f"## 🔍 Manual verification needed ({counted(card.unchecked_points, 'point')}, not deducted)"
    for result in (one for one in card.results if one.outcome is Outcome.NEEDS_REVIEW):
        places: dict[str, list[str]] = {}
        for one in result.doubts:
            places.setdefault(one.problem, []).append(where(one.place))
        lines = [
            f"{as_text(reason)} {listed([*map(code_span, spots)], _MOST_PLACES)}".rstrip()
            for reason, spots in places.items()
        ]
        yield f"- **[{result.id}] {result.title}** ({result.level}, {result.points} pts):{_nested(lines)}"


def _advisories(card: Card) -> Iterator[str]:
    yield "## Advisories (D4-W5 and reminders, not scored)"
    lines = [f"{code_span(where(one.place))}: {as_text(one.problem)} {as_text(one.fix)}" for one in card.advisories]
    yield _bullets(lines) or "None."


def _dimensions(card: Card) -> Iterator[str]:
    def row(code: str, title: str) -> list[object]:
        counts = (sum(one.id.startswith(code) for one in results) for results in (card.errors, card.warnings))
        return [title, card.score_of(code), card.max_of(code), *counts]

    yield "## Per-dimension scores"
    rows = [*(row(code, f"{code} {name}") for code, name in DIMENSIONS.items()), row("", "**Total**")]
    yield _table(("Dimension", "Score", "Max", "ERR", "WARN"), rows)


def _projection(card: Card) -> Iterator[str]:
    yield "## Fix-path estimate"
    order = ", ".join(dict.fromkeys(one.id for one in (*card.errors, *card.warnings)))
    yield _bullets(
        [
            f"Estimated score after fixing all ERR: {card.projected} / {card.max_of()}",
            f"Projected result: {_verdict(card.projected >= PASS_LINE)}",
            f"Order of fixes: {order or 'none is needed'}",
        ]
    )


def _all_rules(card: Card) -> Iterator[str]:
    def note(one: Result) -> str:
        if one.failures:
            return counted(len(one.failures), "finding")
        return one.reason or ("warns" if one.remarks else "")

    yield "## Full check-item list"
    rows = (
        [one.id, one.title, one.level, one.points, one.depth.upper(), _OUTCOMES[one.outcome], note(one)]
        for one in card.results
    )
    yield _table(("ID", "Check", "Level", "Pts", "Depth", "Result", "Note"), rows)


def _limits(card: Card) -> Iterator[str]:
    yield "## Known false positives and false negatives"
    limits = ((one.id, SCORECARD.by_code[one.id].explanation.limits) for one in card.having(Outcome.FAIL))
    yield "False positives: patterns stand in for facts, so read the evidence before you change anything."
    if lines := [f"{code}: {text}" for code, text in limits if text]:
        yield _bullets(lines)
    yield "False negatives:"
    yield _bullets(_UNSEEN)


def _fixes(fixes: Fixes) -> Iterator[str]:
    def line(result: Result) -> str:
        first = (result.failures or result.remarks)[0]
        return f"[{result.id}] {code_span(where(first.place))} {as_text(first.fix)}"

    def why(result: Result) -> str:
        file = (result.failures or result.remarks)[0].place.file
        if re.search(r"\.(?:py|sh|[cm]?[jt]s)$", file) and result.id not in {"D6-W2", "D4-W1"}:
            return "It changes code, which needs a review and a test."
        return "Only the author knows what to write." if file.lower() == "skill.md" else "It is the owner's choice."

    automatic, by_hand = fixes
    yield "## V. Fix Recommendations"
    yield f"### 5.1 Auto-fixable ({len(automatic)})"
    yield _bullets(map(line, automatic)) or "None."
    if automatic:
        yield "`skillfolio fix PATH` shows these as a diff. With `--apply` it makes them, after a verified backup."
    yield f"### 5.2 Needs human confirmation ({len(by_hand)})"
    yield _bullets(f"{line(one)} {why(one)}" for one in by_hand) or "None."


def _dependencies(card: Card) -> Iterator[str]:
    yield "## VI. Skill Dependencies"
    rows = [
        [
            as_text(one.skill),
            as_text(one.purpose),
            f"{one.how}{', optional' * one.is_soft} ({as_text(where(one.place))})",
            _STATUSES[one.status],
        ]
        for one in card.dependencies
    ]
    yield _table(("Skill", "Purpose", "How referenced", "Status"), rows) if rows else "It depends on no other skill."
