"""What usage may add to a proposal: a reason for its keeper, and a place in the ranking. It never makes one."""

from collections.abc import Iterable, Sequence
from math import log2

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.usage import Usage, Uses
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.text.display import counted, listed

# In `standing`: about twice the uses, and at least two more.
CLEAR_LEAD = 0.99
_RAISED, _LOWERED = 1.5, 0.5
# These harm only when one of the skills is called on.
_FELT_IN_USE = {"collision", "name-collision", "mirror-drift"}


def comparable_counts(skills: Iterable[str], usage: Usage | None) -> dict[str, int] | None:
    """None unless each has a count of its own, and none has an unobserved agent that the most used lacks."""
    if usage is None:
        return None
    totals = {skill: usage.total(skill) for skill in skills}
    counts = {skill: uses.count for skill, uses in totals.items() if uses and not uses.ambiguous}
    if not counts or len(counts) < len(totals):
        return None
    unobserved = usage.unobserved(max(counts, key=counts.__getitem__))
    return counts if all(usage.unobserved(skill) <= unobserved for skill in counts) else None


def with_copies(members: Sequence[str], portfolio: Portfolio) -> Usage | None:
    """Return the members' usage, in which a use of an identical copy counts too. Not so among identical members."""
    usage, first = portfolio.usage, portfolio.index.first_of
    if usage is None or len(set(map(first, members))) == 1:
        return usage
    skills = {}
    for member in (member for member in members if member in usage.skills):
        copies = portfolio.copies.get(first(member), (member,))
        agents = dict.fromkeys(agent for copy in copies for agent in usage.skills.get(copy, ()))
        joint = {agent: uses for agent in agents if (uses := _joint_uses(copies, agent, usage, portfolio))}
        skills[member] = usage.skills[member] | joint
    return usage.model_copy(update={"skills": skills})


def _joint_uses(copies: Sequence[str], agent: str, usage: Usage, portfolio: Portfolio) -> Uses | None:
    """A use that was logged under a name which copies share counts once, and is ambiguous only beyond them."""
    known = {copy: uses for copy in copies if (uses := usage.skills.get(copy, {}).get(agent))}
    if not known:
        return None
    shared = [copy for copy, uses in known.items() if uses.ambiguous]
    namesakes = (other for copy in shared for other in portfolio.run_skills.by_name[portfolio.skills[copy].name])
    others = (usage.skills.get(other, {}).get(agent) for other in namesakes if other not in known)
    return Uses(
        count=sum(uses.count for uses in known.values() if not uses.ambiguous)
        + max((known[copy].count for copy in shared), default=0),
        ambiguous=len(shared) == 1 or any(uses and uses.ambiguous for uses in others),
    )


def standing(count: int) -> float:
    return log2(count + 2)


def clearly_more_used(skills: Sequence[str], usage: Usage | None) -> str | None:
    counts = comparable_counts(skills, usage)
    if counts is None:
        return None
    less, more = sorted(skills, key=counts.__getitem__)[-2:]
    return more if standing(counts[more]) - standing(counts[less]) >= CLEAR_LEAD else None


def describe_lead(leader: str, skills: Sequence[str], usage: Usage | None) -> str:
    counts = comparable_counts(skills, usage) or {}
    others = [f"{count:,}" for skill, count in counts.items() if skill != leader]
    return f"it is the one that you use ({counted(counts[leader], 'time')} against {listed(others)})"


def weighed(proposal: Proposal, usage: Usage | None) -> Proposal:
    weight = _weight(proposal, usage) if usage else 1
    return proposal if weight == 1 else proposal.model_copy(update={"gain": round(proposal.gain * weight, 1)})


def _weight(proposal: Proposal, usage: Usage) -> float:
    counts = {skill: uses.count for skill in proposal.skills if (uses := usage.total(skill))}
    if len(counts) < len(proposal.skills):
        return 1
    if proposal.kind in _FELT_IN_USE:
        if any(counts.values()):
            return _RAISED
        return 1 if any(map(usage.unobserved, counts)) else _LOWERED
    # The saving is free where no one would miss what goes.
    going = [replacement.skill for replacement in proposal.replacements]
    return _RAISED if going and not any(counts[skill] or usage.unobserved(skill) for skill in going) else 1
