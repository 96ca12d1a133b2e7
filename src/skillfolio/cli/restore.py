"""skillfolio restore"""

import os
import shlex
import sys
from typing import Annotated

import typer

from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.migration import transaction
from skillfolio.output.questions import YES, ask
from skillfolio.output.screen import Screen
from skillfolio.restore.plan import RestoreOptions, RestorePlan, plan_restore
from skillfolio.restore.view import print_plan
from skillfolio.text.display import listed
from skillfolio.workbench.workbench import Workbench


def restore(
    skill: Annotated[str, typer.Argument(help="An id, name or folder. The skill may have been removed.")],
    run: Annotated[
        str | None,
        typer.Option(
            "--run", metavar="RUN", help="The version at this run. By default, that before its latest change."
        ),
    ] = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Keep the update, and reapply your edit on top of it.")
    ] = False,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="Merge, and keep both sides of each conflict.")
    ] = False,
    masked: Annotated[
        bool, typer.Option("--masked", help="Write a file that held a possible secret with the mask in its place.")
    ] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Back up, and write what the diff shows.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --apply, do not ask first.")] = False,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Show how an earlier version of a skill would come back; with --apply, write it after a verified backup."""
    opened = common.open_workbench(workbench, common.read_settings())
    if (merge := merge or keep_both) and masked:
        raise SkillfolioError("A masked file cannot be merged.", "Leave out --masked, or --merge and --keep-both.")
    plan = plan_restore(skill, run, opened, RestoreOptions(merge, keep_both, masked))
    can_write = bool(plan.files and not plan.conflicts)
    asks = apply and can_write and not yes
    if asks and not sys.stdin.isatty():
        raise SkillfolioError("There is no terminal to ask on, so nothing was written.", "Pass --yes to go on.")
    if asks or not as_json:
        print_plan(plan, Screen(errors=as_json), merge=merge)
    if asks and ask("Back up and write this? [y/N] ") not in YES:
        raise SkillfolioError("You did not agree, so nothing was written.", "Run it again to go on.")
    applied = _apply(plan, opened) if apply and can_write else None
    if as_json:
        from skillfolio.restore.output import restore_json

        common.print_json(restore_json(plan, applied))
    elif applied:
        what = f"{plan.skill}, except {listed(list(plan.left_out))}" if plan.left_out else plan.skill
        Screen().line(f"Restored {what}. To undo: {common.command_line(f'migrate rollback {applied}', workbench)}")
    elif can_write:
        flags = " --keep-both" if keep_both else " --merge" if merge else " --masked" * masked
        words = f"restore {shlex.quote(skill)} --run {plan.run}{flags} --apply"
        Screen().line(f"Nothing was written. To back up and write this: {common.command_line(words, workbench)}")
    raise typer.Exit(ExitCode.GATE_FAILED if plan.conflicts or plan.left_out else ExitCode.OK)


def _apply(plan: RestorePlan, workbench: Workbench) -> str:
    """Return the id that `migrate rollback` takes."""
    name, draft = f"r-{os.urandom(5).hex()}", plan.draft
    transaction.apply(workbench, draft.change_set(), draft.contents, command="restore", subject=name, tell=common.warn)
    return name
