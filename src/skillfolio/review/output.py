"""`review --json`."""

from collections.abc import Mapping, Sequence

from skillfolio.audit.alerts.output import AlertJson, alerts_json
from skillfolio.audit.proposal_output import PacketJson, packet_json
from skillfolio.contracts.alerts import Alert
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.opinions import Consultation, Opinion
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.models import Output, omitted_if_none
from skillfolio.output.opinions import IF_ASKED, OpinionJson, SecondOpinionJson, opinions_json, second_opinion_json


class ReviewPacketJson(PacketJson):
    opinions: list[OpinionJson]


class ReviewOutput(Output):
    run: str
    alerts: list[AlertJson]
    packets: list[ReviewPacketJson]
    second_opinion: SecondOpinionJson | None = omitted_if_none(IF_ASKED)


def review_json(
    run: str,
    alerts: Sequence[Alert],
    waiting: Sequence[Proposal],
    findings: VerifiedAnalysis,
    opinions: Mapping[str, Sequence[Opinion]],
    consultation: Consultation | None,
) -> ReviewOutput:
    packets = [
        ReviewPacketJson.of(packet_json(proposal, findings), opinions=opinions_json(opinions[proposal.id]))
        for proposal in waiting
    ]
    return ReviewOutput(
        run=run, alerts=alerts_json(alerts), packets=packets, second_opinion=second_opinion_json(consultation)
    )
