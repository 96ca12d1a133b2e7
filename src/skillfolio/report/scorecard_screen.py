"""A scorecard on the terminal: the verdict, and the first place of each fault."""

from skillfolio.checks.scorecard.results import PASS_LINE, Card, Fixes, Observation, Result
from skillfolio.checks.scorecard.subject import Depth
from skillfolio.report.screen import Screen
from skillfolio.skill.place import Place
from skillfolio.text.display import counted, listed

DEPTHS = {Depth.L1: "L1 static", Depth.L2: "L2 dryRun"}


def where(place: Place) -> str:
    return f"{place.file}:{place.line}" if place.line else place.file


def _print_fault(card: Card, result: Result, findings: list[Observation], screen: Screen) -> None:
    first = findings[0]
    cost = f" (-{card.deducted(result)})" if first.fails and card.deducted(result) else ""
    more = f" and {len(findings) - 1} more" if findings[1:] else ""
    place = f"{where(first.place)}{more}: " if first.place.file else ""
    style = "red" if first.level == "ERR" else "yellow"
    screen.paragraph((f"{first.level:4} {result.id}{cost} ", style), (place, "cyan"), first.problem, indent=2)


def print_card(card: Card, fixes: Fixes, file: str, fix_command: str) -> None:
    screen, most = Screen(), card.max_of()
    verdict = ("PASS", "bold green") if card.passed else ("FAIL", "bold red")
    screen.line((f"Audit complete: {card.name}", "bold"))
    screen.line(f"Total score: {card.score_of()}/{most} ", verdict)
    screen.line(f"Pass line: {PASS_LINE} and no ERR")
    deeper = " (--depth l2 adds branches and the hub)" if card.depth is Depth.L1 else ""
    screen.line(f"Depth: {DEPTHS[card.depth]}", (deeper, "dim"))
    screen.heading(f"ERR: {len(card.errors)} | WARN: {len(card.warnings)}")
    for result in card.errors:
        _print_fault(card, result, [one for one in result.failures if one.level == "ERR"], screen)
    for result in card.warnings:
        _print_fault(card, result, [one for one in result.failures if one.level == "WARN"] or result.remarks, screen)
    screen.line()
    if card.to_review:
        rules = listed([one.id for one in card.to_review], 8)
        screen.paragraph(
            f"Not checked: {counted(card.unchecked_points, 'point')} of the score need a reader ({rules})."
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
