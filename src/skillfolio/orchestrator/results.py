"""A run with its artifacts, as views read it."""

from dataclasses import dataclass

from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.contracts.inventory import Delta, Manifest, Problem, Scope
from skillfolio.contracts.run import RunRecord
from skillfolio.contracts.usage import Usage
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import WikiReport
from skillfolio.orchestrator.decided import read_ledger
from skillfolio.orchestrator.findings import Findings
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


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

    @property
    def exit_code(self) -> ExitCode:
        if self.run.blockage:
            return ExitCode.BLOCKED
        return ExitCode.OK if self.run.status == "accepted" else ExitCode.GATE_FAILED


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
