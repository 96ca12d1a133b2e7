"""The owner's decisions, read against a run. Nothing here can write one."""

import datetime
import os
from functools import cache
from pathlib import Path

from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.paths import from_text, is_within
from skillfolio.contracts.projects import Fingerprint
from skillfolio.decisions.folder import Records, read_records
from skillfolio.decisions.freshness import hash_on_disk
from skillfolio.decisions.ledger import Ledger
from skillfolio.decisions.members import Finder
from skillfolio.decisions.ownership import Ownership, owner_of
from skillfolio.orchestrator.findings import Findings
from skillfolio.orchestrator.history import stored_runs
from skillfolio.projects import project_of
from skillfolio.skill.folders import Fence, is_skill
from skillfolio.workbench.plans import Applied, applied_plans
from skillfolio.workbench.pointers import Baseline, project_of_root
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


def read_ledger(workbench: Workbench, settings: Settings, findings: Findings) -> Ledger:
    """Every decision with its standing today, and what that leaves open."""
    return ledger_of(read_records(workbench.path, settings), findings, finder_for(findings.manifest, workbench))


def ledger_of(records: Records, findings: Findings, finder: Finder) -> Ledger:
    today = datetime.date.today()
    return Ledger.against(records, finder, findings.relation, today, complete=findings.manifest.complete)


def finder_for(manifest: Manifest, workbench: Workbench) -> Finder:
    elsewhere = [baseline.root.label for baseline in baselines_elsewhere(manifest, workbench)]
    done = (plan for plan in applied_plans(workbench.path) if _is_on_disk(plan, manifest))
    return Finder(manifest, ownership_for(manifest, workbench), elsewhere, {plan.decision: plan.plan for plan in done})


def ownership_for(manifest: Manifest, workbench: Workbench) -> Ownership:
    pointers = workbench.pointers()

    @cache
    def runs_by_decision() -> dict[str, str]:
        # With one project there is none to mistake it for, and the old manifests need not be read.
        if len({*pointers.known_projects(), *filter(None, map(project_of_root, manifest.scope.roots))}) < 2:
            return {}
        return {decision: run.manifest for run in stored_runs(workbench) for decision in run.decisions}

    @cache
    def owners_in(address: str) -> dict[str, Fingerprint]:
        if not (address and workbench.store.is_intact(address)):
            return {}
        earlier = workbench.store.get(address, Manifest)
        return {skill.id: owner_of(skill, earlier) for skill in earlier.skills}

    return Ownership(manifest, pointers, workbench.path, lambda record: owners_in(runs_by_decision().get(record, "")))


def _is_on_disk(plan: Applied, manifest: Manifest) -> bool:
    """A plan's work can also be undone by hand, as by a checkout. What it did in one clone is not done in another."""
    fence = Fence(manifest.scope)
    projects = {project_of(Path(from_text(path)).parent) for path in plan.outcome if not fence.allows(from_text(path))}
    if projects - {None}:
        return False

    def is_as_left(folder: str, left: str | None) -> bool:
        return hash_on_disk(folder, fence) == left if left else os.path.islink(folder) or not is_skill(folder)

    return all(is_as_left(from_text(path), left) for path, left in plan.outcome.items())


def baselines_elsewhere(manifest: Manifest, workbench: Workbench) -> list[Baseline]:
    """Of roots that are still on disk, and that this run did not look in."""
    roots = manifest.scope.roots
    return [
        baseline
        for key, baseline in workbench.pointers().baselines.items()
        if not any(key == root.key or is_within(baseline.root.path, root.path) for root in roots)
        and os.path.isdir(from_text(baseline.root.path))
    ]
