"""The commands that a proposal offers. They name no workbench, since that is a path."""

import shlex
from collections.abc import Iterator

from skillfolio.audit.decided import can_spare, keeper_choices, proposed_keeper
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Answer, Standing
from skillfolio.decisions.view import next_step
from skillfolio.html_report.report_data import ReportData
from skillfolio.html_report.skills import DisplayNames

_MOST_KEEPERS = 60


def next_commands(proposal: Proposal, report_data: ReportData) -> Iterator[str]:
    """The next step first."""
    if not report_data.is_last_accepted:
        yield f"skillfolio show {proposal.id} --run {report_data.run.id}"
        return
    status = report_data.findings.ledger.status(proposal)
    decision = status.decision
    if status.answer and decision and decision.standing is Standing.CURRENT and next_step(decision):
        yield f"skillfolio migrate plan {shlex.quote(decision.id)}"
    yield f"skillfolio show {proposal.id}"


def answers(proposal: Proposal, report_data: ReportData, naming: DisplayNames) -> Iterator[tuple[str, str]]:
    """Yield each answer to an open proposal in words, with a command that runs as it is."""
    findings = report_data.findings
    if (
        not (report_data.is_last_accepted and findings.ledger.is_open(proposal))
        or findings.outcome(proposal) != "accepted"
    ):
        return

    def decide(answer: Answer, rationale: str, *flags: str) -> str:
        return shlex.join(["skillfolio", "decide", proposal.id, "--decision", answer, *flags, "--rationale", rationale])

    has_keeper = proposal.is_merge or proposal.kind == "mirror-drift"
    choices = keeper_choices(proposal) if has_keeper else []
    if len(choices) < 2:
        yield "Accept", decide(Answer.ACCEPT, "Agreed.")
    else:
        for choice in choices[:_MOST_KEEPERS]:
            words = f"Accept, and keep {naming.label(choice)}" + " (proposed)" * (choice == proposed_keeper(proposal))
            if can_spare(proposal):
                words += f". The other {len(choices) - 1} are to go; add --spare ID for each that stays."
            yield words, decide(Answer.ACCEPT, "One is enough.", "--keep", choice)
    yield "Reject, and leave them as they are", decide(Answer.REJECT, "They stay as they are.")
    yield "Defer", decide(Answer.DEFER, "Not now.")
