"""skillfolio show"""

from functools import partial
from typing import Annotated

import typer

from skillfolio.cli import options, shell
from skillfolio.cli.later_audit import warn_of_later_audit
from skillfolio.opinions.shelf import Shelf
from skillfolio.orchestrator.results import stored_findings
from skillfolio.report.decisions import print_broken
from skillfolio.report.evidence_screen import print_packet
from skillfolio.report.opinions_screen import print_beside, verdicts_of
from skillfolio.report.screen import Screen


def show(
    proposal: Annotated[
        str | None, typer.Argument(help="A proposal's id, or its beginning. Without one, list the open ones.")
    ] = None,
    run: options.RunFlag = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Show one proposal with its evidence, or list the open ones."""
    settings = shell.read_settings()
    opened = shell.open_workbench(workbench, settings)
    record = opened.load_run(run)
    if run is None:
        warn_of_later_audit(opened, record.id, partial(shell.command_line, workbench_flag=workbench))
    findings, screen = stored_findings(opened, record, settings), Screen()
    print_broken(findings.ledger, Screen(errors=True))
    shown = [findings.proposal(proposal)] if proposal else findings.open_proposals
    opinions = Shelf(opened).beside(shown, findings)
    if proposal and as_json:
        from skillfolio.report.show_json import show_proposal_json

        shell.print_json(show_proposal_json(record.id, shown[0], findings, opinions[shown[0].id]))
    elif proposal:
        print_packet(shown[0], findings, screen)
        print_beside(opinions[shown[0].id], screen)
    elif as_json:
        from skillfolio.report.show_json import show_list_json

        shell.print_json(show_list_json(record.id, findings))
    else:
        for one in shown:
            again = "" if findings.ledger.status(one).new else " (open again)"
            opinion = f" ({verdicts_of(opinions[one.id])})" if opinions[one.id] else ""
            screen.line((one.id, "dim"), (f" [{one.action}] ", "cyan"), one.title, (again, "yellow"), (opinion, "dim"))
        if not shown:
            screen.line("No proposal is open.")
