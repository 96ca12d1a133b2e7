"""A run with its artifacts, as views read it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from skillfolio.audit.alerts.standing import open_alerts
from skillfolio.audit.decided import baselines_elsewhere, finder_for, ledger_of, read_ledger
from skillfolio.audit.later_run import LaterRun
from skillfolio.contracts.alerts import Alert
from skillfolio.contracts.analysis import Analysis, Proposal
from skillfolio.contracts.decisions import Standing
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.contracts.inventory import Delta, Manifest, Problem, Scope
from skillfolio.contracts.run import FailOn, RunRecord
from skillfolio.contracts.usage import Usage
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import WikiChanges, WikiReport
from skillfolio.decisions.ledger import Ledger
from skillfolio.decisions.records import read_records
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.pointers import project_of_root
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


@dataclass(frozen=True)
class Sync:
    """One staging of the wiki."""

    run: str
    staging: str
    report: WikiReport
    address: str
    changes: WikiChanges
    # By root: how many skills lose their page because the run did not look there.
    other_roots: dict[str, int]
    # How many skills have no page because they lie outside the wiki's repository.
    hidden: int
    later: LaterRun | None
    # Skills that the wiki knows in a later state than the run does.
    behind: tuple[str, ...]
    # Skills that have come, gone or changed on disk since the run.
    outdated: tuple[str, ...]
    # Whether its run is the one that other commands use here.
    is_current: bool

    @property
    def is_stale(self) -> bool:
        """Return whether the pages may be untrue as they were before the sync."""
        return bool(self.changes.any or self.changes.conflicted or self.later or self.behind or self.outdated)


class News(NamedTuple):
    """What a run found beside its baselines."""

    # Answered or not.
    alerts: tuple[Alert, ...] = ()
    # The baseline whose lists can be compared with this run's.
    comparable: Manifest | None = None
    # The newest baseline's run.
    since: str = ""
    # The proposals that involve a changed skill, and that the baselines had already.
    known_proposals: frozenset[str] = frozenset()
    problems: tuple[Problem, ...] = ()


class Base(NamedTuple):
    """The commit of `--base`."""

    ref: str
    commit: str
    # The path and code of each of its problems.
    problems: frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Results:
    """A blocked run lacks what its later stages would have made."""

    run: RunRecord
    scope: Scope
    manifest: Manifest | None
    delta: Delta | None
    findings: VerifiedAnalysis | None
    wiki: WikiReport | None = None
    log_problems: tuple[Problem, ...] = ()
    broken_records: tuple[Problem, ...] = ()
    news: News = field(default_factory=News)
    base: Base | None = None
    fail_on: frozenset[FailOn] = frozenset()
    sync: Sync | None = None
    # A wiki was asked for, but a broken decision record could make its pages untrue.
    wiki_withheld: bool = False

    @cached_property
    def alerts(self) -> list[Alert]:
        """The open ones, worst first."""
        return open_alerts(self.news.alerts, self.findings) if self.findings else []

    @cached_property
    def _touched(self) -> set[str]:
        if (delta := self.delta) is None:
            return set()
        return {*delta.added, *(change.id for change in delta.changed), *(move.new for move in delta.moved)}

    def _is_new(self, proposal: Proposal) -> bool:
        return proposal.id not in self.news.known_proposals and not self._touched.isdisjoint(proposal.skills)

    @cached_property
    def proposals(self) -> list[Proposal]:
        """All of them, or with `--base` those that the change brings."""
        found = self.findings.proposals if self.findings else []
        return list(filter(self._is_new, found)) if self.base else found

    @cached_property
    def new_proposals(self) -> list[Proposal]:
        """The open proposals that the change brings or reopens. In a first audit that is every one."""
        if not (self.findings and self._touched):
            return []
        status = self.findings.ledger.status
        involved = (
            proposal for proposal in self.findings.open_proposals if self._touched.intersection(proposal.skills)
        )
        return [proposal for proposal in involved if self._is_new(proposal) or not (self.base or status(proposal).new)]

    @property
    def problems(self) -> list[Problem]:
        """With `--base`, a problem that the base had too is left out, unless it leaves the run incomplete."""
        found = self.manifest.problems if self.manifest else ()
        known = self.base.problems if self.base else frozenset()
        own = [problem for problem in found if problem.blocking or (problem.path, problem.code) not in known]
        return [*own, *self.log_problems, *self.news.problems, *self.broken_records]

    @property
    def failing(self) -> list[Proposal]:
        """The proposals that `--fail-on` objects to."""
        if not (self.findings and self.fail_on - {FailOn.RISK}):
            return []
        ledger = self.findings.ledger
        asking = filter(ledger.asks_for_action, self.proposals)
        return [proposal for proposal in asking if FailOn.OPEN in self.fail_on or ledger.status(proposal).new]

    @property
    def failing_alerts(self) -> list[Alert]:
        return self.alerts if FailOn.RISK in self.fail_on else []

    @property
    def needs_owner(self) -> bool:
        """Whether there is something to do, without which `--quiet` prints nothing."""
        cut = self.run.coverage and self.run.coverage.cut_by_budget and self._touched
        return bool(self.exit_code or self.alerts or self.new_proposals or self.news.problems or cut)

    @property
    def exit_code(self) -> ExitCode:
        if self.run.blockage:
            return ExitCode.BLOCKED
        passed = self.run.status == "accepted" and not self.broken_records and not (self.failing or self.failing_alerts)
        return ExitCode.OK if passed else ExitCode.GATE_FAILED


def stored_findings(workbench: Workbench, run: RunRecord, settings: Settings | None = None) -> VerifiedAnalysis:
    """With `settings`, the owner's decisions are read too, and the proposals that they answer are not open."""
    store, artifacts = workbench.store, run.artifacts
    if "verdicts" not in artifacts:
        raise SkillfolioError(f"The run {run.id} was blocked before its analysis was verified.", "Give another run.")
    findings = VerifiedAnalysis(
        store.get(artifacts["manifest"], Manifest),
        store.get(artifacts["analysis"], Analysis, manifest=artifacts["manifest"]),
        store.get(artifacts["verdicts"], Verdicts, analysis=artifacts["analysis"]),
        store.get(artifacts["usage"], Usage, manifest=artifacts["manifest"]) if "usage" in artifacts else None,
    )
    if settings is not None:
        findings.ledger = read_ledger(workbench, settings, findings)
    return findings


def all_decisions(workbench: Workbench, settings: Settings) -> Ledger:
    """Against the current run. A record on roots that it left out is judged by the last run of those."""
    return _judged_decisions(workbench, settings)[0]


def run_for_decision(reference: str, workbench: Workbench, settings: Settings) -> str | None:
    """Return the run by which `all_decisions` judges a decision, given the beginning of its id."""
    runs = _judged_decisions(workbench, settings)[1]
    return next((run for decision, run in runs.items() if decision.startswith((reference, f"d-{reference}"))), None)


def _judged_decisions(workbench: Workbench, settings: Settings) -> tuple[Ledger, dict[str, str]]:
    """With the run of each decision that the current one does not judge. In a project, other projects stay out."""
    records, pointers = read_records(workbench.path, settings), workbench.pointers()
    if not (records.filed and pointers.last_accepted):
        return Ledger(records), {}
    if (current := pointers.current_run()) is None:
        return Ledger(replace(records, filed=[])), {}

    def judged_by(run: str) -> tuple[Ledger, Manifest]:
        findings = stored_findings(workbench, workbench.load_run(run))
        return ledger_of(records, findings, finder_for(findings.manifest, workbench)), findings.manifest

    ledger, manifest = judged_by(current)
    decisions, runs = {decision.id: decision for decision in ledger.decisions}, {}

    def out_of_sight(record: str) -> bool:
        if (decision := decisions.get(record)) is None:
            return True
        return decision.standing is Standing.UNCHECKED or (decision.standing is Standing.CLOSED and not decision.skills)

    here, elsewhere = pointers.working_project(), baselines_elsewhere(manifest, workbench)
    foreign = {baseline.run for baseline in elsewhere if here and project_of_root(baseline.root) not in {None, here}}
    for run in sorted({baseline.run for baseline in elsewhere} - foreign, reverse=True):
        if any(out_of_sight(filed.record.id) for filed in records.filed):
            for other in judged_by(run)[0].decisions:
                if other.id not in decisions or (out_of_sight(other.id) and other.skills):
                    decisions[other.id], runs[other.id] = other, run
    ledger.decisions = sorted(decisions.values(), key=lambda decision: decision.record.age)
    return ledger, runs
