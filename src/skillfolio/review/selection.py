"""Which open proposals a review shows."""

from collections.abc import Collection
from typing import get_args

from skillfolio.contracts.analysis import Proposal, ProposalKind
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.providers.agents import agent_named


def selected(findings: VerifiedAnalysis, kinds: Collection[str], providers: Collection[str]) -> list[Proposal]:
    if unknown := sorted({*kinds} - {*get_args(ProposalKind)}):
        raise SkillfolioError(
            f"“{unknown[0]}” is no kind of proposal.", f"Give one of {', '.join(get_args(ProposalKind))}."
        )
    agents = {agent_named(name).name for name in providers}
    return [
        proposal
        for proposal in findings.open_proposals
        if (not kinds or proposal.kind in kinds)
        and (not agents or any(agents.intersection(findings.skills[skill].agents) for skill in proposal.skills))
    ]
