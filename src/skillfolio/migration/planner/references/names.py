"""The names that a plan takes away."""

from collections import defaultdict
from typing import NamedTuple

from skillfolio.contracts.skill_ids import pack_of
from skillfolio.migration.plan import Handover, PlanKind
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.skill.naming import is_plain_word


class EndingName(NamedTuple):
    """A name that no skill answers to after the plan."""

    move: Handover
    successor: str
    # Whether it is also an ordinary word, or a tool's name.
    is_plain_word: bool
    # Whether it is that of a folder which goes, and which no link stands in for.
    is_folder: bool = False

    @property
    def stays_in_pack(self) -> bool:
        return pack_of(self.move.skill.id) == pack_of(self.move.keeper.id)


def ending_names(work: Workspace) -> dict[str, EndingName]:
    """A skill is called by its `name` in some agents, and by its folder's in others."""
    going = {move.skill.id for move in work.moves}
    answering = defaultdict(list)
    for skill in (skill for skill in work.skills.values() if skill.id not in going):
        for name in {skill.name, skill.folder}:
            answering[name].append(skill)
    found = {}
    for move in work.moves:
        skill, keeper = work.skills[move.skill.id], move.keeper
        folder_goes = work.kind.removes and work.kind is not PlanKind.LINK
        names = {skill.folder: keeper.folder.name} if folder_goes else {}
        for name, successor in (names | {skill.name: keeper.name}).items():
            if name != successor and not any(map(skill.is_loaded_with, answering[name])):
                text = work.entry_of(move.skill).text
                is_folder = folder_goes and name == skill.folder and len(skill.locations) == 1
                found[name] = EndingName(move, successor, is_plain_word(name, text), is_folder)
    return found
