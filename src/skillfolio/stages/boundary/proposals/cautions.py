"""What an owner must know before retiring a skill, beyond the text that would be lost."""

from collections.abc import Iterator

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.relations import Relation
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.text.display import listed


def with_cautions(proposal: Proposal, portfolio: Portfolio) -> Proposal:
    cautions = list(_cautions(proposal, portfolio)) if proposal.replacements else []
    return proposal.model_copy(update={"advice": " ".join([proposal.advice, *cautions])}) if cautions else proposal


def _cautions(proposal: Proposal, portfolio: Portfolio) -> Iterator[str]:
    skills, moves = portfolio.skills, proposal.replacements
    going = [replacement.skill for replacement in moves]
    # Where the owner is left to choose, any of them may go.
    at_risk = going if proposal.keeper or proposal.keeper_pack or proposal.kind == "redirect" else proposal.skills
    # A keeper that takes another's text gives up its own, and that text stays.
    if proposal.keeper and proposal.text_from:
        at_risk = [skill for skill in proposal.skills if skill != proposal.text_from]
        if skills[proposal.keeper].origin:
            yield "An update by its installer would replace that text."
    unreadable = [portfolio.label(skill) for skill in proposal.skills if skills[skill].history_unreadable]
    if unreadable and any(move.relation is Relation.VARIANT for move in moves):
        yield f"The git history of {listed(unreadable, 3)} was not used: see the problem history-unreadable."
    if edited := [portfolio.label(skill) for skill in at_risk if skills[skill].edited_since_install]:
        verb = "was edited since its install" if len(edited) == 1 else "were edited since their install"
        yield f"{listed(edited, 3)} {verb}: carry the edits over first."
    if doubtful := [portfolio.label(skill) for skill in at_risk if skills[skill].may_be_edited]:
        verb = "does not match its" if len(doubtful) == 1 else "do not match their"
        yield f"{listed(doubtful, 3)} {verb} lock file, and may hold edits."
    if supplied := [skill for skill in going if portfolio.supplier(skill)]:
        suppliers = listed(sorted({portfolio.supplier(skill) for skill in supplied}))
        yield f"Deleting {listed([*map(portfolio.label, supplied)], 3)} will not last: {suppliers} would undo it."
    if text := proposal.text_from or proposal.keeper:
        shared = {code for skill in proposal.skills if skill != text for code in skills[skill].check_errors or ()}
        if own := [code for code in skills[text].check_errors or () if code not in shared]:
            yield f"Only the one that stays has {listed(own)}: see `skillfolio check` first."
    local = [replacement.skill for replacement in moves if portfolio.scopes(replacement.by) == {"project"}]
    if lost := [portfolio.label(skill) for skill in local if "user" in portfolio.scopes(skill)]:
        yield f"Your other projects would lose {listed(lost, 3)}."
    if bereft := sorted(
        {
            agent
            for replacement in moves
            for agent in {*skills[replacement.skill].agents} - {*skills[replacement.by].agents}
        }
    ):
        in_plugin = any("plugin" in portfolio.scopes(replacement.by) for replacement in moves)
        remedy = "reject this if you use it there" if in_plugin else "leave a link to the one that stays"
        yield f"{listed(bereft)} would lose a skill: {remedy}."
