"""What there is to ask about a copy, should the owner keep it after all.

These are made with the rest and shown only then, so that no decision has to steer the analysis.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import product

from skillfolio.contracts.analysis import Claim, Edge, Proposal
from skillfolio.contracts.relations import REDUNDANT, Relation
from skillfolio.stages.boundary.proposals.merges import merge
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.stages.boundary.proposals.redundancy import LEAST_OVERLAP
from skillfolio.stages.boundary.proposals.separations import collisions_among
from skillfolio.text.display import listed


def sequels(made: Collection[Proposal], portfolio: Portfolio) -> Iterator[Proposal]:
    """Merges and clashes of a retired copy, less those that are already asked of the skill that would replace it."""
    heirs = {
        replacement.skill: replacement.by
        for proposal in made
        for replacement in proposal.replacements
        if replacement.skill in portfolio.retired
    }

    @cache
    def line_of(skill: str) -> list[str]:
        """The skill, its heir, and so on."""
        line = [skill]
        while (heir := heirs.get(line[-1])) and heir not in line:
            line.append(heir)
        return line

    # A pack's members go together only pair by pair, which their heirs show.
    questions: dict[str, set[str]] = defaultdict(set)
    for proposal in made:
        if proposal.kind != "pack" and (proposal.replacements or proposal.kind in {"collision", "name-collision"}):
            for skill in proposal.skills:
                questions[skill].add(proposal.id)
    for edge in _of_retired(heirs, portfolio):
        pairs = product(line_of(edge.a), line_of(edge.b))
        if any(a == b or questions[a] & questions[b] for a, b in pairs):
            continue
        kept = tuple(skill for skill in edge.pair if skill in heirs)
        because = f"This comes up because you keep {listed([*map(portfolio.label, kept)])}."
        is_merge = edge.claim.relation in REDUNDANT
        for other in [merge(edge.pair, [edge], portfolio)] if is_merge else collisions_among([edge], portfolio):
            yield other.model_copy(update={"if_kept": kept, "reason": f"{other.reason} {because}"})


def _of_retired(heirs: dict[str, str], portfolio: Portfolio) -> Iterator[Edge]:
    first_of, skills = portfolio.index.first_of, portfolio.skills

    @cache
    def unlike_their_heirs(first: str) -> list[str]:
        """An identical heir has every claim of the copy that it replaces."""
        retired = (copy for copy in portfolio.copies.get(first, (first,)) if copy in heirs)
        return [skill for skill in retired if first_of(heirs[skill]) != first][:1]

    # Taken now, since each merge that is made from these retires another skill.
    standing = cache(portfolio.standing)
    edges = [
        Edge(a, b, claim)
        for claim in portfolio.claims
        if (unlike_their_heirs(claim.a) or unlike_their_heirs(claim.b))
        and _asks_something(claim, namesakes=skills[claim.a].name == skills[claim.b].name)
        for a, b in product(*(standing(skill) or unlike_their_heirs(skill) for skill in claim.pair))
    ]
    return (edge for edge in edges if heirs.keys() & edge.pair and portfolio.loaded_together(*edge.pair))


def _asks_something(claim: Claim, *, namesakes: bool) -> bool:
    if claim.relation in {Relation.IDENTICAL, Relation.UNDETERMINED} or claim.newer_by == "redirect":
        return False
    if claim.relation in REDUNDANT:
        return claim.relation is not Relation.OVERLAP or claim.strength >= LEAST_OVERLAP
    return namesakes or bool(claim.contested)
