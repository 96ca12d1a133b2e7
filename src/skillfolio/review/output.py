"""`review --json`."""

from collections.abc import Mapping, Sequence

from skillfolio.audit.proposal_output import PacketJson, packet_json
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.opinions import Consultation, Opinion
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.models import Output, omitted_if_none
from skillfolio.output.opinions import IF_ASKED, OpinionJson, SecondOpinionJson, opinions_json, second_opinion_json


class ReviewPacketJson(PacketJson):
    opinions: list[OpinionJson]


class ReviewOutput(Output):
    run: str
    packets: list[ReviewPacketJson]
    second_opinion: SecondOpinionJson | None = omitted_if_none(IF_ASKED)


def review_json(
    run: str,
    waiting: Sequence[Proposal],
    findings: VerifiedAnalysis,
    opinions: Mapping[str, Sequence[Opinion]],
    consultation: Consultation | None,
) -> ReviewOutput:
    packets = [
        ReviewPacketJson.of(packet_json(proposal, findings), opinions=opinions_json(opinions[proposal.id]))
        for proposal in waiting
    ]
    return ReviewOutput(run=run, packets=packets, second_opinion=second_opinion_json(consultation))
