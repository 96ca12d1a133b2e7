"""The start of a review: one question for each open alert."""

from collections.abc import Callable, Sequence

from skillfolio.audit.alerts.standing import grouped
from skillfolio.audit.alerts.view import Command, next_words, print_group
from skillfolio.audit.history.diffs import diff_skill
from skillfolio.audit.history.timeline import Timeline
from skillfolio.contracts.alerts import Alert, AlertKind
from skillfolio.contracts.decisions import Answer
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.questions import ask
from skillfolio.output.screen import Screen, print_diff
from skillfolio.workbench.workbench import Workbench

_QUESTION = "[a]ccept the change, [r]eject as a false alarm, show the [d]iff, [s]kip, [q]uit, then Enter: "
_ANSWERS = {"a": (Answer.ACCEPT, "The change is meant."), "r": (Answer.REJECT, "A false alarm.")}
_MOST_QUOTES = 5


def review_alerts(
    alerts: Sequence[Alert],
    findings: VerifiedAnalysis,
    workbench: Workbench,
    record: Callable[[Alert, Answer, str], object],
    command: Command,
) -> bool:
    """Return whether the owner wants to go on. A near-duplicate is left to its proposal."""
    screen, groups = Screen(), grouped(alert for alert in alerts if alert.kind is not AlertKind.DUPLICATE)
    for number, group in enumerate(groups, 1):
        screen.heading(f"Alert {number} of {len(groups):,}")
        print_group(group, "", screen, quotes=_MOST_QUOTES)
        screen.line((command(next_words(group[0], findings)), "dim"), indent=2)
        while (key := _key()) not in {*_ANSWERS, "s", "q"}:
            if key == "d":
                comparison = Timeline(workbench).compare(group[0].path, group[0].since)
                for file in diff_skill(comparison.was, comparison.now, workbench):
                    print_diff(file.lines, screen)
        if key == "q":
            return False
        for alert in group if key in _ANSWERS else ():
            record(alert, *_ANSWERS[key])
    return True


def _key() -> str:
    """Enter alone skips. Ctrl-C and the end of the input quit, since every answer is saved already."""
    try:
        typed = ask(_QUESTION)
    except KeyboardInterrupt:
        typed = None
    return "q" if typed is None else typed[:1] or "s"
