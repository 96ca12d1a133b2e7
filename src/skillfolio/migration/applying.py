"""Applying a stored plan, and rolling it back."""

from skillfolio.audit.results import stored_findings
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Scope
from skillfolio.contracts.paths import to_text
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.migration import guards, plan_store, transaction
from skillfolio.migration.plan import Plan, PlanReview, StoredPlan
from skillfolio.migration.planner.allowed_changes import AllowedChanges, AllowedTogether
from skillfolio.migration.planner.building import build
from skillfolio.migration.planner.planning import review
from skillfolio.migration.planner.safety.losses import named
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.migration.transaction import Tell
from skillfolio.projects.locate import project_of
from skillfolio.text.display import listed
from skillfolio.workbench.pointers import project_of_root
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


def _again(plan: Plan) -> str:
    words = "--accepted" if plan.is_batch or plan.decisions else f"{plan.decision} --kind {plan.kind}"
    return f"Plan it again: skillfolio migrate plan {words}"


def require_applicable(filed: StoredPlan) -> None:
    plan = filed.plan
    if not filed.is_as_reviewed:
        raise StageFailure(Failure.SECURITY_BLOCKED, f"{filed.id} was edited after its review.", _again(plan))
    _require_approved(filed, filed.review)
    if not plan.change.writes:
        remedy = f"Edit {plan.drafts[0]}. {_again(plan)}" if plan.drafts else " ".join(plan.by_hand)
        remedy = "Every decision is left out of it." if plan.left_out else remedy
        raise SkillfolioError(f"{filed.id} writes nothing.", remedy or "The skills are already as it would leave them.")


def _require_approved(filed: StoredPlan, verdict: PlanReview) -> None:
    if not verdict.approved:
        cause = f"The review rejected {filed.id}: {verdict.faults[0]}"
        raise StageFailure(Failure.REGRESSION_DETECTED, cause, _again(filed.plan))


def prepare(filed: StoredPlan, workbench: Workbench, settings: Settings) -> dict[str, bytes]:
    """The bytes to write, once the decision, the disk and a second review all still agree with the plan."""
    plan = filed.plan
    if changed := guards.changed_since_planned(plan.change):
        raise guards.Edited(changed, "the plan was made", "Audit the same roots again, then plan again.")
    # Today's records against the plan's own run: the disk, not a later run, tells whether the skills have changed.
    findings = stored_findings(workbench, workbench.load_run(plan.run), settings)
    _require_own_project(plan, findings.manifest.scope, workbench)
    contents: dict[str, bytes] = {}
    for step in plan.steps or [plan]:
        allowed = _allowed(step, findings)
        work = build(allowed, step.kind, step.date, workbench, start_drafts=False)
        _require_same(step, work)
        verdict = review(step, allowed, work.draft.contents, settings.stage_timeout_seconds)
        _require_approved(filed, verdict)
        contents |= work.draft.contents
    return contents


def _allowed(step: Plan, findings: VerifiedAnalysis) -> AllowedChanges:
    parts = [AllowedChanges(findings.ledger.decision(name), findings) for name in step.decisions or [step.decision]]
    for part in parts:
        part.require_standing()
        part.kind(step.kind)
    return (
        AllowedTogether.of(parts, {move.skill.id: move.keeper.id for move in step.moves})
        if step.decisions
        else parts[0]
    )


def _require_own_project(plan: Plan, scope: Scope, workbench: Workbench) -> None:
    """Refuse to change one project from inside another that is audited too, such as its clone."""
    pointers = workbench.pointers()
    projects = {project_of(member.folder.parent) for move in plan.moves for member in (move.skill, move.keeper)}
    projects = (projects | {project_of(member.folder.parent) for member in plan.redrafted}) - {None}
    here = pointers.working_project()
    is_other = projects and here and here not in {*projects, *map(project_of_root, scope.roots)}
    if is_other and pointers.current_run() != plan.run and here in pointers.known_projects():
        cause = f"{plan.id} changes {listed(sorted(to_text(path) for path in projects if path))}, not this project."
        raise SkillfolioError(
            cause, f"Apply it from there. For this project: skillfolio migrate plan {plan.decision or '--accepted'}"
        )


def _require_same(plan: Plan, work: Workspace) -> None:
    if differing := set(plan.change.writes) ^ set(work.draft.change_set().writes):
        places = (write.location for write in differing)
        error = guards.Edited(places, "the plan was made", _again(plan))
        error.cause = f"The plan no longer fits: what is due for {error.cause}"
        raise error
    known = {(loss.kind, loss.skill, loss.what) for loss in plan.losses if loss.blocking}
    for loss in named(work.losses, of_packs=plan.of_packs):
        if loss.blocking and (loss.kind, loss.skill, loss.what) not in known:
            cause = f"There is a new regression since the plan was made, at {loss.what}. {loss.detail}"
            raise StageFailure(Failure.REGRESSION_DETECTED, cause, _again(plan))


def apply(
    stored: plan_store.PlanEntry, contents: dict[str, bytes], workbench: Workbench, tell: Tell
) -> plan_store.PlanEntry:
    filed = stored.filed
    backup = transaction.apply(
        workbench, filed.plan.change, contents, command=plan_store.COMMAND, subject=filed.id, tell=tell
    )
    return stored._replace(backup=backup)


def require_restorable(stored: plan_store.PlanEntry) -> str:
    """The id of its backup."""
    if stored.backup is None:
        cause = f"{stored.filed.id} was never applied, or was cut short and is undone already."
        raise SkillfolioError(cause, "There is nothing to roll back.")
    return stored.backup.record.id


def roll_back(stored: plan_store.PlanEntry, workbench: Workbench, tell: Tell) -> plan_store.PlanEntry:
    return stored._replace(backup=transaction.rollback(workbench, require_restorable(stored), tell=tell))
