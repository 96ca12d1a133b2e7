"""skillfolio review"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from skillfolio.cli import options, shell
from skillfolio.cli.decide import Owner, Run
from skillfolio.cli.review_session import Session
from skillfolio.cli.terminal import is_interactive, whole_terminal
from skillfolio.orchestrator.deciding import Desk
from skillfolio.orchestrator.findings import Findings
from skillfolio.report.decisions import print_session
from skillfolio.report.evidence_screen import print_packet
from skillfolio.report.packets import packet_json
from skillfolio.report.review_card import Card
from skillfolio.report.screen import Screen
from skillfolio.text.display import counted


def review(
    owner: Owner = None, run: Run = None, workbench: options.WorkbenchFlag = None, as_json: options.AsJson = False
) -> None:
    """Walk the open proposals, best first, and answer each with one key. Without a terminal, print them.

    Examples:
      skillfolio review
      skillfolio review --json > packets.json
    """
    settings = shell.read_settings()
    desk = Desk(shell.open_workbench(workbench, settings), settings, run, owner)
    findings, command = desk.findings, partial(shell.command_line, workbench_flag=workbench)
    verified = [one for one in findings.open_proposals if findings.outcome(one) == "accepted"]
    if as_json:
        packets = [packet_json(one, findings) for one in findings.open_proposals]
        shell.print_json({"run": desk.run.id, "packets": packets})
    elif verified and is_interactive():
        _walk(desk, Session(desk, [Card(one, findings) for one in verified]), command)
    else:
        _print_packets(findings, command)


def _walk(desk: Desk, session: Session, command: Callable[[str], str]) -> None:
    # Every answer is on the disk already, so Ctrl-C and a terminal that is gone are only other ways to quit.
    with suppress(KeyboardInterrupt, EOFError), whole_terminal() as terminal:
        session.run(terminal)
    print_session(session.decisions, len(desk.findings.open_proposals), Screen(), command)


def _print_packets(findings: Findings, command: Callable[[str], str]) -> None:
    screen, waiting = Screen(), findings.open_proposals
    for number, proposal in enumerate(waiting, 1):
        screen.line((f"── {number} of {len(waiting):,}: {proposal.id} ──", "bold"))
        print_packet(proposal, findings, screen)
        screen.line()
    if not waiting:
        screen.line("No proposal is open.")
        return
    screen.line(f"{counted(len(waiting), 'proposal')} open, and none decided here. Review them at a terminal, or:")
    screen.line(command("decide PROPOSAL --decision accept|reject|defer --rationale TEXT"), indent=2)
