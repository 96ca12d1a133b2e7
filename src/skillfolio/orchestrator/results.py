"""A run with its artifacts, as views read it."""

from dataclasses import dataclass

from skillfolio.contracts.analysis import Analysis, Proposal
from skillfolio.contracts.decisions import Decision, Standing
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.contracts.inventory import Delta, Manifest, Problem, Scope
from skillfolio.contracts.run import FailOn, RunRecord
from skillfolio.contracts.usage import Usage
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import WikiChanges, WikiReport
from skillfolio.decisions.folder import read_records
from skillfolio.decisions.ledger import Ledger
from skillfolio.orchestrator.decided import baselines_elsewhere, finder_for, ledger_of, read_ledger
from skillfolio.orchestrator.findings import Findings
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


@dataclass(frozen=True)
class Results:
    """A blocked run lacks what its later stages would have made."""

    run: RunRecord
    scope: Scope
    manifest: Manifest | None
    delta: Delta | None
    findings: Findings | None
    wiki: WikiReport | None = None
    log_problems: tuple[Problem, ...] = ()
    broken_records: tuple[Problem, ...] = ()
    fail_on: FailOn | None = None
    sync: Sync | None = None
    # A wiki was asked for, but a broken decision record could make its pages untrue.
    wiki_withheld: bool = False

    @property
    def failing(self) -> list[Proposal]:
        """The proposals that `--fail-on` objects to."""
        if not (self.findings and self.fail_on):
            return []
        ledger = self.findings.ledger
        asking = filter(ledger.asks_for_action, self.findings.proposals)
        return [proposal for proposal in asking if self.fail_on is FailOn.OPEN or ledger.status(proposal).new]

    @property
    def exit_code(self) -> ExitCode:
        if self.run.blockage:
            return ExitCode.BLOCKED
        passed = self.run.status == "accepted" and not self.broken_records and not self.failing
        return ExitCode.OK if passed else ExitCode.GATE_FAILED


def stored_findings(workbench: Workbench, run: RunRecord, settings: Settings | None = None) -> Findings:
    """With `settings`, the owner's decisions are read too, and the proposals that they answer are not open."""
    store, artifacts = workbench.store, run.artifacts
    if "verdicts" not in artifacts:
        raise SkillfolioError(f"The run {run.id} was blocked before its analysis was verified.", "Give another run.")
    findings = Findings(
        store.get(artifacts["manifest"], Manifest),
        store.get(artifacts["analysis"], Analysis, manifest=artifacts["manifest"]),
        store.get(artifacts["verdicts"], Verdicts, analysis=artifacts["analysis"]),
        store.get(artifacts["usage"], Usage, manifest=artifacts["manifest"]) if "usage" in artifacts else None,
    )
    if settings is not None:
        findings.ledger = read_ledger(workbench, settings, findings)
    return findings


def all_decisions(workbench: Workbench, settings: Settings) -> Ledger:
    """Against the last accepted run. A record on roots that it left out is judged by the last run of those."""
    records = read_records(workbench.path, settings)
    if not (records.filed and workbench.pointers().last_accepted):
        return Ledger(records)

    def judged_by(run: str | None) -> tuple[Ledger, Manifest]:
        findings = stored_findings(workbench, workbench.load_run(run))
        return ledger_of(records, findings, finder_for(findings.manifest, workbench)), findings.manifest

    def out_of_sight(decision: Decision) -> bool:
        return decision.standing is Standing.UNCHECKED or (decision.standing is Standing.CLOSED and not decision.skills)

    ledger, manifest = judged_by(None)
    for run in sorted({baseline.run for baseline in baselines_elsewhere(manifest, workbench)}, reverse=True):
        if any(map(out_of_sight, ledger.decisions)):
            both = zip(ledger.decisions, judged_by(run)[0].decisions, strict=True)
            ledger.decisions = [other if out_of_sight(own) and other.skills else own for own, other in both]
    return ledger
