"""skillfolio migrate"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.cli import common, options, reviewer_flags
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.migration import applying, plan_store, transaction
from skillfolio.migration.backups import Backup, applied_after, find_backup
from skillfolio.migration.draft_diff import print_draft_diff
from skillfolio.migration.plan import PlanKind
from skillfolio.migration.planner.allowed_changes import read_kind
from skillfolio.migration.planner.safety.losses import accepting
from skillfolio.migration.transaction import subject_under_way
from skillfolio.migration.view import PlanView, next_words, print_backup, print_outcome, print_plans
from skillfolio.output.questions import YES, ask
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed
from skillfolio.workbench.settings import workbench_path
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.programs import argv_of

migrate = typer.Typer(no_args_is_help=True, help="Carry a decision out: plan it, apply it, and roll it back.")

PlanId = Annotated[str, typer.Argument(metavar="PLAN", help="A plan's id, or its beginning.")]
ChangeId = Annotated[
    str, typer.Argument(metavar="PLAN", help="The id of a plan, a fit or a restore, or its beginning.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Accepted = Annotated[
    list[str] | None,
    typer.Option(
        "--accept-loss", metavar="NAME", help="Accept this loss, named as the plan prints it. May be repeated."
    ),
]


def _print(stored: plan_store.PlanEntry, flag: Path | None, *, as_json: bool, whole: bool = False) -> None:
    if as_json:
        from skillfolio.migration.output import plan_json

        words = next_words(stored)
        common.print_json(plan_json(stored, words and common.command_line(words, flag)))
    else:
        PlanView(stored, Screen(), partial(common.command_line, workbench_flag=flag), whole=whole).print()


def _print_outcome(stored: plan_store.PlanEntry, flag: Path | None, *, as_json: bool, already: bool) -> None:
    if as_json:
        from skillfolio.migration.output import outcome_json

        common.print_json(outcome_json(stored, stored.status, changed=not already))
    else:
        print_outcome(stored, Screen(), partial(common.command_line, workbench_flag=flag), already=already)


def _view(stored: plan_store.PlanEntry) -> PlanView:
    return PlanView(stored, Screen(errors=True), str)


def _confirm(question: str, show: Callable[[], None] | None = None) -> None:
    if not sys.stdin.isatty():
        raise SkillfolioError("There is no terminal to ask on, so nothing was written.", "Pass --yes to go on.")
    if show:
        show()
    if ask(f"\n{question} [y/N] ") not in YES:
        raise SkillfolioError("You did not agree, so nothing was written.", "The plan is kept.")


@migrate.command("plan")
def plan(
    decision: Annotated[
        str | None, typer.Argument(metavar="DECISION", help="An accepted decision's id, or its beginning.")
    ] = None,
    accepted: Annotated[
        bool, typer.Option("--accepted", help="Make one plan for every accepted decision, less those that are blocked.")
    ] = False,
    kind: Annotated[
        str | None,
        typer.Option(
            "--kind",
            metavar="KIND",
            autocompletion=lambda: [str(kind) for kind in PlanKind],
            help="retire, update, absorb, link, deprecate, sync or draft. The default for copies is retire.",
        ),
    ] = None,
    accept_loss: Accepted = None,
    prompts: Annotated[
        list[Path] | None,
        typer.Option("--prompts", metavar="FILE", readable=False, help="More requests to route, as for `route`."),
    ] = None,
    eval_command: Annotated[
        str | None,
        typer.Option("--eval-command", metavar="COMMAND", help="Run this in a copy of the skills, before and after."),
    ] = None,
    run: options.RunFlag = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
    reviewer: reviewer_flags.Command = None,
    second_opinion: reviewer_flags.Configured = False,
    reviewer_trial: reviewer_flags.Trial = False,
    max_packets: reviewer_flags.Cap = None,
    reviewer_timeout: reviewer_flags.Timeout = None,
) -> None:
    """List what a decision would write and what would be lost. It changes no skill."""
    # It brings the static check and the router with it.
    from skillfolio.migration.planner.batch import make_batch
    from skillfolio.migration.planner.planning import Asked, make_plan

    if accepted == bool(decision) or (accepted and kind):
        raise SkillfolioError(
            "Give either a DECISION, or --accepted without --kind.", "`skillfolio decisions` lists them."
        )
    settings = common.read_settings()
    asking = reviewer_flags.asked_for(reviewer, second_opinion, None, max_packets, reviewer_timeout, settings)
    if (asking and accepted) or (reviewer_trial and not asking):
        cause = "--reviewer needs one DECISION, and --reviewer-trial needs --reviewer."
        raise SkillfolioError(cause, "Run `skillfolio migrate plan DECISION --reviewer AGENT`.")
    evals = settings.eval_command if eval_command is None else eval_command
    argv = () if evals is None else argv_of(evals, "--eval-command")
    asked = Asked(
        decision or "",
        None if kind is None else read_kind(kind),
        prompts or (),
        argv,
        accept_loss or (),
        run,
        reviewer_trial,
    )
    opened = common.open_workbench(workbench, settings)
    if asking:
        with asking.consulting(opened) as consulting:
            stored, contents = make_plan(asked, opened, settings, consulting.progress, consulting)
    else:
        with common.progress_on_long_work() as progress:
            stored, contents = (
                (make_batch(asked, opened, settings, progress), {})
                if accepted
                else make_plan(asked, opened, settings, progress)
            )
    if stored.filed.plan.kind is PlanKind.DRAFT and contents and not as_json:
        print_draft_diff(stored.filed.plan, contents, Screen())
    _print(stored, workbench, as_json=as_json)
    raise typer.Exit(ExitCode.GATE_FAILED if stored.status in {"blocked", "rejected"} else ExitCode.OK)


@migrate.command("apply")
def apply(
    plan_id: PlanId,
    yes: Yes = False,
    accept_loss: Accepted = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Back up, write what the plan lists, and check the result."""
    settings = common.read_settings()
    opened = common.open_workbench(workbench, settings)
    stored = plan_store.find(opened, plan_id)
    if not (already := stored.status == "applied"):
        applying.require_applicable(stored.filed)
        stored = stored._replace(filed=accepting(stored.filed, accept_loss or ()), backup=None)
        if stored.filed.regressions:
            _print(stored, workbench, as_json=as_json)
            raise typer.Exit(ExitCode.GATE_FAILED)
        if not yes:
            accepted = len(stored.filed.accepted)
            giving_up = f", with {counted(accepted, 'accepted loss', 'accepted losses')}" if accepted else ""
            _confirm(f"Back up and apply this{giving_up}?", _view(stored).print_before_applying)
        with common.progress_on_long_work() as progress:
            progress("Checking the plan against the disk")
            contents = applying.prepare(stored.filed, opened, settings)
            if accept_loss:
                plan_store.save(opened, stored.filed)
            progress("Backing up and writing")
            stored = applying.apply(stored, contents, opened, common.warn)
    _print_outcome(stored, workbench, as_json=as_json, already=already)


@migrate.command("rollback")
def rollback(
    plan_id: ChangeId, yes: Yes = False, workbench: options.WorkbenchFlag = None, as_json: options.AsJson = False
) -> None:
    """Put back every byte, mode and link that a plan changed. It never overwrites a later edit."""
    settings = common.read_settings()
    # Opening the workbench undoes an apply that was cut short, which is all that is asked for then.
    cut_short = subject_under_way(workbench_path(workbench, settings))
    opened = common.open_workbench(workbench, settings)
    if isinstance(stored := _plan_or_backup(opened, plan_id, lost_plans=True), Backup):
        return _roll_back_without_plan(opened, stored, yes=yes, as_json=as_json)
    if cut_short == stored.filed.id and stored.status in {"planned", "rolled-back"}:
        return _print_restored(stored, as_json=as_json)
    applying.require_restorable(stored)
    if not (already := stored.status == "rolled-back"):
        if not yes:
            _confirm("Put these files back as they were?", _view(stored).print_before_rolling_back)
        stored = applying.roll_back(stored, opened, common.warn)
    return _print_outcome(stored, workbench, as_json=as_json, already=already)


def _plan_or_backup(workbench: Workbench, reference: str, *, lost_plans: bool) -> plan_store.PlanEntry | Backup:
    """With `lost_plans`, a plan whose file cannot be read is found by its backup too, but only by its whole id."""
    try:
        return plan_store.find(workbench, reference)
    except SkillfolioError:
        if (backup := find_backup(workbench.path, reference)) is None:
            raise
        if backup.record.command == plan_store.COMMAND and not (
            lost_plans and backup.record.subject == reference.strip()
        ):
            raise
        return backup


def _print_restored(stored: plan_store.PlanEntry, *, as_json: bool) -> None:
    if as_json:
        from skillfolio.migration.output import outcome_json

        common.print_json(outcome_json(stored, "rolled-back", changed=True))
    else:
        Screen().line(f"{stored.filed.id} was cut short, and is rolled back: bytes, modes and links are as before.")


def _roll_back_without_plan(workbench: Workbench, backup: Backup, *, yes: bool, as_json: bool) -> None:
    """A fit or a restore has no plan, and a plan's file may be lost. The backup holds all that a rollback needs."""
    plan_id = backup.record.subject
    if not yes:
        _confirm(f"Put {listed([write.path for write in backup.record.change.writes])} back as before {plan_id}?")
    restored = transaction.rollback(workbench, backup.record.id, tell=common.warn)
    if as_json:
        from skillfolio.migration.output import backup_rollback_json

        common.print_json(backup_rollback_json(restored))
    else:
        Screen().line(f"{plan_id} is rolled back from its backup.")


@migrate.command("show")
def show(plan_id: ChangeId, workbench: options.WorkbenchFlag = None, as_json: options.AsJson = False) -> None:
    """Show a plan whole: every write, and every loss with its name. Of a fit or a restore, show the writes."""
    stored = _plan_or_backup(common.open_workbench(workbench, common.read_settings()), plan_id, lost_plans=False)
    if not isinstance(stored, Backup):
        _print(stored, workbench, as_json=as_json, whole=True)
    elif as_json:
        from skillfolio.migration.output import backup_json

        common.print_json(backup_json(stored))
    else:
        print_backup(stored, Screen(), partial(common.command_line, workbench_flag=workbench))


@migrate.command("list")
def list_plans(workbench: options.WorkbenchFlag = None, as_json: options.AsJson = False) -> None:
    """List the plans in the workbench, oldest first, and the applied fits and restores."""
    opened = common.open_workbench(workbench, common.read_settings())
    plans, faults = plan_store.everything(opened)
    for fault in faults:
        common.warn(fault)
    if as_json:
        from skillfolio.migration.output import plan_list_json

        common.print_json(plan_list_json(plans, faults))
    else:
        print_plans(plans, applied_after(opened.path)[::-1], Screen())
    raise typer.Exit(ExitCode.GATE_FAILED if faults else ExitCode.OK)
