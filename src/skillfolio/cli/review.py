"""skillfolio review"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from skillfolio.cli import options, reviewer_flags, shell
from skillfolio.cli.asking import is_interactive
from skillfolio.cli.later_audit import warn_of_later_audit
from skillfolio.cli.review_session import Session
from skillfolio.cli.terminal import full_screen
from skillfolio.opinions.opinion import Opinion
from skillfolio.opinions.shelf import Shelf
from skillfolio.orchestrator.deciding import Desk
from skillfolio.orchestrator.findings import Findings
from skillfolio.report.decisions import print_session
from skillfolio.report.evidence_screen import print_packet
from skillfolio.report.opinions_screen import print_beside
from skillfolio.report.review_card import Card
from skillfolio.report.screen import Screen
from skillfolio.text.display import counted


def review(
    owner: options.Owner = None,
    run: options.RunFlag = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
    reviewer: reviewer_flags.Command = None,
    second_opinion: reviewer_flags.Configured = False,
    packets: reviewer_flags.Packets = None,
    max_packets: reviewer_flags.Cap = None,
    reviewer_timeout: reviewer_flags.Timeout = None,
) -> None:
    """Walk the open proposals, best first, and answer each with one key. Without a terminal, print them."""
    settings = shell.read_settings()
    asking = reviewer_flags.asked_for(reviewer, second_opinion, packets, max_packets, reviewer_timeout, settings)
    desk = Desk(shell.open_workbench(workbench, settings), settings, run, owner)
    findings, command = desk.findings, partial(shell.command_line, workbench_flag=workbench)
    if run is None:
        warn_of_later_audit(desk.workbench, desk.run.id, command)
    verified = [one for one in findings.open_proposals if findings.outcome(one) == "accepted"]
    consultation = asking.on_pairs(findings, desk.workbench) if asking else None
    opinions = Shelf(desk.workbench).beside(findings.open_proposals, findings)
    if as_json:
        from skillfolio.report.review_json import review_json

        shell.print_json(review_json(desk.run.id, findings, opinions, consultation))
        return
    if packets is None and verified and is_interactive():
        _walk(desk, Session(desk, [Card(one, findings, opinions=opinions[one.id]) for one in verified]), command)
    elif packets is None:
        _print_packets(findings, opinions, command)
        if consultation:
            seen = {one.topic.key for some in opinions.values() for one in some}
            consultation = replace(
                consultation, opinions=[one for one in consultation.opinions if one.topic.key not in seen]
            )
    reviewer_flags.print_opinions(consultation)


def _walk(desk: Desk, session: Session, command: Callable[[str], str]) -> None:
    # Every answer is on the disk already, so Ctrl-C and a terminal that is gone are only other ways to quit.
    with suppress(KeyboardInterrupt, EOFError), full_screen() as terminal:
        session.run(terminal)
    print_session(session.decisions, len(desk.findings.open_proposals), Screen(), command)


def _print_packets(
    findings: Findings, opinions: Mapping[str, Sequence[Opinion]], command: Callable[[str], str]
) -> None:
    screen, waiting = Screen(), findings.open_proposals
    for number, proposal in enumerate(waiting, 1):
        screen.line((f"── {number} of {len(waiting):,}: {proposal.id} ──", "bold"))
        print_packet(proposal, findings, screen)
        print_beside(opinions[proposal.id], screen)
        screen.line()
    if not waiting:
        screen.line("No proposal is open.")
        return
    screen.line(f"{counted(len(waiting), 'proposal')} open, and none decided here. Review them at a terminal, or:")
    screen.line(command("decide PROPOSAL --decision accept|reject|defer --rationale TEXT"), indent=2)
