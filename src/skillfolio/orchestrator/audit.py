"""One audit, from pinned roots to an accepted run."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from skillfolio import __version__
from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.decisions import Pair
from skillfolio.contracts.inventory import Delta, Manifest, Problem
from skillfolio.contracts.jobs import BoundaryOptions, SimilarityOptions
from skillfolio.contracts.run import Blockage, Coverage, Mode, RunRecord, State
from skillfolio.contracts.usage import Usage
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.decisions.folder import Records, read_records
from skillfolio.decisions.ledger import decided_pairs
from skillfolio.orchestrator.analysis import Reviewed, StaleSources, analyse, propose_again
from skillfolio.orchestrator.change_log import extend_log
from skillfolio.orchestrator.crew import Blocked, Crew, Product, Progress
from skillfolio.orchestrator.decided import finder_for, ledger_of
from skillfolio.orchestrator.findings import Findings
from skillfolio.orchestrator.plan import ANALYSIS_KINDS, default_budget, earlier_run, has_judged, is_large
from skillfolio.orchestrator.previous import own_baselines
from skillfolio.orchestrator.pruning import prune
from skillfolio.orchestrator.results import Results, Sync
from skillfolio.orchestrator.survey import Request, Survey
from skillfolio.orchestrator.wiki import Edition, stage_edition
from skillfolio.orchestrator.work import working_in
from skillfolio.providers.machine import Machine
from skillfolio.workbench.workbench import Workbench


@dataclass
class _Run:
    request: Request
    survey: Survey
    crew: Crew
    records: Records
    artifacts: dict[str, str] = field(default_factory=dict)
    manifest: Manifest | None = None
    reviewed: Reviewed | None = None
    required: tuple[Pair, ...] = ()
    usage: Usage | None = None
    log_problems: tuple[Problem, ...] = ()

    def perform(self) -> Results:
        wiki = findings = None
        try:
            findings = self._reach_verdicts()
            run = self._save()
            if run.status == "accepted":
                self._accept(run)
                # The wiki shows what was accepted, so it comes after, and cannot undo that.
                if self.request.wiki and not self.records.broken:
                    wiki = self._stage(run, findings, self.request.wiki)
                    run = self._save()
        except Blocked as error:
            run = self._save(Blockage(stage=error.stage, failure=error.failure, cause=error.cause, remedy=error.remedy))
        store = self.crew.workbench.store
        return Results(
            run=run,
            scope=self.survey.pinned.scope,
            manifest=self.manifest,
            delta=store.get(run.artifacts["delta"], Delta) if self.manifest else None,
            findings=findings,
            wiki=wiki.report if wiki else None,
            sync=wiki,
            wiki_withheld=bool(self.request.wiki and self.records.broken),
            log_problems=self.log_problems,
            broken_records=tuple(self.records.broken),
            fail_on=self.request.fail_on,
        )

    def _accept(self, run: RunRecord) -> None:
        self.crew.workbench.accept(run, self.survey.pinned.scope.roots)
        # The baseline has moved, so a disk that is full by now must not cost the owner this run's delta.
        with suppress(OSError):
            self.crew.journal.reached("run", State.ACCEPTED, artifacts=self.artifacts)
            extend_log(self.crew.workbench, run)

    def _stage(self, run: RunRecord, findings: Findings, folder: Path) -> Sync:
        edition = Edition(run, findings, self.crew.workbench, self.request.selection.settings, folder)
        sync = stage_edition(self.crew, edition)
        self.artifacts["wiki"] = sync.address
        return sync

    def _reach_verdicts(self) -> Findings:
        workbench, fresh = self.crew.workbench, self.request.mode is not Mode.DAILY
        baselines = own_baselines(self.survey.pinned.scope, workbench.pointers().baselines)
        earlier = None if fresh else earlier_run(workbench, baselines, self.request.pair_budget)
        if earlier is None or is_large(earlier, workbench):
            self.crew.start_ahead("inventory", "similarity")
        while self.reviewed is None:
            inventory = self.survey.take_inventory(self.crew, fresh=fresh)
            self.manifest, self.artifacts = inventory.payload, dict(inventory.outputs)
            finder = finder_for(inventory.payload, workbench)
            self.required = decided_pairs(self.records, finder)
            if self.request.usage:
                self._count_usage(inventory)
            try:
                if earlier and earlier.artifacts["manifest"] == inventory.address:
                    self.reviewed = self._reuse(inventory, earlier) or self._analyse(inventory, None, fresh=True)
                else:
                    self.reviewed = self._analyse(inventory, earlier, fresh=fresh)
            except StaleSources:
                continue
            except Blocked:
                # A stored document is trusted until it is used. If one proves damaged, all are made again.
                if fresh or all(workbench.store.is_intact(skill.document) for skill in inventory.payload.skills):
                    raise
                earlier, fresh = None, True
        self.artifacts |= self.reviewed.artifacts
        findings = Findings(inventory.payload, self.reviewed.analysis, self.reviewed.verdicts, self.usage)
        findings.ledger = ledger_of(self.records, findings, finder)
        return findings

    def _count_usage(self, inventory: Product[Manifest]) -> None:
        from skillfolio.providers.usage.counting import count_usage
        from skillfolio.providers.usage.matching import owned_in

        self.crew.progress("Reading the agents' logs")
        self.usage, self.log_problems = count_usage(owned_in(inventory.payload), Machine.current())
        self.artifacts["usage"] = self.crew.workbench.store.put(self.usage, {"manifest": inventory.address})

    def _analyse(self, inventory: Product[Manifest], earlier: RunRecord | None, *, fresh: bool) -> Reviewed:
        budget = self.request.pair_budget
        budget = default_budget(self.request.mode, len(inventory.payload.skills)) if budget is None else budget
        carried = earlier.artifacts if earlier else {}
        search, usage = SimilarityOptions(pair_budget=budget, required=self.required), self.artifacts.get("usage")
        return analyse(self.crew, inventory.address, search, BoundaryOptions(), carried, fresh=fresh, usage=usage)

    def _reuse(self, inventory: Product[Manifest], earlier: RunRecord) -> Reviewed | None:
        """No skill has changed, so at most the proposals are made again. None if those are rejected."""
        store, artifacts = self.crew.workbench.store, {kind: earlier.artifacts[kind] for kind in ANALYSIS_KINDS}
        analysis = store.get(artifacts["analysis"], Analysis, manifest=artifacts["manifest"])
        if not has_judged(earlier, analysis, self.required, self.crew.workbench):
            return self._analyse(inventory, earlier, fresh=False)
        records = {record.name: record for record in earlier.stages}
        coverage: Coverage | None = earlier.coverage and earlier.coverage.model_copy(
            update={"pairs_judged": 0, "examined": 0}
        )
        self.crew.reuse(records["similarity"], {"candidates": artifacts["candidates"]})
        if (usage := self.artifacts.get("usage")) != earlier.artifacts.get("usage"):
            reviewed = propose_again(self.crew, BoundaryOptions(), artifacts, usage)
            return reviewed._replace(coverage=coverage) if reviewed else None
        for stage, kind in (("boundary", "analysis"), ("verification", "verdicts")):
            self.crew.reuse(records[stage], {kind: artifacts[kind]})
        verdicts = store.get(artifacts["verdicts"], Verdicts, analysis=artifacts["analysis"])
        return Reviewed(analysis, verdicts, coverage, artifacts)

    def _save(self, blockage: Blockage | None = None) -> RunRecord:
        status: Literal["accepted", "incomplete", "blocked"] = "blocked"
        if self.manifest and self.reviewed:
            status = "accepted" if self.manifest.complete else "incomplete"
        run = RunRecord(
            id=self.crew.journal.run_id,
            version=__version__,
            mode=self.request.mode,
            status=status,
            pair_budget=self.request.pair_budget,
            stages=tuple(self.crew.records.values()),
            artifacts=self.artifacts,
            coverage=self.reviewed.coverage if self.reviewed else None,
            blockage=blockage,
        )
        self.crew.workbench.save_run(run)
        return run


def audit(request: Request, workbench: Workbench, progress: Progress) -> Results:
    survey, settings = Survey(request, workbench), request.selection.settings
    with working_in(workbench, settings, progress) as crew:
        workbench.restore_runs()
        records = read_records(workbench.path, settings)
        results = _Run(request, survey, crew, records).perform()
        prune(workbench, results.run.id, records, settings.keep_runs)
    return results
