"""skillfolio decisions"""

import typer

from skillfolio.cli import options, shell
from skillfolio.contracts.decisions import Standing
from skillfolio.contracts.failures import ExitCode
from skillfolio.contracts.paths import to_text
from skillfolio.decisions.folder import decisions_folder
from skillfolio.orchestrator.results import all_decisions
from skillfolio.report.decisions import next_step, print_broken, print_decisions
from skillfolio.report.screen import Screen


def decisions(workbench: options.WorkbenchFlag = None, as_json: options.AsJson = False) -> None:
    """List what you have decided, and whether each decision still holds."""
    settings = shell.read_settings()
    opened = shell.open_workbench(workbench, settings)
    ledger, folder = all_decisions(opened, settings), to_text(decisions_folder(opened.path, settings))
    if as_json:
        from skillfolio.report.decisions_json import decisions_json

        shell.print_json(decisions_json(opened.pointers().current_run(), folder, ledger))
    else:
        screen = Screen()
        if ledger.decisions:
            print_decisions(ledger.decisions, screen)
            if any(one.standing is Standing.CURRENT and next_step(one) for one in ledger.decisions):
                screen.line(f"To carry one out: {shell.command_line('migrate plan DECISION', workbench)}")
            screen.line((f"The records are in {folder}", "dim"))
        elif not ledger.broken:
            screen.line(f"No decision is recorded in {folder}. Begin with: {shell.command_line('review', workbench)}")
        print_broken(ledger, screen)
    raise typer.Exit(ExitCode.GATE_FAILED if ledger.broken else ExitCode.OK)
