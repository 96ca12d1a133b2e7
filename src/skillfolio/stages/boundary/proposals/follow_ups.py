"""Follow-up proposals: what to ask about a copy if the owner decides to keep it.

A copy that one proposal would retire is left out of all later proposals. If the owner keeps it, its other overlaps and
clashes matter again. They are proposed here with `if_kept`, so that the analysis never has to read a decision.
So is any other proposal that would contradict an earlier one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import product

from skillfolio.contracts.analysis import Claim, Edge, Proposal
from skillfolio.contracts.relations import REDUNDANT, Relation
from skillfolio.stages.boundary.judge import MERGE_FROM
from skillfolio.stages.boundary.proposals.merges import merge
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.stages.boundary.proposals.separations import collisions_among
from skillfolio.text.display import listed


def after_earlier(proposal: Proposal, portfolio: Portfolio) -> Proposal:
    """Hold a proposal back if an earlier one replaces any of its skills, or keeps a skill that it would replace."""
    contested = portfolio.replaced_by.keys() & proposal.skills
    contested.update(*(portfolio.replaces.get(move.skill, ()) for move in proposal.replacements))
    if not (proposal.gain and contested):
        return proposal
    kept = tuple(sorted(contested))
    because = f"This comes up because you keep {listed([*map(portfolio.label, kept)])}."
    return proposal.model_copy(update={"if_kept": kept, "reason": f"{proposal.reason} {because}"})


class _Retirements:
    """The skills that the proposals so far would retire, and what those proposals already ask."""

    def __init__(self, proposals: Collection[Proposal], portfolio: Portfolio) -> None:
        replacements = (replacement for proposal in proposals for replacement in proposal.replacements)
        self.replaced_by = {move.skill: move.by for move in replacements if move.skill in portfolio.retired}
        self._asked_in: dict[str, set[str]] = defaultdict(set)
        for proposal in proposals:
            # A proposal about two packs does not ask about every pair of its members.
            if proposal.kind != "pack" and (proposal.replacements or proposal.kind in {"collision", "name-collision"}):
                for skill in proposal.skills:
                    self._asked_in[skill].add(proposal.id)

    def _with_replacements(self, skill: str) -> list[str]:
        """Return the skill, its replacement, the replacement of that, and so on."""
        chain = [skill]
        while (replacement := self.replaced_by.get(chain[-1])) and replacement not in chain:
            chain.append(replacement)
        return chain

    def already_asked(self, edge: Edge) -> bool:
        """Return whether a proposal covers this pair, or the skills that would replace it."""
        pairs = product(self._with_replacements(edge.a), self._with_replacements(edge.b))
        return any(a == b or self._asked_in[a] & self._asked_in[b] for a, b in pairs)


def follow_ups(proposals: Collection[Proposal], portfolio: Portfolio) -> Iterator[Proposal]:
    retirements = _Retirements(proposals, portfolio)
    for edge in _edges_of_retired(retirements.replaced_by, portfolio):
        if retirements.already_asked(edge):
            continue
        is_merge = edge.claim.relation in REDUNDANT
        yield from [merge(edge.pair, [edge], portfolio)] if is_merge else collisions_among([edge], portfolio)


def _edges_of_retired(replaced_by: dict[str, str], portfolio: Portfolio) -> list[Edge]:
    """Return the pairs with a retired skill that would need action. A list, since `merge` retires more skills."""
    first_of = portfolio.index.first_of

    @cache
    def retired_copy(skill: str) -> list[str]:
        """Return at most one retired copy of a skill. An identical replacement has its claims, and so needs none."""
        retired = (copy for copy in portfolio.copies.get(skill, (skill,)) if copy in replaced_by)
        return [copy for copy in retired if first_of(replaced_by[copy]) != skill][:1]

    claims = (claim for claim in portfolio.claims if retired_copy(claim.a) or retired_copy(claim.b))
    edges = (
        Edge(a, b, claim)
        for claim in claims
        if _needs_action(claim, portfolio)
        for a, b in product(*(portfolio.standing(skill) or retired_copy(skill) for skill in claim.pair))
    )
    return [edge for edge in edges if replaced_by.keys() & edge.pair and portfolio.loaded_together(*edge.pair)]


def _needs_action(claim: Claim, portfolio: Portfolio) -> bool:
    if claim.relation in {Relation.IDENTICAL, Relation.UNDETERMINED} or claim.newer_by == "redirect":
        return False
    if claim.relation in REDUNDANT:
        return claim.relation is not Relation.OVERLAP or claim.same_job >= MERGE_FROM
    return portfolio.skills[claim.a].name == portfolio.skills[claim.b].name or bool(claim.contested)
