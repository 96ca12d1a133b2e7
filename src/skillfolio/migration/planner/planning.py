"""Make a plan: its writes, its trials, and its check by another process. Nothing is written in a root."""

import base64
import datetime
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from skillfolio.audit.decided import ownership_for
from skillfolio.audit.results import run_for_decision, stored_findings
from skillfolio.contracts import decisions
from skillfolio.contracts.analysis import is_about_packs
from skillfolio.contracts.decisions import Decision
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.hashing import canonical_json
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.run import RunRecord
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.migration import plan_store
from skillfolio.migration.plan import Plan, PlanKind, PlanReview, StoredPlan, Trials
from skillfolio.migration.planner.allowed_changes import AllowedChanges, AllowedTogether
from skillfolio.migration.planner.building import build
from skillfolio.migration.planner.drafting import Attempt, drafted
from skillfolio.migration.planner.preview import accepted_by_decision
from skillfolio.migration.planner.safety.losses import accepting, named
from skillfolio.migration.planner.safety.rerouting import read_prompts, try_routing
from skillfolio.migration.planner.safety.trials import edited_skills, try_check, try_evals
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.reviewer.consulting import Consulting
from skillfolio.routing.requests import Request
from skillfolio.secrets.redaction import redact
from skillfolio.workbench.plans import applied_plans
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.programs import run_program

_REVIEWER = "skillfolio.migration.verifier"


def review(plan: Plan, allowed: AllowedChanges, contents: dict[str, bytes], timeout: float) -> PlanReview:
    """It gets the decision and the run's facts as they are stored, and nothing that the planner made of them."""
    scope = allowed.findings.manifest.scope
    job = {
        "plan": plan.model_dump(mode="json"),
        "decisions": [part.decision for part in allowed.parts],
        "folders": {skill.id: skill.path for skill in allowed.skills},
        "roots": [*(root.path for root in scope.roots), *scope.link_roots],
        "contents": {name: base64.b64encode(data).decode() for name, data in contents.items()},
    }
    # -P keeps the working directory, which may be a skill, off the import path.
    done = run_program([sys.executable, "-P", "-m", _REVIEWER], timeout=timeout, stdin=canonical_json(job))
    try:
        answer = PlanReview.model_validate_json(done.stdout)
    except ValidationError:
        said = done.fault or redact(done.stderr).strip().rpartition("\n")[2] or f"ended with status {done.status}"
        failure = Failure.TIMEOUT if done.ending == "timeout" else Failure.PARTIAL_OUTPUT
        raise StageFailure(failure, f"The plan's reviewer gave no verdict: {said}.", "Nothing was written.") from None
    return answer.model_copy(update={"faults": tuple(map(redact, answer.faults))})


@dataclass(frozen=True)
class Asked:
    decision: str
    kind: PlanKind | None = None
    prompts: Sequence[Path] = ()
    eval_command: Sequence[str] = ()
    accepted: Sequence[str] = ()
    run: str | None = None
    # Whether the reviewer routes the requests too, before and after.
    reviewer_trial: bool = False


class Planned(NamedTuple):
    entry: plan_store.PlanEntry
    # What it would write, by hash.
    contents: dict[str, bytes]


def make_plan(
    asked: Asked,
    workbench: Workbench,
    settings: Settings,
    progress: Callable[[str], None],
    consulting: Consulting | None = None,
) -> Planned:
    """With `consulting`, the reviewer writes the drafts, if this kind of plan has any."""
    given = read_prompts(asked.prompts)
    run, findings = _findings(asked, workbench, settings)
    allowed = AllowedChanges(_decision(findings, asked.decision), findings)
    require_plannable(allowed, workbench)
    kind, picker = allowed.kind(asked.kind), consulting if asked.reviewer_trial else None
    if consulting and not picker and kind is not PlanKind.DRAFT:
        cause = f"A plan to {kind} has no draft for the reviewer to write."
        raise SkillfolioError(cause, "Add --kind draft, or --reviewer-trial to have it route the requests.")

    def attempt() -> Attempt:
        progress("Finding what refers to these skills")
        work = build(allowed, kind, datetime.date.today(), workbench, start_drafts=True)
        progress("Trying the change on a staged copy")
        return work, tried(work, run.id, given, asked.eval_command, workbench, settings, picker)

    work, plan = drafted(attempt(), attempt, consulting, asked.accepted) if consulting else attempt()
    progress("Having the plan reviewed")
    verdict = review(plan, allowed, work.draft.contents, settings.stage_timeout_seconds)
    # The owner accepted what retiring would lose, which is no licence for a model to drop it.
    shown = [] if work.draft_record else sorted(loss.name for loss in accepted_by_decision(work, plan.losses))
    return Planned(store(plan, verdict, [*shown, *asked.accepted], workbench, progress), work.draft.contents)


def store(
    plan: Plan, verdict: PlanReview, accepted: Sequence[str], workbench: Workbench, progress: Callable[[str], None]
) -> plan_store.PlanEntry:
    made = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")
    filed = StoredPlan(id=plan.id, made=made, plan=plan, review=verdict)
    with workbench.writing(progress):
        # The same plan again keeps what the owner has accepted.
        with suppress(SkillfolioError):
            if (earlier := plan_store.find(workbench, plan.id).filed).is_as_reviewed:
                filed = filed.model_copy(update={"accepted": earlier.accepted})
        return plan_store.save(workbench, accepting(filed, accepted))


def require_plannable(allowed: AllowedChanges, workbench: Workbench) -> None:
    _require_own_skills(allowed, workbench)
    _require_standing(allowed, workbench)


def accepted_run(reference: str | None, workbench: Workbench, settings: Settings) -> tuple[RunRecord, VerifiedAnalysis]:
    run = workbench.load_run(reference)
    if run.status != "accepted":
        raise SkillfolioError(f"The run {run.id} is {run.status}.", "Plan on one that was accepted.")
    return run, stored_findings(workbench, run, settings)


def _findings(asked: Asked, workbench: Workbench, settings: Settings) -> tuple[RunRecord, VerifiedAnalysis]:
    """Those of the current run, unless that did not read the decision's skills and an earlier one did."""
    run, findings = accepted_run(asked.run, workbench, settings)
    with suppress(SkillfolioError):
        if asked.run or _decision(findings, asked.decision).skills:
            return run, findings
    if other := not asked.run and run_for_decision(asked.decision, workbench, settings):
        return _findings(replace(asked, run=other), workbench, settings)
    return run, findings


def _require_own_skills(allowed: AllowedChanges, workbench: Workbench) -> None:
    decision, findings = allowed.decision, allowed.findings
    ownership, filed = (
        ownership_for(findings.manifest, workbench),
        decisions.StoredRecord(decision.record, decision.path),
    )
    for member, skill in decision.members.items():
        if skill and (root := ownership.decided_in(filed, member, findings.skills[skill])):
            cause = f"{decision.id} was decided on {to_text(root)}, and the last audit read copies of those skills."
            raise SkillfolioError(cause, "Audit that folder again, or decide anew on the copies.")


def _decision(findings: VerifiedAnalysis, reference: str) -> Decision:
    """A proposal's id stands for the decision in force on it."""
    ledger = findings.ledger
    answers = [
        decision.id
        for decision in ledger.decisions
        if reference.startswith("p-") and decision.record.proposal.startswith(reference) and not decision.superseded_by
    ]
    return ledger.decision(answers[0] if len(answers) == 1 else reference)


def _require_standing(allowed: AllowedChanges, workbench: Workbench) -> None:
    try:
        allowed.require_standing()
    except SkillfolioError:
        for done in applied_plans(workbench.path):
            if done.decision == allowed.decision.id:
                remedy = f"`skillfolio migrate rollback {done.plan}` undoes it."
                raise SkillfolioError(f"{done.decision} was carried out by {done.plan}.", remedy) from None
        raise


def tried(
    work: Workspace,
    run: str,
    given: Sequence[Request],
    evals: Sequence[str],
    workbench: Workbench,
    settings: Settings,
    picker: Consulting | None = None,
) -> Plan:
    """Return the plan, with the losses that its trials find."""
    if not work.draft.change_set().writes:
        return as_plan(work, run, Trials(), {})
    planned, edited = work.planned(), edited_skills(work)
    unseen = work.draft_record.unseen_requests if work.draft_record else []
    routed = try_routing(work, planned, edited, [*given, *unseen], workbench.store, picker)
    errors, hashes = try_check(work, edited, settings)
    failed = try_evals(work, evals, settings) if evals else []
    work.losses += [*routed.losses, *errors, *failed]
    trials = Trials(
        requests=routed.requests,
        reached=routed.reached,
        skills_checked=len(edited),
        evals="failed" if failed else "passed" if evals else "not-run",
    )
    changed = [*(move.skill for move in work.moves), *(keeper for keeper in work.keepers if keeper.path in hashes)]
    left = [member for member in changed if member.path in hashes or work.kind.removes]
    return as_plan(work, run, trials, {member.path: hashes.get(member.path) for member in left})


def as_plan(work: Workspace, run: str, trials: Trials, outcome: dict[str, str | None]) -> Plan:
    decision = work.allowed.decision
    of_packs = any(is_about_packs(part.decision.record.kind, part.decision.skills) for part in work.allowed.parts)
    is_step = isinstance(work.allowed, AllowedTogether)
    return Plan(
        decision=decision.id,
        decisions=tuple(part.decision.id for part in work.allowed.parts if is_step),
        run=run,
        kind=work.kind,
        date=work.date,
        title=redact(decision.record.title),
        of_packs=of_packs,
        moves=tuple(work.moves),
        redrafted=tuple(work.redrafted),
        change=work.draft.change_set(),
        edits=tuple(work.edits),
        losses=named(work.losses, of_packs=of_packs),
        trials=trials,
        outcome=outcome,
        drafts=tuple(to_text(draft.path) for draft in work.drafts),
        by_hand=tuple(work.by_hand),
        notes=tuple(dict.fromkeys(map(redact, work.notes))),
    )
