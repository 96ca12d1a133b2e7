"""What the scorecard's rules look at: one skill, and what is known around it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.scripts import scripts
from skillfolio.checks.scorecard.hub import Hub
from skillfolio.skill.folders import CLUTTER, is_skill
from skillfolio.skill.model import Skill
from skillfolio.skill.walk import Folder, is_folder, walk


class Depth(StrEnum):
    L1 = "l1"
    L2 = "l2"


def skills_in(folder: str) -> dict[str, str]:
    """The folders of the skills directly in it, by name."""
    return {child.name: child.path for child in Folder(folder).children if is_skill(child.path)}


def _script_names(top: str) -> set[str]:
    """Only names are listed: at the top, and anywhere under scripts/."""
    names = set()
    for folder in walk(Folder(top)):
        folder.skip(*CLUTTER if folder.prefix else folder.subfolders.keys() - {"scripts"})
        names |= {folder.prefix + child.name for child in folder.children if not is_folder(child)}
    return names


@dataclass
class Subject:
    skill: Skill
    depth: Depth = Depth.L1
    controlled_domains: tuple[str, ...] = ()
    hub: Hub = field(default_factory=Hub)
    # The folders of the owner's other skills, by name. Asked only for a dependency that is no sibling.
    elsewhere: Callable[[], Mapping[str, str]] = dict

    @property
    def scripts(self) -> tuple[Script, ...]:
        return scripts(self.skill)

    @cached_property
    def siblings(self) -> dict[str, str]:
        """Links to one folder count once."""
        seen = {self.skill.folder}
        found = {}
        for name, path in skills_in(os.path.dirname(self.skill.folder)).items():
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                found[name] = path
        return found

    @cached_property
    def sibling_files(self) -> dict[str, set[str]]:
        return {name: _script_names(folder) for name, folder in self.siblings.items()}

    def is_installed(self, name: str) -> bool:
        return is_skill(os.path.join(os.path.dirname(self.skill.folder), name)) or name in self.elsewhere()
