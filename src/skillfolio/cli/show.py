"""skillfolio show"""

from typing import Annotated

import typer

from skillfolio.cli import options, shell
from skillfolio.orchestrator.results import stored_findings
from skillfolio.report.decisions import print_broken
from skillfolio.report.evidence_screen import print_packet
from skillfolio.report.packets import packet_json, proposal_json
from skillfolio.report.screen import Screen


def show(
    proposal: Annotated[
        str | None, typer.Argument(help="A proposal's id, or its beginning. Without one, list the open ones.")
    ] = None,
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="By default, the last accepted run.")] = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Show one proposal with its evidence, or list the open ones.

    Examples:
      skillfolio show p-0846
    """
    settings = shell.read_settings()
    opened = shell.open_workbench(workbench, settings)
    record = opened.load_run(run)
    findings, screen = stored_findings(opened, record, settings), Screen()
    print_broken(findings.ledger, Screen(errors=True))
    if proposal and as_json:
        shell.print_json({"run": record.id} | packet_json(findings.proposal(proposal), findings))
    elif proposal:
        print_packet(findings.proposal(proposal), findings, screen)
    elif as_json:
        proposals = [proposal_json(one, findings) for one in findings.open_proposals]
        shell.print_json({"run": record.id, "proposals": proposals, "problems": findings.ledger.broken})
    else:
        for one in findings.open_proposals:
            again = "" if findings.ledger.status(one).new else " (open again)"
            screen.line((one.id, "dim"), (f" [{one.action}] ", "cyan"), one.title, (again, "yellow"))
        if not findings.open_proposals:
            screen.line("No proposal is open.")
