"""What the change log may say of a run's alerts and diffs. It is published, so it quotes no instructions."""

from collections.abc import Iterator
from contextlib import suppress

from skillfolio.audit.alerts.standing import open_alerts
from skillfolio.audit.alerts.storage import alerts_file, read_alerts
from skillfolio.audit.history.diffs import diff_skill
from skillfolio.audit.results import stored_findings
from skillfolio.contracts.document import Document
from skillfolio.contracts.failures import StageFailure
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.run import RunRecord
from skillfolio.contracts.wiki import Event
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.text.display import counted, shorten
from skillfolio.workbench.workbench import Workbench

# Other keys are a skill's own words, and are not published.
NAMED_FIELDS = ("name", "description", "allowed-tools", "version")

_LONGEST_VALUE = 300


def alert_events(workbench: Workbench, run: RunRecord, findings: VerifiedAnalysis | None) -> Iterator[Event]:
    """Yield the alerts that a run raised and showed. Without its `findings`, the owner's answers are unknown."""
    with suppress(StageFailure):
        if raised := [alert for alert in read_alerts(alerts_file(workbench, run.id)) if alert.raised == run.id]:
            shown = open_alerts(raised, findings or stored_findings(workbench, run))
            yield from (Event("alert", alert.skill, alert.summary) for alert in shown)


def diff_notes(workbench: Workbench, run: str, now: SkillRecord) -> tuple[str, ...]:
    """Return how many lines a run found changed in a skill, and the old and new values of the named fields."""
    with suppress(StageFailure):
        versions = workbench.history.versions(now.path)
        if was := next((version.record for version in versions if version.ended == run), None):
            files = diff_skill(was, now, workbench)
            added, removed = (sum(file.count_of(sign) for file in files) for sign in "+-")
            lines = [f"{counted(added, 'line')} added, {removed:,} removed"] * bool(added or removed)
            return (*lines, *_field_changes(workbench, was, now))
    return ()


def _field_changes(workbench: Workbench, was: SkillRecord, now: SkillRecord) -> Iterator[str]:
    for field in NAMED_FIELDS:
        if was.fields.get(field) != now.fields.get(field):
            values = (workbench.store.get(skill.document, Document).value(field) for skill in (was, now))
            old, new = (f"“{shorten(value, _LONGEST_VALUE)}”" if value else "empty" for value in values)
            yield f"{field} was {old}, and is now {new}"
