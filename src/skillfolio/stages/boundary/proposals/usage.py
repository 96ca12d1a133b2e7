"""What usage may add to a proposal: a reason for its keeper, and a place in the ranking. It never makes one."""

from collections.abc import Iterable, Sequence
from math import log2

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.usage import Usage
from skillfolio.text.display import counted, listed

# In `standing`: about twice the uses, and at least two more.
CLEAR_LEAD = 0.99
_RAISED, _LOWERED = 1.5, 0.5
# These harm only when one of the skills is called on.
_FELT_IN_USE = {"collision", "name-collision", "mirror-drift"}


def comparable_counts(skills: Iterable[str], usage: Usage | None) -> dict[str, int] | None:
    """None unless each has a count of its own, and none has an unobserved agent that the others lack."""
    if usage is None:
        return None
    totals = {skill: usage.total(skill) for skill in skills}
    counts = {skill: uses.count for skill, uses in totals.items() if uses and not uses.ambiguous}
    return counts if len(counts) == len(totals) and len(set(map(usage.unobserved, counts))) == 1 else None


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
