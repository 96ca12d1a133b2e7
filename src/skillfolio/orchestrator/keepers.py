"""What stays if a proposal is accepted."""

import os
from typing import NamedTuple

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import as_on_disk, composed, to_text
from skillfolio.contracts.skill_ids import pack_of, place_of
from skillfolio.decisions.standing import moves_to
from skillfolio.orchestrator.findings import Findings
from skillfolio.text.display import listed


class Keeping(NamedTuple):
    keeper: str | None = None
    keeper_pack: str | None = None
    spared: tuple[str, ...] = ()
    text_from: str | None = None


def keeper_choices(proposal: Proposal) -> list[str]:
    """Packs for a proposal about packs, and otherwise skills. The proposed one comes first."""
    choices = {pack_of(skill) for skill in proposal.skills} if proposal.kind == "pack" else proposal.skills
    return sorted(choices, key=lambda one: (one != proposed_keeper(proposal), one))


def proposed_keeper(proposal: Proposal) -> str | None:
    return proposal.keeper or proposal.keeper_pack


def keeping(proposal: Proposal, choice: str | None) -> Keeping:
    """The proposal's exceptions stand with its own keeper. An owner who names another pack means all of it."""
    if choice is None:
        return Keeping()
    going = {one.skill for one in proposal.replacements}
    staying = [skill for skill in proposal.skills if going and skill not in going]
    if proposal.kind == "pack":
        spared = [skill for skill in staying if pack_of(skill) != choice and choice == proposal.keeper_pack]
        return Keeping(keeper_pack=choice, spared=tuple(spared))
    spared = [skill for skill in staying if skill != choice and choice in staying]
    return Keeping(choice, spared=tuple(spared), text_from=proposal.text_from if choice == proposal.keeper else None)


def moves(proposal: Proposal, choice: str | None) -> dict[str, str]:
    """Each skill that would go, and its replacement. With no keeper, as the proposal describes it."""
    if choice is None or not proposal.replacements:
        return {one.skill: one.by for one in proposal.replacements}
    kept = keeping(proposal, choice)
    return moves_to(kept.keeper, kept.keeper_pack, kept.spared, proposal.skills, proposal.rests_on)


def named_keeper(reference: str, proposal: Proposal, findings: Findings) -> str:
    """By its id, or by a name or a path that only one of the choices has. A skill stands for its pack."""
    choices, is_pack = keeper_choices(proposal), proposal.kind == "pack"
    typed = composed(to_text(reference).strip())
    place = _slashed(typed).removeprefix("./").removesuffix("/SKILL.md").rstrip("/")
    on_disk = to_text(os.path.realpath(os.path.expanduser(as_on_disk(reference.removesuffix("SKILL.md") or "."))))
    # By each way to name one, the surest first: the choices that it fits.
    fits: list[set[str]] = [set() for _ in range(6)]
    for skill in (findings.skills[one] for one in proposal.skills):
        choice = pack_of(skill.id) if is_pack else skill.id
        folders = {*skill.locations, *(os.path.dirname(path) for path in skill.locations if is_pack)}
        ways = (
            to_text(reference) == skill.id,
            typed in map(composed, (skill.id, choice)) or place == _slashed(choice.removesuffix(":")),
            place in map(_slashed, (place_of(skill.id), place_of(choice))),
            on_disk in folders,
            any(_slashed(path).endswith(f"/{place}") for path in folders),
            typed == skill.name,
        )
        for fitting, holds in zip(fits, ways, strict=True):
            if holds and place:
                fitting.add(choice)
    fitting = next(filter(None, fits), set())
    if len(fitting) != 1:
        what = "packs" if is_pack else "skills"
        fault = f"fits {len(fitting)} {what}" if fitting else f"is none of the {what}"
        options = listed(sorted(fitting) or choices, 12)
        raise SkillfolioError(f"--keep “{typed}” {fault} of {proposal.id}.", f"Give one of {options}.")
    return fitting.pop()


def _slashed(path: str) -> str:
    return composed(path).replace("\\", "/")
