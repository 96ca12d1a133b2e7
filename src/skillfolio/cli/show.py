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
from skillfolio.report.opinions_json import opinions_json
from skillfolio.report.opinions_screen import print_beside, verdicts_of
from skillfolio.report.packets import packet_json, proposal_json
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
        said = opinions_json(opinions[shown[0].id])
        shell.print_json({"run": record.id} | packet_json(shown[0], findings) | {"opinions": said})
    elif proposal:
        print_packet(shown[0], findings, screen)
        print_beside(opinions[shown[0].id], screen)
    elif as_json:
        proposals = [proposal_json(one, findings) for one in shown]
        shell.print_json({"run": record.id, "proposals": proposals, "problems": findings.ledger.broken})
    else:
        for one in shown:
            again = "" if findings.ledger.status(one).new else " (open again)"
            opinion = f" ({verdicts_of(opinions[one.id])})" if opinions[one.id] else ""
            screen.line((one.id, "dim"), (f" [{one.action}] ", "cyan"), one.title, (again, "yellow"), (opinion, "dim"))
        if not shown:
            screen.line("No proposal is open.")
