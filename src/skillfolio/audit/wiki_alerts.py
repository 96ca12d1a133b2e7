"""Which of the alerts that a wiki has published are no longer open."""

import datetime
from collections.abc import Iterable, Iterator

from skillfolio.audit.alerts.standing import open_alerts
from skillfolio.audit.alerts.storage import alerts_file, read_alerts
from skillfolio.contracts.alerts import TITLES, Alert
from skillfolio.contracts.failures import StageFailure
from skillfolio.contracts.wiki import LogEntry, SkillEvent, Timeline, time_of
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.sharing import sanitized
from skillfolio.workbench.workbench import Workbench, date_of


def resolutions(
    history: Timeline, log: Iterable[LogEntry], run: str, findings: VerifiedAnalysis, workbench: Workbench
) -> Iterator[SkillEvent]:
    """Only a workbench that raised an alert can tell that it has ended, so a teammate's alerts stay as they are."""
    raised = {
        (sanitized(event.skill), sanitized(event.detail))
        for entry in log
        for event in entry.events
        if event.change == "alert"
    }
    try:
        remaining = read_alerts(alerts_file(workbench, run))
    except StageFailure:
        return
    still_open, day = open_alerts(remaining, findings), date_of(run)
    for skill, summary in sorted(raised & history.open_alerts.keys()):
        if _is_among(still_open, skill, summary, history):
            continue
        is_answered = _is_among(remaining, skill, summary, history)
        yield SkillEvent(
            at=time_of(run),
            date=datetime.date.fromisoformat(day),
            change="resolved",
            skill=skill,
            detail=summary,
            notes=("Answered by the owner." if is_answered else f"Resolved: the audit of {day} no longer found it.",),
        )


def _is_among(alerts: Iterable[Alert], skill: str, summary: str, history: Timeline) -> bool:
    """An alert follows its skill through moves, and its summary changes as its causes go."""
    names = {skill}
    for event in history.events:
        if event.change == "moved" and event.detail in names:
            names.add(event.skill)
    return any(summary.startswith(TITLES[alert.kind]) and sanitized(alert.skill) in names for alert in alerts)
