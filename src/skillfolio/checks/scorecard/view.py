"""A scorecard as Markdown and on a terminal. Text from the skill is escaped."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from skillfolio import __version__
from skillfolio.checks.scorecard.card import SCORECARD
from skillfolio.checks.scorecard.health import Availability
from skillfolio.checks.scorecard.results import PASS_LINE, Fixes, Level, Observation, RuleOutcome, RuleResult, Scorecard
from skillfolio.checks.scorecard.rules import DIMENSIONS, Depth
from skillfolio.output.screen import Screen
from skillfolio.output.sharing import as_text, code_span, sanitized
from skillfolio.skill.place import Place
from skillfolio.text.display import counted, listed

DEPTHS = {Depth.L1: "L1 static", Depth.L2: "L2 dryRun"}


def where(place: Place) -> str:
    return f"{place.file}:{place.line}" if place.line else place.file


def _print_fault(card: Scorecard, result: RuleResult, findings: list[Observation], screen: Screen) -> None:
    first = findings[0]
    cost = f" (-{card.deducted(result)})" if first.fails and card.deducted(result) else ""
    more = f" and {len(findings) - 1} more" if findings[1:] else ""
    place = f"{where(first.place)}{more}: " if first.place.file else ""
    style = "red" if first.level == "ERR" else "yellow"
    screen.paragraph((f"{first.level:4} {result.id}{cost} ", style), (place, "cyan"), first.problem, indent=2)


def print_card(card: Scorecard, fixes: Fixes, file: str, fix_command: str) -> None:
    screen, most = Screen(), card.max_of()
    verdict = ("PASS", "bold green") if card.passed else ("FAIL", "bold red")
    screen.line((f"Audit complete: {card.name}", "bold"))
    screen.line(f"Total score: {card.score_of()}/{most} ", verdict)
    screen.line(f"Pass line: {PASS_LINE} and no ERR")
    deeper = " (--depth l2 adds branches and the hub)" if card.depth is Depth.L1 else ""
    screen.line(f"Depth: {DEPTHS[card.depth]}", (deeper, "dim"))
    screen.heading(f"ERR: {len(card.errors)} | WARN: {len(card.warnings)}")
    for result in card.errors:
        _print_fault(
            card, result, [observation for observation in result.failures if observation.level == "ERR"], screen
        )
    for result in card.warnings:
        _print_fault(
            card,
            result,
            [observation for observation in result.failures if observation.level == "WARN"] or result.remarks,
            screen,
        )
    screen.line()
    if card.to_review:
        rules = listed([rule_result.id for rule_result in card.to_review], 8)
        screen.paragraph(
            f"Not checked: {counted(card.unchecked_points, 'point')} of the score need manual review ({rules})."
        )
    if card.unread:
        screen.paragraph(("Not read: ", "yellow"), f"{listed(list(card.unread))}. The scorecard says why.")
    if card.errors:
        first = card.errors[0]
        screen.paragraph(f"Highest-priority fix: {first.id} {first.title}. {first.failures[0].fix}")
        screen.line(f"Estimated score after fixing all ERR: {card.projected}/{most}")
    screen.line(f"Scorecard: {file}")
    automatic, by_hand = fixes
    if automatic or by_hand:
        screen.line(f"Fix: {len(automatic)} auto-fixable / {len(by_hand)} need human confirmation")
    if automatic:
        screen.line(fix_command, (" shows the changes; --apply makes them after a backup.", "dim"), indent=2)


PAGE_START = re.compile(r"# Skill Audit Report\s+(?:\|.*\n)+?\| Audit tool version +\| skillfolio ")

_MOST_PLACES = 10
_OUTCOMES = {
    RuleOutcome.PASS: "✅ pass",
    RuleOutcome.FAIL: "❌ fail",
    RuleOutcome.NEEDS_REVIEW: "🔍 needs-review",
    RuleOutcome.NOT_APPLICABLE: "✅ not-applicable",
    RuleOutcome.SKIPPED: "➖ skipped",
}
_STATUSES = {
    Availability.INSTALLED: "installed ✅",
    Availability.ON_HUB: "on the hub, not installed ⚠️",
    Availability.NOT_FOUND: "not found ❌",
    Availability.UNVERIFIED: "not installed; cannot verify on the hub ⚠️",
    Availability.AMBIGUOUS: "manual verification needed 🔍",
}
_UNSEEN = (
    "Values and callers are followed within one script, so a call through another file or a library is missed.",
    "Only Python, shell, JavaScript and TypeScript are parsed. Code in references/, assets/ and examples is not read.",
    "Nothing is run, so nothing here shows that the skill works.",
)


def card_page(card: Scorecard, fixes: Fixes, now: datetime) -> str:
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


def _header(card: Scorecard, now: datetime) -> Iterator[str]:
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


def _entry(card: Scorecard, result: RuleResult, findings: list[Observation]) -> Iterator[str]:
    cost = f"−{card.deducted(result)} pts" if card.deducted(result) else "0 pts: its lines are charged to another rule"
    yield f"### [{result.id}] {result.title} ({cost if findings[0].fails else '0 pts'})"
    for problem in list(dict.fromkeys(observation.problem for observation in findings))[:_MOST_PLACES]:
        same = [observation for observation in findings if observation.problem == problem]
        evidence = _nested([*map(_spot, same)])
        yield _bullets(
            [f"**Problem:** {as_text(problem)}", f"**Evidence:**{evidence}", f"**Fix:** {as_text(same[0].fix)}"]
        )
    if (left := len({observation.problem for observation in findings}) - _MOST_PLACES) > 0:
        yield f"`--json` has {left} more."
    yield f"**Impact:** {result.impact[:1].upper()}{result.impact[1:]}"


def _errors(card: Scorecard) -> Iterator[str]:
    yield f"## 🔴 ERR (must fix, {len(card.errors)} total)"
    for result in card.errors:
        yield from _entry(card, result, result.failures)


def _warnings(card: Scorecard) -> Iterator[str]:
    yield f"## 🟡 WARN (recommended fixes, {len(card.warnings)} total)"
    for result in card.warnings:
        yield from _entry(card, result, [*result.failures * (result.level is Level.WARN), *result.remarks])


def _reviews(card: Scorecard) -> Iterator[str]:
    yield f"## 🔍 Manual verification needed ({counted(card.unchecked_points, 'point')}, not deducted)"
    for result in (rule_result for rule_result in card.results if rule_result.outcome is RuleOutcome.NEEDS_REVIEW):
        places: dict[str, list[str]] = {}
        for observation in result.doubts:
            places.setdefault(observation.problem, []).append(where(observation.place))
        lines = [
            f"{as_text(reason)} {listed([*map(code_span, spots)], _MOST_PLACES)}".rstrip()
            for reason, spots in places.items()
        ]
        yield f"- **[{result.id}] {result.title}** ({result.level}, {result.points} pts):{_nested(lines)}"


def _advisories(card: Scorecard) -> Iterator[str]:
    yield "## Advisories (D4-W5 and reminders, not scored)"
    lines = [
        f"{code_span(where(observation.place))}: {as_text(observation.problem)} {as_text(observation.fix)}"
        for observation in card.advisories
    ]
    yield _bullets(lines) or "None."


def _dimensions(card: Scorecard) -> Iterator[str]:
    def row(code: str, title: str) -> list[object]:
        counts = (sum(result.id.startswith(code) for result in results) for results in (card.errors, card.warnings))
        return [title, card.score_of(code), card.max_of(code), *counts]

    yield "## Per-dimension scores"
    rows = [*(row(code, f"{code} {name}") for code, name in DIMENSIONS.items()), row("", "**Total**")]
    yield _table(("Dimension", "Score", "Max", "ERR", "WARN"), rows)


def _projection(card: Scorecard) -> Iterator[str]:
    yield "## Fix-path estimate"
    order = ", ".join(dict.fromkeys(error.id for error in (*card.errors, *card.warnings)))
    yield _bullets(
        [
            f"Estimated score after fixing all ERR: {card.projected} / {card.max_of()}",
            f"Projected result: {_verdict(card.projected >= PASS_LINE)}",
            f"Order of fixes: {order or 'none is needed'}",
        ]
    )


def _all_rules(card: Scorecard) -> Iterator[str]:
    def note(result: RuleResult) -> str:
        if result.failures:
            return counted(len(result.failures), "finding")
        return result.reason or ("warns" if result.remarks else "")

    yield "## Full check-item list"
    rows = (
        [
            rule_result.id,
            rule_result.title,
            rule_result.level,
            rule_result.points,
            rule_result.depth.upper(),
            _OUTCOMES[rule_result.outcome],
            note(rule_result),
        ]
        for rule_result in card.results
    )
    yield _table(("ID", "Check", "Level", "Pts", "Depth", "Result", "Note"), rows)


def _limits(card: Scorecard) -> Iterator[str]:
    yield "## Known false positives and false negatives"
    limits = ((result.id, SCORECARD.by_code[result.id].explanation.limits) for result in card.having(RuleOutcome.FAIL))
    yield "False positives: patterns stand in for facts, so read the evidence before you change anything."
    if lines := [f"{code}: {text}" for code, text in limits if text]:
        yield _bullets(lines)
    yield "False negatives:"
    yield _bullets(_UNSEEN)


def _fixes(fixes: Fixes) -> Iterator[str]:
    def line(result: RuleResult) -> str:
        first = (result.failures or result.remarks)[0]
        return f"[{result.id}] {code_span(where(first.place))} {as_text(first.fix)}"

    def why(result: RuleResult) -> str:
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
    yield _bullets(f"{line(rule_result)} {why(rule_result)}" for rule_result in by_hand) or "None."


def _dependencies(card: Scorecard) -> Iterator[str]:
    yield "## VI. Skill Dependencies"
    rows = [
        [
            as_text(dependency.skill),
            as_text(dependency.purpose),
            f"{dependency.how}{', optional' * dependency.is_soft} ({as_text(where(dependency.place))})",
            _STATUSES[dependency.status],
        ]
        for dependency in card.dependencies
    ]
    yield _table(("Skill", "Purpose", "How referenced", "Status"), rows) if rows else "It depends on no other skill."
