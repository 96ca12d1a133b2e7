"""A run's alerts and history, worked out once its analysis is verified. The work follows the change."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from skillfolio.audit.alerts.standing import open_alerts
from skillfolio.audit.alerts.storage import alerts_file, inherited_alerts, ranked, read_alerts, write_alerts
from skillfolio.audit.results import News, stored_findings
from skillfolio.contracts.alerts import Alert, RunAlerts
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.relations import Relation
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.pointers import Baseline
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


@dataclass
class Tracker:
    workbench: Workbench
    settings: Settings
    run: str
    # Of the run's manifest.
    address: str
    findings: VerifiedAnalysis
    baselines: Mapping[str, Baseline]
    # Whether this run may become a baseline, and so needs its files in the history.
    keeps_history: bool
    _problems: list[Problem] = field(default_factory=list)

    def track(self) -> News:
        earlier = RunAlerts()
        try:
            earlier = inherited_alerts(self.workbench, self.baselines)
        except StageFailure as error:
            self._report("alerts-lost", error)
        is_same = {baseline.manifest for baseline in self.baselines.values()} == {self.address}
        of_skills = tuple(alert for alert in earlier.alerts if not alert.plugin)
        if is_same and self._is_recorded():
            news, dormant = News(of_skills, self.findings.manifest), earlier.dormant
        else:
            news, dormant = self._compare(of_skills, earlier.dormant)
        plugins = self._watch_plugins(earlier)
        found = RunAlerts(
            alerts=ranked((*news.alerts, *plugins.alerts)), dormant=dormant, plugin_hooks=plugins.plugin_hooks
        )
        write_alerts(alerts_file(self.workbench, self.run), found)
        return news._replace(alerts=found.alerts, problems=tuple(self._problems))

    def _watch_plugins(self, earlier: RunAlerts) -> RunAlerts:
        if all(root.scope != "plugin" for root in self.findings.manifest.scope.roots):
            return RunAlerts()
        from skillfolio.audit.alerts.plugins import watch_plugins

        return watch_plugins(self.run, self.findings.manifest, self.baselines, earlier)

    def _is_recorded(self) -> bool:
        with suppress(StageFailure):
            return self.address in self.workbench.history.manifests()
        return False

    def _compare(self, earlier: tuple[Alert, ...], dormant: tuple[Alert, ...]) -> tuple[News, tuple[Alert, ...]]:
        """Return the news, and the alerts of removed skills."""
        # A run in which nothing has changed is spared these imports, and a first one the detectors'.
        from skillfolio.audit.history.changes import Changes
        from skillfolio.audit.history.recording import expire_history, record_history

        findings, workbench = self.findings, self.workbench
        changes, alerts = Changes(findings.manifest, self.baselines, workbench.store), earlier
        if changes.baselines:
            from skillfolio.audit.alerts.detection import Detection

            known = (*dormant, *earlier)
            detection = Detection(self.run, changes, findings, known, self._relation, workbench, self.settings)
            alerts, dormant = detection.alerts(), detection.dormant()
        if self.keeps_history and findings.manifest.complete:
            try:
                record_history(workbench, self.run, self.address, changes, findings.analysis)
                expire_history(workbench, self.address, self._held(alerts))
            except StageFailure as error:
                self._report("history-not-kept", error)
        touched = {change.now.id for change in changes.skills if change.now}
        involved = [proposal for proposal in findings.proposals if not touched.isdisjoint(proposal.skills)]
        proposed = (
            {proposal.id for old in self._earlier for proposal in old.proposals if proposal.gain} if involved else set()
        )
        known_proposals = frozenset(proposal.id for proposal in involved) & proposed
        return News(alerts, changes.comparable, changes.since, known_proposals), dormant

    def _held(self, alerts: tuple[Alert, ...]) -> set[str]:
        """Return the folders whose old versions stay, because an alert about them may be open."""
        others = self.workbench.pointers().runs - {baseline.run for baseline in self.baselines.values()}
        elsewhere = (alert for run in others for alert in read_alerts(alerts_file(self.workbench, run)))
        return {alert.path for alert in (*open_alerts(alerts, self.findings), *elsewhere)}

    @cached_property
    def _earlier(self) -> list[VerifiedAnalysis]:
        found = []
        for run in sorted({baseline.run for baseline in self.baselines.values()}, reverse=True):
            with suppress(SkillfolioError):
                found.append(stored_findings(self.workbench, self.workbench.load_run(run)))
        return found

    def _relation(self, first: str, other: str) -> Relation:
        """A pair that no baseline compared counts as alike already, so that it raises no alert."""
        judges = (old for old in self._earlier if first in old.skills and other in old.skills)
        return next((old.relation(first, other) for old in judges), Relation.VARIANT)

    def _report(self, code: str, error: StageFailure) -> None:
        self._problems.append(Problem(path=to_text(self.workbench.path), code=code, message=str(error)))
