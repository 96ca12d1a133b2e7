"""The open alerts, and the diff of each skill that has changed or has an alert."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from skillfolio.audit.alerts.standing import grouped, stored_open_alerts
from skillfolio.audit.alerts.view import next_words
from skillfolio.audit.history.diffs import diff_skill
from skillfolio.contracts.alerts import GRAVE, TITLES, Alert
from skillfolio.contracts.base import Json
from skillfolio.contracts.failures import StageFailure
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.html_report.privacy import Privacy
from skillfolio.html_report.report_data import ReportData
from skillfolio.text.display import shorten
from skillfolio.workbench.workbench import date_of

_MOST_LINES = 400
_LONGEST_LINE = 500
# The diffs' own allowance, as a share of --max-text.
_SHARE_OF_TEXT = 0.25


class ChangeDetails:
    def __init__(self, report_data: ReportData, privacy: Privacy, max_text: int) -> None:
        self._data, self._privacy = report_data, privacy
        self._room = int(max_text * _SHARE_OF_TEXT)
        self._alerts = stored_open_alerts(report_data.workbench, report_data.run.id, report_data.findings)

    def alert_rows(self) -> list[Json]:
        return [self._alert(group) for group in grouped(self._alerts)]

    def _alert(self, group: Sequence[Alert]) -> Json:
        first = group[0]
        return {
            "grave": first.kind in GRAVE,
            "title": TITLES[first.kind],
            "skills": [(alert.skill, self._data.findings.names.get(alert.skill, alert.skill)) for alert in group],
            "ids": [alert.id for alert in group],
            "new": self._privacy.prose(first.new),
            "old": first.old,
            "date": date_of(first.raised),
            "command": f"skillfolio {next_words(first, self._data.findings)}",
        }

    def by_skill(self) -> dict[str, Json]:
        """Return more fields for the skills' rows. Those with an alert come first for the room."""
        rows: dict[str, Json] = defaultdict(dict)
        since: dict[str, str] = {}
        for alert in self._alerts:
            rows[alert.skill].setdefault("alerts", []).append(self._alert([alert]))
            since[alert.skill] = min(alert.since, since.get(alert.skill, alert.since))
        for name in dict.fromkeys([*since, *(change.id for change in self._data.delta.changed)]):
            with suppress(StageFailure):
                if self._room > 0 and (diff := self._diff(self._data.findings.skills[name], since.get(name))):
                    rows[name]["diff"] = diff
        return rows

    def _diff(self, skill: SkillRecord, since: str | None) -> Json | None:
        """Compare with the version before its oldest open alert, or else with the one that this run replaced."""
        run, workbench = self._data.run.id, self._data.workbench
        versions = [version for version in workbench.history.versions(skill.path) if version.ended <= run]
        chosen = [version for version in versions if (version.run >= since if since else version.ended == run)]
        if not (chosen and chosen[-1].record):
            return None
        files, left, cut = [], _MOST_LINES, 0
        for file in diff_skill(chosen[-1].record, skill, workbench):
            # The sign stays apart, since it would hide that a path starts there.
            shown = [(line[0], shorten(self._privacy.clean(line[1:]), _LONGEST_LINE)) for line in file.hunks[:left]]
            left, cut = left - len(shown), cut + len(file.hunks) - len(shown)
            self._room -= sum(len(text) for _, text in shown)
            files.append({"path": file.path, "change": file.change, "note": file.note, "lines": shown})
        return {"since": date_of(chosen[-1].run), "files": files, "cut": cut}
