"""Making a plan: its writes, its trials and its review. Nothing is written in a root."""

import datetime
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from skillfolio.contracts import decisions
from skillfolio.contracts.decisions import Decision
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.run import RunRecord
from skillfolio.migration.plans import shelf
from skillfolio.migration.plans.acceptance import accepting, named
from skillfolio.migration.plans.authority import Authority
from skillfolio.migration.plans.building import build
from skillfolio.migration.plans.plan import Filed, Kind, Plan, Trials
from skillfolio.migration.plans.rerouting import read_prompts, try_routing
from skillfolio.migration.plans.reviewing import review
from skillfolio.migration.plans.trials import edited_skills, try_check, try_evals
from skillfolio.migration.plans.work import Work
from skillfolio.orchestrator.decided import ownership_for
from skillfolio.orchestrator.findings import Findings
from skillfolio.orchestrator.results import run_for_decision, stored_findings
from skillfolio.routing.requests import Request
from skillfolio.secrets.redaction import redact
from skillfolio.workbench.plans import applied_plans
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


@dataclass(frozen=True)
class Asked:
    decision: str
    kind: Kind | None = None
    prompts: Sequence[Path] = ()
    eval_command: Sequence[str] = ()
    accepted: Sequence[str] = ()
    run: str | None = None


def make_plan(asked: Asked, workbench: Workbench, settings: Settings, progress: Callable[[str], None]) -> shelf.Shelved:
    given = read_prompts(asked.prompts)
    run, findings = _findings(asked, workbench, settings)
    authority = Authority(_decision(findings, asked.decision), findings)
    _require_own_skills(authority, workbench)
    _require_standing(authority, workbench)
    progress("Finding what refers to these skills")
    work = build(authority, authority.kind(asked.kind), datetime.date.today(), workbench, start_drafts=True)
    trials, outcome = Trials(), dict[str, str | None]()
    if work.draft.change_set().writes:
        progress("Trying the change on a staged copy")
        trials, outcome = _try(work, given, asked.eval_command, workbench, settings)
    plan = _as_plan(work, run.id, trials, outcome)
    progress("Having the plan reviewed")
    verdict = review(plan, authority, work.draft.contents, settings.stage_timeout_seconds)
    filed = Filed(
        id=plan.id,
        made=datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds"),
        plan=plan,
        review=verdict,
    )
    with workbench.writing(progress):
        # The same plan again keeps what the owner has accepted.
        with suppress(SkillfolioError):
            if (earlier := shelf.find(workbench, plan.id).filed).is_as_reviewed:
                filed = filed.model_copy(update={"accepted": earlier.accepted})
        return shelf.save(workbench, accepting(filed, asked.accepted))


def _findings(asked: Asked, workbench: Workbench, settings: Settings) -> tuple[RunRecord, Findings]:
    """Those of the current run, unless that did not read the decision's skills and an earlier one did."""
    run = workbench.load_run(asked.run)
    if run.status != "accepted":
        raise SkillfolioError(f"The run {run.id} is {run.status}.", "Plan on one that was accepted.")
    findings = stored_findings(workbench, run, settings)
    with suppress(SkillfolioError):
        if asked.run or _decision(findings, asked.decision).skills:
            return run, findings
    if other := not asked.run and run_for_decision(asked.decision, workbench, settings):
        return _findings(replace(asked, run=other), workbench, settings)
    return run, findings


def _require_own_skills(authority: Authority, workbench: Workbench) -> None:
    decision, findings = authority.decision, authority.findings
    ownership, filed = ownership_for(findings.manifest, workbench), decisions.Filed(decision.record, decision.path)
    for member, skill in decision.members.items():
        if skill and (root := ownership.decided_in(filed, member, findings.skills[skill])):
            cause = f"{decision.id} was decided on {to_text(root)}, and the last audit read copies of those skills."
            raise SkillfolioError(cause, "Audit that folder again, or decide anew on the copies.")


def _decision(findings: Findings, reference: str) -> Decision:
    """A proposal's id stands for the decision in force on it."""
    ledger = findings.ledger
    answers = [
        one.id
        for one in ledger.decisions
        if reference.startswith("p-") and one.record.proposal.startswith(reference) and not one.superseded_by
    ]
    return ledger.decision(answers[0] if len(answers) == 1 else reference)


def _require_standing(authority: Authority, workbench: Workbench) -> None:
    try:
        authority.require_standing()
    except SkillfolioError:
        for done in applied_plans(workbench.path):
            if done.decision == authority.decision.id:
                remedy = f"`skillfolio migrate rollback {done.plan}` undoes it."
                raise SkillfolioError(f"{done.decision} was carried out by {done.plan}.", remedy) from None
        raise


def _try(
    work: Work, given: Sequence[Request], evals: Sequence[str], workbench: Workbench, settings: Settings
) -> tuple[Trials, dict[str, str | None]]:
    outlook, edited = work.outlook(), edited_skills(work)
    routed = try_routing(work, outlook, edited, given, workbench.store)
    errors, hashes = try_check(work, edited, settings)
    failed = try_evals(work, evals, settings) if evals else []
    work.losses += [*routed.losses, *errors, *failed]
    trials = Trials(
        requests=routed.requests,
        reached=routed.reached,
        skills_checked=len(edited),
        evals="failed" if failed else "passed" if evals else "not-run",
    )
    changed = [*(move.skill for move in work.moves), *(one for one in work.keepers if one.path in hashes)]
    return trials, {one.path: hashes.get(one.path) for one in changed if one.path in hashes or work.kind.removes}


def _as_plan(work: Work, run: str, trials: Trials, outcome: dict[str, str | None]) -> Plan:
    decision = work.authority.decision
    of_packs = decision.record.kind == "pack"
    return Plan(
        decision=decision.id,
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
        drafts=tuple(map(to_text, work.drafts)),
        by_hand=tuple(work.by_hand),
        notes=tuple(dict.fromkeys(map(redact, work.notes))),
    )
