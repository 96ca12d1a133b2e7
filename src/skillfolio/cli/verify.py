"""skillfolio verify"""

from typing import Annotated

import typer

from skillfolio.audit.recheck import recheck
from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode
from skillfolio.contracts.verdicts import MEANING
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed

_MOST_FAULTS = 20


def verify(
    run: Annotated[str | None, typer.Argument(help="A run's id. By default, the last accepted run.")] = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Check a stored run again: its chain of hashes, and each claim against the files."""
    settings, screen = common.read_settings(), Screen()
    with common.progress_on_long_work() as progress:
        result = recheck(run, common.open_workbench(workbench, settings), settings, progress)
    run, claims, faults = result
    if as_json:
        from skillfolio.audit.output import verify_json

        common.print_json(verify_json(result))
    elif faults:
        screen.line((f"The run {run} is not valid: {counted(len(faults), 'fault')}.", "bold red"))
        for fault in faults[:_MOST_FAULTS]:
            screen.line(f"{listed(fault.about)} ({fault.code}): {fault.reason}", indent=2)
        screen.line("To make a new one, audit the same roots with --mode weekly.")
    else:
        screen.line(
            (f"The run {run} is valid: ", "bold"),
            f"its chain is whole, and the files bear out {counted(claims, 'claim')}.",
        )
        screen.line((MEANING, "dim"))
    raise typer.Exit(ExitCode.GATE_FAILED if faults else ExitCode.OK)
