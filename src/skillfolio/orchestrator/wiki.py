"""Staging the wiki of an accepted run, or telling whether it is stale."""

import os
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.base import Contract
from skillfolio.contracts.decisions import Decision, Standing
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Manifest, Scope
from skillfolio.contracts.jobs import Job, WikiOptions
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.run import RunRecord
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.contracts.wiki import STAGING, Annals, LogEntry, Reception, WikiChanges, WikiReport
from skillfolio.orchestrator.change_log import extend_log, read_log
from skillfolio.orchestrator.crew import Blocked, Crew, Progress
from skillfolio.orchestrator.decided import baselines_elsewhere
from skillfolio.orchestrator.findings import Findings
from skillfolio.orchestrator.layout import check_layout, check_wiki_apart
from skillfolio.orchestrator.results import Sync, all_decisions, stored_findings
from skillfolio.orchestrator.wiki_scope import WikiScope
from skillfolio.orchestrator.work import working_in
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.process import Worker


class Edition(NamedTuple):
    """What one sync is made from."""

    run: RunRecord
    findings: Findings
    workbench: Workbench
    settings: Settings
    folder: Path

    @property
    def inputs(self) -> dict[str, str]:
        return {kind: self.run.artifacts[kind] for kind in WikiReport.made_from}


def sync_wiki(
    folder: Path, workbench: Workbench, settings: Settings, progress: Progress, run_id: str | None = None
) -> Sync:
    # A refused layout must not cost even the lock file.
    edition = _edition(folder, workbench, settings, run_id)
    with working_in(workbench, settings, progress, edition.run.id) as crew:
        if workbench.find_run(run_id) == edition.run.id:
            if workbench.pointers().last_accepted == edition.run.id:
                extend_log(workbench, edition.run)
            return stage_edition(crew, edition)
    # An audit was accepted while this waited for the lock.
    return sync_wiki(folder, workbench, settings, progress)


def check_wiki(folder: Path, workbench: Workbench, settings: Settings) -> Sync:
    """What a sync would do. Nothing is written in the wiki or the workbench, so there is no lock and no journal."""
    edition = _edition(folder, workbench, settings, None)
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as scratch:
        options = WikiOptions(folder=to_text(folder), annals=_annals(edition), check_into=to_text(scratch))
        job = Job[Contract](workbench=to_text(workbench.path), inputs=edition.inputs, options=options)
        outputs = Worker("wiki").ask(job, settings.stage_timeout_seconds)
        return _sync(edition, options, Store(scratch), outputs)


def stage_edition(crew: Crew, edition: Edition) -> Sync:
    try:
        options = WikiOptions(folder=to_text(edition.folder), annals=_annals(edition))
    except StageFailure as error:
        raise Blocked(WikiReport.producer, error) from None
    return _sync(edition, options, crew.workbench.store, crew.run(WikiReport, edition.inputs, options).outputs)


def check_wiki_outside_known_roots(workbench: Workbench, folder: Path) -> None:
    """A root that this run leaves out is a root still."""
    roots = (baseline.root for baseline in workbench.pointers().baselines.values())
    check_wiki_apart(Scope(roots=tuple(root for root in roots if os.path.isdir(from_text(root.path)))), folder)


def _edition(folder: Path, workbench: Workbench, settings: Settings, run_id: str | None) -> Edition:
    run = workbench.load_run(run_id)
    if run.status != "accepted":
        raise SkillfolioError(
            f"The run {run.id} is {run.status}, and the wiki takes only an accepted one.", "Give another run."
        )
    findings = stored_findings(workbench, run, settings)
    check_layout(findings.manifest.scope, workbench.path, folder)
    check_wiki_outside_known_roots(workbench, folder)
    findings.ledger.require_whole()
    return Edition(run, findings, workbench, settings, folder)


def _annals(edition: Edition) -> Annals:
    run, findings, workbench = edition.run, edition.findings, edition.workbench
    newest = workbench.load_run(workbench.pointers().last_accepted)
    log = read_log(workbench, newest).about(findings.manifest.scope.roots, None if run.id == newest.id else run.id)
    statuses = {proposal.id: findings.ledger.status(proposal) for proposal in findings.proposals}
    scope = WikiScope(edition.folder, findings.manifest, all_skills=edition.settings.wiki_all_skills)
    decisions = filter(scope.shows, _own_decisions(edition, log))
    return Annals(
        log=scope.log(log),
        hidden=tuple(sorted(scope.hidden)),
        decisions=tuple(decision.model_copy(update={"path": ""}) for decision in decisions),
        receptions={
            proposal: Reception(decision=status.decision.id, answer=status.answer, open_because=status.open_because)
            for proposal, status in statuses.items()
            if status.decision
        },
        sequels=tuple(proposal.id for proposal in findings.proposals if proposal.if_kept),
    )


def _labels(manifest: Manifest, log: tuple[LogEntry, ...]) -> tuple[str, ...]:
    """How the ids of this wiki's skills begin, or once began."""
    return tuple({f"{one.label}:" for one in manifest.scope.roots} | {f"{entry.label}:" for entry in log})


def _own_decisions(edition: Edition, log: tuple[LogEntry, ...]) -> list[Decision]:
    """Those on other roots stay out, as those roots' changes do."""
    manifest, decisions = edition.findings.manifest, edition.findings.ledger.decisions
    if all(one.skills for one in decisions) or not baselines_elsewhere(manifest, edition.workbench):
        return [one for one in decisions if one.skills or one.standing is not Standing.UNCHECKED]
    labels = _labels(manifest, log)
    elsewhere = {one.id for one in all_decisions(edition.workbench, edition.settings).decisions if one.skills}
    return [
        one
        for one in decisions
        if one.skills or (one.id not in elsewhere and any(skill.startswith(labels) for skill in one.members))
    ]


def _sync(edition: Edition, options: WikiOptions, store: Store, outputs: dict[str, str]) -> Sync:
    changes = store.get(outputs[WikiChanges.kind], WikiChanges)
    annals = options.annals or Annals()
    return Sync(
        run=edition.run.id,
        staging=to_text(edition.folder / STAGING),
        report=store.get(outputs[WikiReport.kind], WikiReport),
        address=outputs[WikiReport.kind],
        changes=changes,
        other_roots=_other_roots(edition, set(changes.departed).difference(annals.hidden), annals.log),
        hidden=len(annals.hidden),
    )


def _other_roots(edition: Edition, departed: set[str], log: tuple[LogEntry, ...]) -> dict[str, int]:
    """How many skills lose their page only because this run did not look in their root: by its path, or its label."""
    manifest, store, counts = edition.findings.manifest, edition.workbench.store, Counter[str]()
    for baseline in baselines_elsewhere(manifest, edition.workbench) if departed else ():
        skills = store.get(baseline.manifest, Manifest).skills if store.is_intact(baseline.manifest) else ()
        theirs = departed & {skill.id for skill in skills if baseline.root.key in skill.roots}
        counts[baseline.root.path] += len(theirs)
        departed -= theirs
    # Another workbench may have staged them. A root that only has a new label keeps its skills' places.
    labels = _labels(manifest, log)
    places = {place_of(skill.id) for skill in manifest.skills}
    strangers = (skill for skill in sorted(departed) if not skill.startswith(labels))
    counts.update(label_of(skill) for skill in strangers if place_of(skill) not in places)
    return dict(+counts)
