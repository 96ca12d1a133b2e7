"""skillfolio decisions"""

import typer

from skillfolio.audit.alerts.standing import alert_decisions, known_alerts
from skillfolio.audit.results import all_decisions
from skillfolio.cli import common, options
from skillfolio.contracts.decisions import Standing
from skillfolio.contracts.failures import ExitCode
from skillfolio.contracts.paths import to_text
from skillfolio.decisions.records import decisions_folder
from skillfolio.decisions.view import next_step, print_broken, print_decisions
from skillfolio.output.screen import Screen


def decisions(workbench: options.WorkbenchFlag = None, as_json: options.AsJson = False) -> None:
    """List what you have decided, and whether each decision still holds."""
    settings = common.read_settings()
    opened = common.open_workbench(workbench, settings)
    ledger, folder = all_decisions(opened, settings), to_text(decisions_folder(opened.path, settings))
    if ledger.records.alert_answers:
        ledger.decisions += alert_decisions(ledger.records, known_alerts(opened, None))
    if as_json:
        from skillfolio.decisions.output import decisions_json

        common.print_json(decisions_json(opened.pointers().current_run(), folder, ledger))
    else:
        screen = Screen()
        if ledger.decisions:
            print_decisions(ledger.decisions, screen)
            if any(decision.standing is Standing.CURRENT and next_step(decision) for decision in ledger.decisions):
                screen.line(f"To carry them out: {common.command_line('migrate plan --accepted', workbench)}")
            screen.line((f"The records are in {folder}", "dim"))
        elif not ledger.broken:
            screen.line(f"No decision is recorded in {folder}. Begin with: {common.command_line('review', workbench)}")
        print_broken(ledger, screen)
    raise typer.Exit(ExitCode.GATE_FAILED if ledger.broken else ExitCode.OK)
