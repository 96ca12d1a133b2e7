"""`audit --base`: audit a commit and then the working tree in a temporary workbench, and compare the two."""

import tempfile
from dataclasses import replace
from pathlib import Path

from skillfolio.audit.alerts.storage import base_alerts_file, write_alerts
from skillfolio.audit.inventory import AuditRequest, Inventory
from skillfolio.audit.layout import check_layout, contains, overlap
from skillfolio.audit.results import Base, Results
from skillfolio.audit.run import perform_audit
from skillfolio.audit.scope import Pinned, pin, with_lists
from skillfolio.audit.stage_runner import Progress
from skillfolio.contracts.alerts import RunAlerts
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Scope
from skillfolio.contracts.paths import from_text, is_within, to_text
from skillfolio.decisions.records import Records, read_records
from skillfolio.projects import git
from skillfolio.projects.export import export_commit, resolve_commit
from skillfolio.projects.locate import agent_folder
from skillfolio.providers.agents import AGENTS, CUSTOM
from skillfolio.providers.config import Machine
from skillfolio.workbench.pointers import Baseline
from skillfolio.workbench.settings import real_path
from skillfolio.workbench.workbench import Workbench


def audit_against(reference: str, request: AuditRequest, workbench: Workbench, progress: Progress) -> Results:
    """The workbench gives its decision records, and keeps the alerts for `decide`. Its baselines stay as they are."""
    pinned = pin(request.selection, {})
    repository = _repository(request, pinned.scope)
    commit = resolve_commit(repository, reference)
    roots = tuple(root for root in pinned.scope.roots if is_within(root.path, to_text(repository)))
    if not roots:
        raise SkillfolioError(f"No root lies in {to_text(repository)}.", "Name one: skillfolio audit PATH --base REF")
    machine = Machine.current()
    scope = _measured(pinned.scope.model_copy(update={"roots": roots}), machine)
    check_layout(scope, workbench.path, None)
    records = read_records(workbench.path, request.selection.settings)
    request = replace(request, accept_removals=True)
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as folder:
        tree, scratch = real_path(folder) / repository.name, Workbench(real_path(folder) / ".workbench")
        progress(f"Reading {reference}")
        export_commit(repository, commit, _needed(scope, repository), tree)
        old_scope = _moved(scope, to_text(repository), to_text(tree))
        for root in old_scope.roots:
            Path(from_text(root.path)).mkdir(parents=True, exist_ok=True)
        cwd = tree / machine.cwd.relative_to(repository) if machine.cwd.is_relative_to(repository) else machine.cwd
        old_scope = _measured(old_scope, replace(machine, cwd=cwd))
        before = perform_audit(Inventory(request, scratch, Pinned(old_scope), {}), Records(), scratch, progress)
        if blockage := before.run.blockage:
            raise StageFailure(blockage.failure, f"{reference} could not be audited. {blockage.cause}", blockage.remedy)
        baselines = {
            root.key: Baseline(run=before.run.id, manifest=before.run.artifacts["manifest"], root=old)
            for root, old in zip(roots, old_scope.roots, strict=True)
        }
        survey = Inventory(request, scratch, Pinned(scope, pinned.problems), baselines)
        results = perform_audit(survey, records, scratch, progress)
    if results.news.alerts and not contains(repository, workbench.path):
        with workbench.writing(progress):
            write_alerts(base_alerts_file(workbench), RunAlerts(alerts=results.news.alerts))
    problems = before.manifest.problems if before.manifest else ()
    known = frozenset(
        (problem.path.replace(to_text(tree), to_text(repository), 1), problem.code) for problem in problems
    )
    return replace(results, base=Base(reference, commit, known))


def _measured(scope: Scope, machine: Machine) -> Scope:
    """Add the lists of the agents that read these roots, since a runner has none of them installed."""
    names = sorted({name for root in scope.roots for name in root.agents} & AGENTS.keys() - {CUSTOM.name})
    return (
        with_lists(scope, [AGENTS[name] for name in names], machine)
        if names
        else scope.model_copy(update={"lists": None})
    )


def _repository(request: AuditRequest, scope: Scope) -> Path:
    """Return the checkout of the roots that were named, or else of the working directory."""
    named = [Path(from_text(root.path)) for root in scope.roots if root.scope == "path"]
    found = {git.repository_of(folder) for folder in named or [real_path(Path.cwd())]}
    repository = found.pop() if len(found) == 1 or request.selection.paths else git.repository_of(real_path(Path.cwd()))
    if repository is None or (request.selection.paths and found):
        raise SkillfolioError("--base needs roots that lie in one git checkout.", "Run it there, or name such roots.")
    return repository


def _needed(scope: Scope, repository: Path) -> set[Path]:
    """Return the roots, the folders that their links may reach, and the agents' folders with their settings."""
    folders = {Path(from_text(path)) for root in scope.roots for path in (root.path, *root.aliases)}
    folders |= {agent_folder(folder) or folder for folder in folders} | {
        Path(from_text(path)) for path in scope.link_roots
    }
    return {
        repository if repository.is_relative_to(folder) else folder for folder in folders if overlap(folder, repository)
    }


def _moved(scope: Scope, repository: str, tree: str) -> Scope:
    """Return the scope as it would be in another checkout."""

    def moved(path: str) -> str:
        return tree + path[len(repository) :] if is_within(path, repository) else path

    roots = tuple(
        root.model_copy(
            update={"path": moved(root.path), "key": moved(root.key), "aliases": tuple(map(moved, root.aliases))}
        )
        for root in scope.roots
    )
    holds_checkout = any(is_within(repository, path) for path in scope.link_roots)
    return Scope(
        roots=roots,
        link_roots=(*map(moved, scope.link_roots), *[tree] * holds_checkout),
        exclude=tuple(map(moved, scope.exclude)),
        left_out_by={moved(path): agents for path, agents in scope.left_out_by.items()},
    )
