"""`show --json`."""

from collections.abc import Iterable

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.inventory import Problem
from skillfolio.opinions.opinion import Opinion
from skillfolio.orchestrator.findings import Findings
from skillfolio.report.json_output import Output
from skillfolio.report.opinions_json import OpinionJson, opinions_json
from skillfolio.report.packets import PacketJson, ProposalJson, packet_json, proposal_json


class ShowListOutput(Output):
    """The open proposals, best first."""

    run: str
    proposals: list[ProposalJson]
    problems: list[Problem]


class ShowProposalOutput(PacketJson, Output):
    """One proposal with its evidence."""

    run: str
    opinions: list[OpinionJson]


def show_list_json(run: str, findings: Findings) -> ShowListOutput:
    proposals = [proposal_json(proposal, findings) for proposal in findings.open_proposals]
    return ShowListOutput(run=run, proposals=proposals, problems=findings.ledger.broken)


def show_proposal_json(
    run: str, proposal: Proposal, findings: Findings, opinions: Iterable[Opinion]
) -> ShowProposalOutput:
    return ShowProposalOutput.of(packet_json(proposal, findings), run=run, opinions=opinions_json(opinions))
