"""skillfolio show"""

from functools import partial
from typing import Annotated

import typer

from skillfolio.audit.alerts.standing import find_alert, is_alert_id, known_alerts, stored_open_alerts
from skillfolio.audit.alerts.view import print_in_full
from skillfolio.audit.evidence_view import print_packet
from skillfolio.audit.results import stored_findings
from skillfolio.cli import common, options
from skillfolio.cli.common import warn_of_later_audit
from skillfolio.contracts.alerts import Alert
from skillfolio.decisions.view import print_broken
from skillfolio.output.screen import Screen
from skillfolio.reviewer.cache import OpinionCache
from skillfolio.reviewer.view import print_beside, verdicts_of
from skillfolio.text.display import shorten


def show(
    proposal: Annotated[
        str | None,
        typer.Argument(help="A proposal's or an alert's id, or its beginning. Without one, list the open ones."),
    ] = None,
    run: options.RunFlag = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Show one proposal or alert with its evidence, or list the open ones."""
    settings = common.read_settings()
    opened = common.open_workbench(workbench, settings)
    if proposal and is_alert_id(proposal):
        _show_alert(find_alert(proposal, known_alerts(opened, run)), as_json=as_json)
        return
    record = opened.load_run(run)
    if run is None:
        warn_of_later_audit(opened, record.id, partial(common.command_line, workbench_flag=workbench))
    findings, screen = stored_findings(opened, record, settings), Screen()
    print_broken(findings.ledger, Screen(errors=True))
    shown = [findings.proposal(proposal)] if proposal else findings.open_proposals
    opinions = OpinionCache(opened).beside(shown, findings)
    if proposal and as_json:
        from skillfolio.audit.output import show_proposal_json

        common.print_json(show_proposal_json(record.id, shown[0], findings, opinions[shown[0].id]))
    elif proposal:
        print_packet(shown[0], findings, screen)
        print_beside(opinions[shown[0].id], screen)
    elif as_json:
        from skillfolio.audit.output import show_list_json

        common.print_json(show_list_json(record.id, stored_open_alerts(opened, record.id, findings), findings))
    else:
        for alert in stored_open_alerts(opened, record.id, findings):
            text = f"{alert.plugin or alert.skill}: {shorten(alert.new, 100)}"
            screen.line((alert.id, "dim"), (f" [{alert.kind}] ", "red"), text)
        for other in shown:
            again = "" if findings.ledger.status(other).new else " (open again)"
            opinion = f" ({verdicts_of(opinions[other.id])})" if opinions[other.id] else ""
            screen.line(
                (other.id, "dim"), (f" [{other.action}] ", "cyan"), other.title, (again, "yellow"), (opinion, "dim")
            )
        if not shown:
            screen.line("No proposal is open.")


def _show_alert(alert: Alert, *, as_json: bool) -> None:
    if as_json:
        from skillfolio.audit.alerts.output import ShowAlertOutput

        common.print_json(ShowAlertOutput.of(alert, evidence=alert.causes))
    else:
        print_in_full(alert, Screen())
