"""From claims to the few things that an owner might do."""

from skillfolio.contracts.analysis import Proposal
from skillfolio.stages.boundary.proposals.arrangements import families, helpers, journeys, private_helpers
from skillfolio.stages.boundary.proposals.cautions import with_cautions
from skillfolio.stages.boundary.proposals.follow_ups import after_earlier, follow_ups
from skillfolio.stages.boundary.proposals.jobs import same_jobs
from skillfolio.stages.boundary.proposals.mirrors import drifted_mirrors
from skillfolio.stages.boundary.proposals.packs import stale_packs
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.stages.boundary.proposals.redundancy import copies, parts, redirects
from skillfolio.stages.boundary.proposals.separations import collisions, deferred, justified
from skillfolio.stages.boundary.proposals.usage import weighed

# The order matters: a copy that one proposal would retire is left out of those after it.
_PROPOSERS = (
    stale_packs,
    copies,
    redirects,
    parts,
    same_jobs,
    drifted_mirrors,
    collisions,
    families,
    journeys,
    helpers,
    private_helpers,
    deferred,
    justified,
)


def _for_each_agent(proposal: Proposal, portfolio: Portfolio) -> Proposal:
    """That an agent saves nothing is worth stating too."""
    agents = sorted({agent for skill in proposal.skills for agent in portfolio.skills[skill].agents})
    savings = {agent: proposal.savings.get(agent, 0) for agent in agents}
    if (lists := portfolio.scope.lists) is None:
        return proposal.model_copy(update={"savings": savings})
    savings = {agent: max(0, saved - lists[agent].excess) for agent, saved in savings.items() if agent in lists}
    return proposal.model_copy(update={"savings": savings, "tokens_saved": max(savings.values(), default=0)})


def propose(portfolio: Portfolio) -> tuple[Proposal, ...]:
    """Best first, and one for each set of skills."""
    found: dict[str, Proposal] = {}
    for proposer in (*_PROPOSERS, lambda portfolio: follow_ups([*found.values()], portfolio)):
        for proposal in proposer(portfolio):
            portfolio.spoken_for.update(proposal.rests_on)
            if proposal.id in found:
                continue
            whole = with_cautions(_for_each_agent(proposal, portfolio), portfolio)
            found[proposal.id] = after_earlier(weighed(whole, portfolio.usage), portfolio)
            for replacement in proposal.replacements:
                portfolio.replaced_by[replacement.skill].add(replacement.by)
                portfolio.replaces[replacement.by].add(replacement.skill)
    return tuple(sorted(found.values(), key=lambda proposal: (-proposal.gain, proposal.skills)))
