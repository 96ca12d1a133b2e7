"""Alerts on a terminal."""

import shlex
from collections.abc import Callable, Sequence
from itertools import groupby

from skillfolio.audit.alerts.standing import grouped, proposal_of
from skillfolio.contracts.alerts import GRAVE, Alert, AlertKind
from skillfolio.contracts.skill_ids import label_of
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed, shorten
from skillfolio.workbench.workbench import date_of

# Gives a whole command line from the words after `skillfolio`.
Command = Callable[[str], str]

_MOST_IN_FULL = 10
_MOST_LISTED = 30


def next_words(alert: Alert, findings: VerifiedAnalysis) -> str:
    """Return the command that shows or repairs the cause."""
    skill, removed = shlex.quote(alert.skill), alert.causes[0].other
    # `restore` does not write in a plugin.
    plugins = {root.label for root in findings.manifest.scope.roots if root.scope == "plugin"}
    match alert.kind:
        case AlertKind.LOST_EDIT if label_of(alert.skill) not in plugins:
            return f"restore {skill} --merge"
        case AlertKind.DANGLING if removed and label_of(removed) not in plugins:
            return f"restore {shlex.quote(removed)}"
        case AlertKind.DANGLING:
            return f"show {alert.id}"
        case AlertKind.HOOK if alert.plugin:
            return f"show {alert.id}"
        case AlertKind.DUPLICATE:
            return f"show {proposal_of(alert, findings) or alert.id}"
        case AlertKind.OVER_BUDGET:
            return f"fit --provider {alert.causes[0].key}"
        case AlertKind.NOT_LOADED:
            return f"providers --provider {alert.causes[0].key}"
    return f"diff {skill} --run {alert.since}"


def print_group(group: Sequence[Alert], run: str, screen: Screen, *, quotes: int = 1) -> None:
    first = group[0]
    age = f" open since {date_of(first.raised)}" if first.raised != run else ""
    doubt = " unverified: the files changed during the audit" * (not all(alert.verified for alert in group))
    screen.line(
        (f"[{first.kind}] ", "red" if first.kind in GRAVE else "yellow"),
        (listed([alert.plugin or alert.skill for alert in group]), "bold"),
        (f" {listed([alert.id for alert in group], len(group))}{age}{doubt}", "dim"),
    )
    screen.paragraph(first.message, indent=2)
    for alert in group[:3]:
        where = f"{alert.skill}/" * (len(group) > 1)
        for cause in [cause for cause in alert.causes if cause.quote][:quotes]:
            screen.line((f"{where}{cause.file}:{cause.line}: ", "dim"), shorten(cause.quote, 160), indent=2)


def print_in_full(alert: Alert, screen: Screen) -> None:
    print_group([alert], "", screen, quotes=0)
    for text, causes in groupby(
        sorted(alert.causes, key=lambda cause: (cause.text, cause.line or 0)), lambda cause: cause.text
    ):
        screen.paragraph((text, "bold"), indent=2)
        for cause in causes:
            if cause.quote:
                screen.line((f"{cause.file}:{cause.line}: ", "dim"), cause.quote, indent=4)


def print_alerts(
    alerts: Sequence[Alert], run: str, findings: VerifiedAnalysis, screen: Screen, command: Command | None
) -> None:
    """Without `command` there is no stored run to look into, as after `--base`."""
    if not alerts:
        return
    groups, new = grouped(alerts), sum(alert.raised == run for alert in alerts)
    screen.heading(counted(len(alerts), "alert") + (f", {new:,} new" if 0 < new < len(alerts) else ""))
    # One change to a skill can raise several alerts, which need its line and its command only once.
    quoted: set[tuple[str, str]] = set()
    commands: set[str] = set()
    for group in groups[:_MOST_IN_FULL]:
        place = group[0].skill, group[0].causes[0].quote
        is_told = place in quoted or group[0].kind in {AlertKind.LOST_EDIT, AlertKind.TOOLS}
        print_group(group, run, screen, quotes=0 if is_told else 1)
        # One diff shows what a group has in common, but each lost edit needs its own merge.
        for alert in group if group[0].kind is AlertKind.LOST_EDIT else group[:1]:
            if command and (words := next_words(alert, findings)) not in commands:
                screen.line((command(words), "dim"), indent=2)
                commands.add(words)
        quoted.add(place)
    # Without a stored run, no other command could list the rest.
    listed_in_short = groups[_MOST_IN_FULL : _MOST_LISTED if command else None]
    for group in listed_in_short:
        first, skills = group[0], listed([alert.plugin or alert.skill for alert in group], 2)
        screen.line(
            (f"[{first.kind}] ", "yellow"),
            f"{skills}: {shorten(first.new, 80)} ",
            (" ".join(alert.id for alert in group), "dim"),
        )
    if command and (rest := sum(map(len, groups[_MOST_LISTED:]))):
        screen.line(f"And {rest:,} more: {command('show')}")
    decide = "decide ID --decision accept --rationale TEXT"
    ways = f"{command('review')}, or {command(decide)}" if command else f"skillfolio {decide}"
    screen.line(f"Undo a change, or answer its alert: {ways}")
