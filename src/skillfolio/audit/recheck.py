"""Checking a stored run again: first its chain of hashes, then its claims against the files."""

from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.audit.alerts.storage import alerts_file, read_alerts
from skillfolio.audit.alerts.verification import fault_in
from skillfolio.audit.layout import check_layout
from skillfolio.audit.stage_runner import Progress, working_in
from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.failures import StageFailure
from skillfolio.contracts.inventory import Delta, Manifest
from skillfolio.contracts.judgments import Judgments
from skillfolio.contracts.run import RunRecord, State
from skillfolio.contracts.usage import Usage
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import WikiReport
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench


class RunFault(NamedTuple):
    code: str
    about: tuple[str, ...]
    reason: str


class Recheck(NamedTuple):
    run: str
    claims: int
    faults: list[RunFault]


def _broken_links(run: RunRecord, store: Store) -> Iterator[RunFault]:
    recorded = {stage.name: stage.sha256 for stage in run.stages}
    for contract in (Manifest, Delta, Usage, Judgments, Candidates, Analysis, Verdicts, WikiReport):
        if contract.kind not in run.artifacts:
            if contract not in (Usage, Judgments, WikiReport):
                yield RunFault("broken-chain", (contract.kind,), "The run ended without it.")
            continue
        try:
            made_from = {kind: run.artifacts.get(kind, "") for kind in contract.made_from}
            header, payload = store.open(run.artifacts[contract.kind], contract, made_from)
            for skill in payload.skills if isinstance(payload, Manifest) else ():
                store.read_bytes(skill.document)
        except StageFailure as error:
            yield RunFault("broken-chain", (contract.kind,), error.cause)
            continue
        for kind in Analysis.optional_inputs if contract is Analysis else ():
            if header.inputs.get(kind) != run.artifacts.get(kind):
                yield RunFault("broken-chain", (kind,), "It is not the one that the analysis was made from.")
        if contract not in (Delta, Usage, Judgments) and header.payload_sha256 != recorded.get(contract.producer):
            yield RunFault("broken-chain", (contract.kind,), "It is not the one that the run recorded.")


def _disagreements(stored: Verdicts, repeated: Verdicts) -> list[RunFault]:
    # What the run itself already showed as deferred is no fault.
    known = {objection for objection in stored.objections if objection.outcome == "returned"}
    faults = [
        RunFault(objection.code, objection.about, objection.reason)
        for objection in repeated.objections
        if objection not in known
    ]
    # Views go by the rulings, not by the objections.
    if not faults and (stored.claims, stored.proposals) != (repeated.claims, repeated.proposals):
        return [RunFault("other-verdicts", ("verdicts",), "The stored rulings are not those that the files give.")]
    return faults


def recheck(run_id: str | None, workbench: Workbench, settings: Settings, progress: Progress) -> Recheck:
    run_id = workbench.find_run(run_id)
    try:
        run = workbench.load_run(run_id)
    except StageFailure as error:
        return Recheck(run_id, 0, [RunFault("broken-chain", ("run",), error.cause)])
    if faults := list(_broken_links(run, workbench.store)):
        return Recheck(run.id, 0, faults)
    stored = workbench.store.get(run.artifacts["verdicts"], Verdicts)
    scope = workbench.store.get(run.artifacts["manifest"], Manifest).scope
    check_layout(scope, workbench.path, None)
    with working_in(workbench, settings, progress, run.id) as runner:
        verdicts = runner.run(Verdicts, {kind: run.artifacts[kind] for kind in Verdicts.made_from})
        faults = _disagreements(stored, verdicts.payload)
        alerts = (alert for alert in read_alerts(alerts_file(workbench, run.id)) if alert.verified)
        faults += [RunFault("alert", (alert.id,), fault) for alert in alerts if (fault := fault_in(alert, scope))]
        if not faults:
            runner.journal.reached("boundary", State.VERIFIED, artifacts=verdicts.outputs)
    return Recheck(run.id, len(verdicts.payload.claims), faults)
