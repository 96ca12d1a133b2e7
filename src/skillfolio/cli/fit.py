"""skillfolio fit"""

import shlex
import sys
from typing import Annotated

from typer import Exit, Option

from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.fit import proposal as fitting
from skillfolio.fit.view import print_proposal
from skillfolio.output.questions import YES, ask
from skillfolio.output.screen import Screen


def _names(flags: list[str] | None) -> list[str]:
    return [name.strip() for given in flags or () for name in given.split(",") if name.strip()]


def fit(
    provider: options.Providers = None,
    usage: options.UsageFlag = False,
    pin: Annotated[
        list[str] | None,
        Option(
            "--pin", metavar="NAME", help="Keep this skill in full, in later fits too. May be a glob, and repeated."
        ),
    ] = None,
    unpin: Annotated[
        list[str] | None, Option("--unpin", metavar="NAME", help="Remove a pin that an earlier fit stored.")
    ] = None,
    profile: Annotated[
        str | None, Option("--profile", metavar="NAME", help="List only this set from the settings in full.")
    ] = None,
    budget: Annotated[
        int | None, Option("--budget", min=1, metavar="N", help="Fit each list into at most N characters.")
    ] = None,
    reset: Annotated[bool, Option("--reset", help="Remove every entry and pin that earlier fits wrote.")] = False,
    everything: Annotated[bool, Option("--all", help="Show every skill's reason, and the whole diff.")] = False,
    apply: Annotated[bool, Option("--apply", help="Ask, back up, and write the agents' settings.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Propose which skills each agent lists in full, by name or not at all. No skill is moved or edited."""
    settings, screen = common.read_settings(), Screen(errors=as_json)
    opened = common.open_workbench(workbench, settings)
    with common.progress_on_long_work():
        proposal = fitting.propose(
            fitting.FitRequest(provider or (), _names(pin), profile, budget, usage, reset, _names(unpin)),
            opened,
            settings,
        )
    asks = apply and proposal.changes and not yes
    if asks and not sys.stdin.isatty():
        raise SkillfolioError("There is no terminal to ask on, so nothing was written.", "Pass --yes to go on.")
    if asks or not as_json:
        print_proposal(proposal, screen, everything=everything)
    if asks and ask("Back up and write these settings? [y/N] ") not in YES:
        raise SkillfolioError("You did not agree, so nothing was written.", "Use --pin or --budget to change it.")
    applied = fitting.apply(proposal, opened, common.warn) if apply else None
    if as_json:
        from skillfolio.fit.output import fit_json

        common.print_json(fit_json(proposal, applied))
    elif applied:
        screen.line((f"Applied {applied}. ", "bold"), "It takes effect when an agent next starts.")
        screen.line(f"To find a skill that is off the list: {common.command_line('route --search WORDS', workbench)}")
        screen.line(f"To undo: {common.command_line(f'migrate rollback {applied}', workbench)}")
    elif apply and proposal.changes_pins:
        screen.line("The pins are stored. No agent's settings need a change.")
    elif proposal.changes or proposal.changes_pins:
        screen.line(
            f"Nothing was written. To do so: {common.command_line(shlex.join([*sys.argv[1:], '--apply']), None)}"
        )
    else:
        screen.line("There is nothing to change.")
    raise Exit(ExitCode.OK if all(agent.fits for agent in proposal.agents) else ExitCode.GATE_FAILED)
