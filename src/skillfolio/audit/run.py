"""One audit, from pinned roots to an accepted run, and what it may reuse from an earlier one."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal

from skillfolio import __version__
from skillfolio.audit.alerts.tracking import Tracker
from skillfolio.audit.analysis import Reviewed, StaleSources, analyse, propose_again
from skillfolio.audit.change_log import extend_log
from skillfolio.audit.decided import finder_for, ledger_of
from skillfolio.audit.inventory import AuditRequest, Inventory
from skillfolio.audit.previous import own_baselines
from skillfolio.audit.results import News, Results, Sync
from skillfolio.audit.retention import prune
from skillfolio.audit.stage_runner import Blocked, Product, Progress, StageRunner, working_in
from skillfolio.audit.wiki import WikiTarget, stage_target
from skillfolio.contracts.analysis import Analysis, ClaimIndex
from skillfolio.contracts.base import Payload
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.decisions import Pair
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Delta, Manifest, Problem
from skillfolio.contracts.jobs import BoundaryOptions, SimilarityOptions
from skillfolio.contracts.judgments import Judgments
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.run import Blockage, Coverage, Mode, RunRecord, State
from skillfolio.contracts.usage import Usage
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.decisions.ledger import decided_pairs
from skillfolio.decisions.records import Records, read_records
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.providers.config import Machine
from skillfolio.workbench.judgments import read_judgments
from skillfolio.workbench.pointers import Baseline
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench

ANALYSIS_KINDS = ("manifest", "candidates", "analysis", "verdicts")

_PAIRS_A_SKILL = {Mode.DAILY: 15, Mode.WEEKLY: 15, Mode.MANUAL: 30}
_FEWEST_SKILLS = 200


def default_budget(mode: Mode, skills: int) -> int:
    return _PAIRS_A_SKILL[mode] * max(skills, _FEWEST_SKILLS)


def comparable_run(
    workbench: Workbench, baselines: Mapping[str, Baseline], pair_budget: int | None
) -> RunRecord | None:
    """The newest accepted run of these roots, if its results were reached in the same way."""
    if not baselines:
        return None
    try:
        run = workbench.load_run(max(baseline.run for baseline in baselines.values()))
    except SkillfolioError:
        return None
    was_narrowed = any(stage.narrowed for stage in run.stages)
    return run if (run.version, run.pair_budget) == (__version__, pair_budget) and not was_narrowed else None


def _whole_results(run: RunRecord, store: Store) -> list[Payload] | None:
    """None, or an error, unless each artifact is as its stage left it."""
    recorded = {stage.sha256 for stage in run.stages}
    opened = [store.open(run.artifacts[kept.kind], kept) for kept in (Manifest, Analysis, Verdicts)]
    headers = [store.header(run.artifacts["candidates"]), *(header for header, _ in opened)]
    has_answers = "judgments" not in run.artifacts or store.is_intact(run.artifacts["judgments"])
    is_whole = has_answers and all(header.payload_sha256 in recorded for header in headers)
    return [payload for _, payload in opened] if is_whole else None


def _seems_changed(manifest: Manifest, since: float) -> bool:
    """A guess from file times, which only decides whether workers are started early."""
    folders = [from_text(skill.path) for skill in manifest.skills]
    entries = (os.path.join(folder, skill.entry) for folder, skill in zip(folders, manifest.skills, strict=True))
    try:
        return any(os.stat(path).st_ctime > since for path in chain({*map(os.path.dirname, folders)}, entries))
    except OSError:
        return True


def has_judged(run: RunRecord, analysis: Analysis, pairs: Iterable[Pair], workbench: Workbench) -> bool:
    """A decision that was made on this run has its pairs there. One that a teammate made may not."""
    index = ClaimIndex(analysis.claims, analysis.copies())
    readable = (pair for pair in pairs if pair[0] in analysis.sources and pair[1] in analysis.sources)
    unclaimed = {tuple(sorted(map(index.first_of, pair))) for pair in readable if index.find(*pair) is None}
    if not unclaimed:
        return True
    # A pair that was judged distinct leaves no claim.
    return unclaimed <= {pair[:2] for pair in workbench.store.get(run.artifacts["candidates"], Candidates).pairs}


@dataclass
class _Run:
    request: AuditRequest
    survey: Inventory
    runner: StageRunner
    records: Records
    artifacts: dict[str, str] = field(default_factory=dict)
    manifest: Manifest | None = None
    reviewed: Reviewed | None = None
    required: tuple[Pair, ...] = ()
    usage: Usage | None = None
    log_problems: tuple[Problem, ...] = ()
    # The earlier run's results. While they are held, neither this process nor a fork parses them again.
    _held: list[Payload] | None = None

    def perform(self) -> Results:
        wiki = findings = None
        news = News()
        try:
            findings = self._with_reviewer(self._reach_verdicts())
            # Before the baseline moves, or a crash would lose this change's alerts.
            news = self._track(findings)
            run = self._save()
            if run.status == "accepted" and self.survey.given_baselines is None:
                self._accept(run, findings)
                # The wiki shows what was accepted, so it comes after, and cannot undo that.
                if self.request.wiki and not self.records.broken:
                    wiki = self._stage(run, findings, self.request.wiki)
                    run = self._save()
        except Blocked as error:
            run = self._save(Blockage(stage=error.stage, failure=error.failure, cause=error.cause, remedy=error.remedy))
        store = self.runner.workbench.store
        return Results(
            run=run,
            scope=self.survey.pinned.scope,
            manifest=self.manifest,
            delta=store.get(run.artifacts["delta"], Delta) if self.manifest else None,
            findings=findings,
            wiki=wiki.report if wiki else None,
            sync=wiki,
            wiki_withheld=bool(self.request.wiki and self.records.broken),
            news=news,
            log_problems=self.log_problems,
            broken_records=tuple(self.records.broken),
            fail_on=self.request.fail_on,
        )

    def _track(self, findings: VerifiedAnalysis) -> News:
        workbench, settings = self.runner.workbench, self.request.selection.settings
        self.runner.progress("Looking at what changed")
        baselines, address = self.survey.baselines(workbench), self.artifacts["manifest"]
        keeps_history = self.survey.given_baselines is None
        return Tracker(
            workbench, settings, self.runner.journal.run_id, address, findings, baselines, keeps_history
        ).track()

    def _accept(self, run: RunRecord, findings: VerifiedAnalysis) -> None:
        self.runner.workbench.accept(run, self.survey.pinned.scope.roots)
        # The baseline has moved, so a disk that is full by now must not cost the owner this run's delta.
        with suppress(OSError):
            self.runner.journal.reached("run", State.ACCEPTED, artifacts=self.artifacts)
            extend_log(self.runner.workbench, run, findings)

    def _stage(self, run: RunRecord, findings: VerifiedAnalysis, folder: Path) -> Sync:
        target = WikiTarget(
            run, findings, self.runner.workbench, self.request.selection.settings, folder, is_fresh=True
        )
        sync = stage_target(self.runner, target)
        self.artifacts["wiki"] = sync.address
        return sync

    def _with_reviewer(self, findings: VerifiedAnalysis) -> VerifiedAnalysis:
        """It comes before the run is saved, so that an interrupted audit leaves the baseline where it was."""
        if self.request.consult is None:
            return findings
        self.request.consult(findings)
        if self._judgments(findings.manifest) == self.artifacts.get("judgments"):
            return findings
        self.reviewed = None
        return self._reach_verdicts()

    def _judgments(self, manifest: Manifest) -> str | None:
        """Store the reviewer's answers that hold for these skills, and return their address."""
        held = read_judgments(self.runner.workbench).pairs_in(manifest).values()
        reviews = tuple(sorted(held, key=lambda review: review.hashes))
        return self.runner.workbench.store.put(Judgments(reviews=reviews), {}) if reviews else None

    @property
    def _given(self) -> dict[str, str]:
        return {kind: self.artifacts[kind] for kind in Analysis.optional_inputs if kind in self.artifacts}

    def _reach_verdicts(self) -> VerifiedAnalysis:
        workbench, fresh = self.runner.workbench, self.request.mode is not Mode.DAILY
        baselines = own_baselines(self.survey.pinned.scope, workbench.pointers().baselines)
        earlier = None if fresh else comparable_run(workbench, baselines, self.request.pair_budget)
        if earlier:
            self.runner.meanwhile(partial(self._hold, earlier))
        else:
            self.runner.start_ahead("inventory", "similarity")
        while self.reviewed is None:
            inventory = self.survey.take_inventory(self.runner, fresh=fresh)
            earlier = earlier if self._held else None
            self.manifest, self.artifacts = inventory.payload, dict(inventory.outputs)
            finder = finder_for(inventory.payload, workbench)
            self.required = decided_pairs(self.records, finder)
            if judgments := self._judgments(inventory.payload):
                self.artifacts["judgments"] = judgments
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
        findings = VerifiedAnalysis(inventory.payload, self.reviewed.analysis, self.reviewed.verdicts, self.usage)
        findings.ledger = ledger_of(self.records, findings, finder)
        return findings

    def _hold(self, earlier: RunRecord) -> None:
        workbench = self.runner.workbench
        with suppress(StageFailure, KeyError, OSError):
            manifest = workbench.store.get(earlier.artifacts["manifest"], Manifest)
            if _seems_changed(manifest, workbench.run_folder(earlier.id).stat().st_mtime):
                self.runner.start_ahead("similarity")
            self._held = _whole_results(earlier, workbench.store)

    def _count_usage(self, inventory: Product[Manifest]) -> None:
        from skillfolio.providers.usage.counting import count_usage, owned_in
        from skillfolio.workbench.successors import successors

        self.runner.progress("Reading the agents' logs")
        heirs = successors(self.runner.workbench.path)
        self.usage, self.log_problems = count_usage(owned_in(inventory.payload), Machine.current(), heirs)
        self.artifacts["usage"] = self.runner.workbench.store.put(self.usage, {"manifest": inventory.address})

    def _analyse(self, inventory: Product[Manifest], earlier: RunRecord | None, *, fresh: bool) -> Reviewed:
        budget = self.request.pair_budget
        budget = default_budget(self.request.mode, len(inventory.payload.skills)) if budget is None else budget
        carried = earlier.artifacts if earlier else {}
        # A pair whose answer is gone must be judged again too.
        answers = {self.artifacts.get("judgments"), carried.get("judgments")}
        judged = (self.runner.workbench.store.get(address, Judgments) for address in answers if address)
        reviewed = sorted({pair for judgments in judged for pair in judgments.pairs_in(inventory.payload)})
        search = SimilarityOptions(pair_budget=budget, required=(*self.required, *reviewed))
        return analyse(
            self.runner, inventory.address, search, BoundaryOptions(), carried, fresh=fresh, given=self._given
        )

    def _reuse(self, inventory: Product[Manifest], earlier: RunRecord) -> Reviewed | None:
        """No skill has changed, so at most the proposals are made again. None if those are rejected."""
        store, artifacts = self.runner.workbench.store, {kind: earlier.artifacts[kind] for kind in ANALYSIS_KINDS}
        analysis = store.get(artifacts["analysis"], Analysis, manifest=artifacts["manifest"])
        same_answers = self.artifacts.get("judgments") == earlier.artifacts.get("judgments")
        if not (same_answers and has_judged(earlier, analysis, self.required, self.runner.workbench)):
            return self._analyse(inventory, earlier, fresh=False)
        records = {record.name: record for record in earlier.stages}
        coverage: Coverage | None = earlier.coverage and earlier.coverage.model_copy(
            update={"pairs_judged": 0, "examined": 0}
        )
        self.runner.reuse(records["similarity"], {"candidates": artifacts["candidates"]})
        if self.artifacts.get("usage") != earlier.artifacts.get("usage"):
            reviewed = propose_again(self.runner, BoundaryOptions(), artifacts, self._given)
            return reviewed._replace(coverage=coverage) if reviewed else None
        for stage, kind in (("boundary", "analysis"), ("verification", "verdicts")):
            self.runner.reuse(records[stage], {kind: artifacts[kind]})
        verdicts = store.get(artifacts["verdicts"], Verdicts, analysis=artifacts["analysis"])
        return Reviewed(analysis, verdicts, coverage, artifacts)

    def _save(self, blockage: Blockage | None = None) -> RunRecord:
        status: Literal["accepted", "incomplete", "blocked"] = "blocked"
        if self.manifest and self.reviewed:
            status = "accepted" if self.manifest.complete else "incomplete"
        run = RunRecord(
            id=self.runner.journal.run_id,
            version=__version__,
            mode=self.request.mode,
            status=status,
            pair_budget=self.request.pair_budget,
            stages=tuple(self.runner.records.values()),
            artifacts=self.artifacts,
            coverage=self.reviewed.coverage if self.reviewed else None,
            blockage=blockage,
        )
        self.runner.workbench.save_run(run)
        return run


def perform_audit(survey: Inventory, records: Records, workbench: Workbench, progress: Progress) -> Results:
    """Audit in a temporary workbench, which needs no repair and no pruning."""
    with working_in(workbench, survey.request.selection.settings, progress) as runner:
        return _Run(survey.request, survey, runner, records).perform()


def run_audit(request: AuditRequest, workbench: Workbench, progress: Progress) -> Results:
    survey, settings = Inventory(request, workbench), request.selection.settings
    with working_in(workbench, settings, progress) as runner:
        workbench.restore_runs()
        records = read_records(workbench.path, settings)
        results = _Run(request, survey, runner, records).perform()
        prune(workbench, results.run.id, records, settings.keep_runs)
    return results
