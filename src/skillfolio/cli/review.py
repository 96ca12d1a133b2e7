"""skillfolio review"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated

from typer import Option

from skillfolio.audit.alerts.standing import stored_open_alerts
from skillfolio.audit.alerts.view import print_alerts
from skillfolio.audit.evidence_view import print_packet
from skillfolio.cli import common, options, reviewer_flags
from skillfolio.cli.common import warn_of_later_audit
from skillfolio.contracts.alerts import Alert
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Answer
from skillfolio.contracts.opinions import Opinion
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.decisions.view import pending_decisions, print_session
from skillfolio.output.questions import is_interactive
from skillfolio.output.screen import Screen
from skillfolio.review.alerts import review_alerts
from skillfolio.review.applying import offer_draft, offer_to_apply
from skillfolio.review.deciding import DecisionRecorder, OwnersAnswer, answer_alert
from skillfolio.review.selection import selected
from skillfolio.review.session import Session
from skillfolio.review.terminal import full_screen
from skillfolio.review.view import ReviewCard
from skillfolio.reviewer.cache import OpinionCache
from skillfolio.reviewer.view import print_beside
from skillfolio.text.display import counted
from skillfolio.workbench.settings import Settings


def review(
    kind: Annotated[
        list[str] | None,
        Option("--kind", metavar="KIND", help="Only proposals of this kind, such as copies or pack. May be repeated."),
    ] = None,
    provider: Annotated[
        list[str] | None,
        Option("--provider", metavar="NAME", help="Only proposals on skills that this agent loads. May be repeated."),
    ] = None,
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
    """Go through the open alerts and proposals, best first, answer each with one key, and apply them at the end."""
    settings = common.read_settings()
    asking = reviewer_flags.asked_for(reviewer, second_opinion, packets, max_packets, reviewer_timeout, settings)
    recorder = DecisionRecorder(common.open_workbench(workbench, settings), settings, run, owner)
    findings, command = recorder.findings, partial(common.command_line, workbench_flag=workbench)
    if run is None:
        warn_of_later_audit(recorder.workbench, recorder.run.id, command)
    alerts = [] if kind or provider else stored_open_alerts(recorder.workbench, recorder.run.id, findings)
    waiting = selected(findings, kind or (), provider or ())
    verified = [proposal for proposal in waiting if findings.outcome(proposal) == "accepted"]
    consultation = asking.on_pairs(findings, recorder.workbench, widen=False) if asking else None
    opinions = OpinionCache(recorder.workbench).beside(findings.open_proposals, findings)
    if as_json:
        from skillfolio.review.output import review_json

        common.print_json(review_json(recorder.run.id, alerts, waiting, findings, opinions, consultation))
        return
    if packets is None and not _take_up_alerts(alerts, recorder, settings, command):
        return
    if packets is None and is_interactive() and (verified or pending_decisions(findings.ledger.decisions)):
        cards = [
            ReviewCard(proposal, findings, recorder.losses, opinions=opinions[proposal.id]) for proposal in verified
        ]
        session = Session(recorder, cards, has_reviewer=asking is not None)
        if _walk(recorder, session, command):
            where = (recorder.workbench, recorder.run.id, settings, command, common.warn)
            drafted = [decision.id for decision in session.to_draft]
            for decision in drafted:
                if asking:
                    offer_draft(decision, asking.with_progress(recorder.workbench, common.warn), *where)
            if any(decision.id not in drafted for decision in pending_decisions(findings.ledger.decisions)):
                offer_to_apply(*where)
    elif packets is None:
        _print_packets(waiting, findings, opinions, command)
        if consultation:
            seen = {opinion.topic.key for some in opinions.values() for opinion in some}
            consultation = replace(
                consultation, opinions=[opinion for opinion in consultation.opinions if opinion.topic.key not in seen]
            )
    reviewer_flags.print_opinions(consultation)


def _take_up_alerts(
    alerts: Sequence[Alert], recorder: DecisionRecorder, settings: Settings, command: Callable[[str], str]
) -> bool:
    """Ask about them on a terminal, or else list them. Return whether the owner wants to go on."""

    def record(alert: Alert, answer: Answer, rationale: str) -> None:
        answer_alert(alert, OwnersAnswer(answer, rationale), recorder.owner, recorder.workbench, settings)

    if is_interactive():
        return review_alerts(alerts, recorder.findings, recorder.workbench, record, command)
    print_alerts(alerts, recorder.run.id, recorder.findings, Screen(), command)
    return True


def _walk(recorder: DecisionRecorder, session: Session, command: Callable[[str], str]) -> bool:
    """Return whether the owner is still there, and has accepted something that a plan can carry out."""
    finished = False
    # Every answer is on the disk already, so Ctrl-C and a terminal that is gone are only other ways to quit.
    with suppress(KeyboardInterrupt, EOFError), full_screen() as terminal:
        session.run(terminal)
        finished = True
    print_session(session.decisions, len(recorder.findings.open_proposals), Screen(), command)
    pending = bool(pending_decisions(recorder.findings.ledger.decisions))
    if pending and not finished:
        Screen().line(f"To carry out what you accepted: {command('migrate plan --accepted')}")
    return pending and finished


def _print_packets(
    waiting: Sequence[Proposal],
    findings: VerifiedAnalysis,
    opinions: Mapping[str, Sequence[Opinion]],
    command: Callable[[str], str],
) -> None:
    screen = Screen()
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
