"""Stage the wiki of an accepted run, or tell whether it is stale."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.change_log import extend_log, read_log
from skillfolio.audit.checkout import Checkout
from skillfolio.audit.decided import baselines_elsewhere
from skillfolio.audit.later_run import later_failed_run
from skillfolio.audit.layout import check_layout, check_wiki_apart
from skillfolio.audit.results import Sync, all_decisions, stored_findings
from skillfolio.audit.stage_runner import Blocked, Progress, StageRunner, working_in
from skillfolio.audit.wiki_alerts import resolutions
from skillfolio.audit.wiki_recorder import Recorder
from skillfolio.audit.wiki_records import read_change_pages, read_records
from skillfolio.audit.wiki_run import run_for_wiki, settings_for_wiki
from skillfolio.audit.wiki_scope import WikiScope
from skillfolio.audit.wiki_sources import sources_of
from skillfolio.audit.wiki_successors import successors
from skillfolio.contracts.base import Contract
from skillfolio.contracts.decisions import Decision, Standing
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Manifest, Root, Scope, SkillRecord
from skillfolio.contracts.jobs import Job, WikiOptions
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.run import RunRecord
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.contracts.wiki import (
    STAGING,
    Layout,
    LogEntry,
    Reception,
    SyncRecord,
    Timeline,
    WikiChanges,
    WikiHistory,
    WikiReport,
)
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.sharing import sanitized
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.process import Worker


class WikiTarget(NamedTuple):
    """What one sync is made from."""

    run: RunRecord
    findings: VerifiedAnalysis
    workbench: Workbench
    settings: Settings
    folder: Path
    layout: Layout | None = None
    # Whether the run has only just read the skills.
    is_fresh: bool = False

    @property
    def inputs(self) -> dict[str, str]:
        return {kind: self.run.artifacts[kind] for kind in WikiReport.made_from}


def sync_wiki(
    folder: Path,
    workbench: Workbench,
    settings: Settings,
    progress: Progress,
    run_id: str | None = None,
    layout: Layout | None = None,
) -> Sync:
    # A refused layout must not cost even the lock file.
    last = workbench.pointers().last_accepted
    target = _target(folder, workbench, settings, run_id, layout)
    with working_in(workbench, settings, progress, target.run.id) as runner:
        if run_id or workbench.pointers().last_accepted == last:
            runner.start_ahead(WikiReport.producer)
            if workbench.pointers().last_accepted == target.run.id:
                extend_log(workbench, target.run, target.findings)
            return stage_target(runner, target)
    # An audit was accepted while this waited for the lock.
    return sync_wiki(folder, workbench, settings, progress, layout=layout)


def check_wiki(folder: Path, workbench: Workbench, settings: Settings, layout: Layout | None) -> Sync:
    """What a sync would do. Nothing is written in the wiki or the workbench, so there is no lock and no journal."""
    target = _target(folder, workbench, settings, None, layout)
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as scratch:
        options = WikiOptions(folder=to_text(folder), history=_history(target), check_into=to_text(scratch))
        job = Job[Contract](workbench=to_text(workbench.path), inputs=target.inputs, options=options)
        outputs = Worker("wiki").ask(job, settings.stage_timeout_seconds)
        return _sync(target, options, Store(scratch), outputs)


def stage_target(runner: StageRunner, target: WikiTarget) -> Sync:
    try:
        options = WikiOptions(folder=to_text(target.folder), history=_history(target))
    except StageFailure as error:
        raise Blocked(WikiReport.producer, error) from None
    return _sync(target, options, runner.workbench.store, runner.run(WikiReport, target.inputs, options).outputs)


def check_wiki_outside_known_roots(workbench: Workbench, folder: Path) -> None:
    """A root that this run leaves out is a root still."""
    roots = (baseline.root for baseline in workbench.pointers().baselines.values())
    check_wiki_apart(Scope(roots=tuple(root for root in roots if os.path.isdir(from_text(root.path)))), folder)


def _target(
    folder: Path, workbench: Workbench, settings: Settings, run_id: str | None, layout: Layout | None
) -> WikiTarget:
    if run_id is None:
        run_id = run_for_wiki(folder, workbench, settings)
        settings = settings_for_wiki(folder, run_id, workbench, settings)
    run = workbench.load_run(run_id)
    if run.status != "accepted":
        raise SkillfolioError(
            f"The run {run.id} is {run.status}, and the wiki takes only an accepted one.", "Give another run."
        )
    findings = stored_findings(workbench, run, settings)
    check_layout(findings.manifest.scope, workbench.path, folder)
    check_wiki_outside_known_roots(workbench, folder)
    findings.ledger.require_whole()
    return WikiTarget(run, findings, workbench, settings, folder, layout)


def _history(target: WikiTarget) -> WikiHistory:
    run, findings, workbench = target.run, target.findings, target.workbench
    newest = workbench.load_run(workbench.pointers().last_accepted)
    log = read_log(workbench, newest).about(findings.manifest.scope.roots, None if run.id == newest.id else run.id)
    statuses = {proposal.id: findings.ledger.status(proposal) for proposal in findings.proposals}
    scope = WikiScope(target.folder, findings.manifest, all_skills=target.settings.wiki_all_skills)
    decisions = filter(scope.shows, _own_decisions(target, log))
    shown = [skill for skill in findings.manifest.skills if skill.id not in scope.hidden]
    replaced = dict(filter(scope.hidden.isdisjoint, successors(findings, workbench.store).items()))
    later = later_failed_run(workbench, run, findings.manifest)
    checkout = Checkout(findings.manifest)
    records, behind = _records(target, scope, shown, log, replaced, checkout)
    return WikiHistory(
        records=records,
        behind=behind,
        outdated=() if target.is_fresh else scope.outdated(checkout),
        is_personal=scope.is_personal,
        sources=sources_of(shown),
        successors=replaced,
        later_status=later.run.status if later else "",
        layout=target.layout,
        hidden=tuple(sorted(scope.hidden)),
        decisions=tuple(decision.model_copy(update={"path": ""}) for decision in decisions),
        receptions={
            proposal: Reception(decision=status.decision.id, answer=status.answer, open_because=status.open_because)
            for proposal, status in statuses.items()
            if status.decision
        },
        sequels=tuple(proposal.id for proposal in findings.proposals if proposal.if_kept),
    )


def _records(
    target: WikiTarget,
    scope: WikiScope,
    skills: list[SkillRecord],
    log: tuple[LogEntry, ...],
    replaced: dict[str, str],
    checkout: Checkout,
) -> tuple[tuple[SyncRecord, ...], tuple[str, ...]]:
    """Return the wiki's records, with one more if this run adds anything, and the skills that it is behind on."""
    staging, labels = target.folder / STAGING, _labels(target.findings.manifest, log)
    stored = read_records(staging)
    records = scope.records(stored, labels)
    label = label_of(skills[0].id) if skills else ""
    pages = SyncRecord(at="") if stored else read_change_pages(staging, label)
    known = Timeline(records)
    log = scope.log(_as_labelled(log, scope.roots, {*known.starts, *pages.starts}))
    recorder = Recorder(known, target.run.id, scope.roots, skills, log, checkout)
    record = recorder.record(pages, replaced)
    ended = resolutions(Timeline([*records, record]), log, target.run.id, target.findings, target.workbench)
    records += scope.records([record.model_copy(update={"events": (*record.events, *ended)})], labels)
    return tuple(records), tuple(recorder.behind(Timeline(records)))


def _as_labelled(log: Iterable[LogEntry], roots: Iterable[Root], known: set[str]) -> Iterator[LogEntry]:
    """Yield each entry under its root's present label, unless the wiki has a history under the old one."""
    labels = {root.key: root.label for root in roots}
    for entry in log:
        label = labels.get(entry.root, entry.label)
        yield entry if label == entry.label or sanitized(entry.label) in known else entry.relabelled(label)


def _labels(manifest: Manifest, log: tuple[LogEntry, ...]) -> tuple[str, ...]:
    """How the ids of this wiki's skills begin, or once began."""
    return tuple({f"{root.label}:" for root in manifest.scope.roots} | {f"{entry.label}:" for entry in log})


def _own_decisions(target: WikiTarget, log: tuple[LogEntry, ...]) -> list[Decision]:
    """Those on other roots stay out, as those roots' changes do."""
    manifest, decisions = target.findings.manifest, target.findings.ledger.decisions
    if all(decision.skills for decision in decisions) or not baselines_elsewhere(manifest, target.workbench):
        return [decision for decision in decisions if decision.skills or decision.standing is not Standing.UNCHECKED]
    labels = _labels(manifest, log)
    elsewhere = {
        decision.id for decision in all_decisions(target.workbench, target.settings).decisions if decision.skills
    }
    return [
        decision
        for decision in decisions
        if decision.skills
        or (decision.id not in elsewhere and any(skill.startswith(labels) for skill in decision.members))
    ]


def _sync(target: WikiTarget, options: WikiOptions, store: Store, outputs: dict[str, str]) -> Sync:
    changes = store.get(outputs[WikiChanges.kind], WikiChanges)
    history = options.history or WikiHistory()
    return Sync(
        run=target.run.id,
        staging=to_text(target.folder / STAGING),
        report=store.get(outputs[WikiReport.kind], WikiReport),
        address=outputs[WikiReport.kind],
        changes=changes,
        other_roots=_other_roots(target, set(changes.departed).difference(history.hidden)),
        later=later_failed_run(target.workbench, target.run, target.findings.manifest),
        hidden=len(history.hidden),
        behind=history.behind,
        outdated=history.outdated,
        is_current=target.run.id == target.workbench.pointers().current_run(),
    )


def _other_roots(target: WikiTarget, departed: set[str]) -> dict[str, int]:
    """How many skills lose their page only because this run did not look in their root: by its path, or its label."""
    manifest, store, counts = target.findings.manifest, target.workbench.store, Counter[str]()
    for baseline in baselines_elsewhere(manifest, target.workbench) if departed else ():
        skills = store.get(baseline.manifest, Manifest).skills if store.is_intact(baseline.manifest) else ()
        theirs = departed & {skill.id for skill in skills if baseline.root.key in skill.roots}
        counts[baseline.root.path] += len(theirs)
        departed -= theirs
    # Another workbench may have staged them. A root that only has a new label keeps its skills' places.
    labels = _labels(manifest, ())
    places = {place_of(skill.id) for skill in manifest.skills}
    strangers = (skill for skill in sorted(departed) if not skill.startswith(labels))
    counts.update(label_of(skill) for skill in strangers if place_of(skill) not in places)
    return dict(+counts)
