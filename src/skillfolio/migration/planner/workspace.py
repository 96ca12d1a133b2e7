"""A plan while it is being made."""

import datetime
import os
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.inventory import Scope, SkillRecord
from skillfolio.contracts.paths import from_text, is_within
from skillfolio.migration.changes import Draft
from skillfolio.migration.guards import PluginCaches
from skillfolio.migration.plan import Handover, Loss, PlanKind, PlanMember, PlannedEdit
from skillfolio.migration.planner.allowed_changes import AllowedChanges, member
from skillfolio.migration.planner.edits.draft_record import DraftRecord
from skillfolio.migration.planner.placeholders import Placeholders
from skillfolio.migration.planner.planned_files import Packages, PlannedFiles
from skillfolio.projects.locate import agent_folder, is_home, project_of
from skillfolio.skill.text_file import TextFile
from skillfolio.text.purpose import slug
from skillfolio.workbench.pointers import project_of_root


class DraftFile(NamedTuple):
    """A SKILL.md in the workbench that may replace a skill's."""

    keeper: PlanMember
    path: Path
    # Its text until somebody edits it.
    start: str
    secrets: Placeholders


@dataclass
class Workspace:
    allowed: AllowedChanges
    kind: PlanKind
    date: datetime.date
    # Every project that the workbench knows, and the one that the owner is in.
    known_projects: Collection[Path] = ()
    caches: PluginCaches = field(default_factory=PluginCaches)
    moves: list[Handover] = field(default_factory=list)
    redrafted: list[PlanMember] = field(default_factory=list)
    # In an update: the copy whose text the keeper takes.
    text_from: PlanMember | None = None
    # Where each file and folder of an absorbed skill goes.
    relocated: dict[Path, Path] = field(default_factory=dict)
    # By the path of each file that is copied: where it comes from.
    copied: dict[Path, Path] = field(default_factory=dict)
    edits: list[PlannedEdit] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    drafts: list[DraftFile] = field(default_factory=list)
    # Set if a reviewer wrote the drafts.
    draft_record: DraftRecord | None = None
    by_hand: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def scope(self) -> Scope:
        return self.allowed.findings.manifest.scope

    @property
    def skills(self) -> dict[str, SkillRecord]:
        return self.allowed.findings.skills

    @cached_property
    def projects(self) -> list[Path]:
        """The projects and packages of the audit's roots and of the decision's skills."""
        places = [Path(from_text(place)).parent for skill in self.allowed.skills for place in skill.locations]
        holders = (folder.parent for folder in map(agent_folder, places) if folder and not is_home(folder.parent))
        return sorted(filter(None, {*holders, *map(project_of, places), *map(project_of_root, self.scope.roots)}))

    @property
    def other_projects(self) -> list[Path]:
        return sorted(project for project in {*self.known_projects} - {*self.projects} if not is_home(project))

    def copy(self, source: Path, target: Path, data: bytes) -> None:
        self.copied[target] = source
        self.draft.write(target, data, source.stat().st_mode & 0o777)

    def names_in_keeper(self, move: Handover) -> dict[str, str]:
        """Return the files that a draft can bring along, each with its new name.

        A page whose name is taken gets another. A script does not, since its commands would then run the keeper's.
        """
        own, taken = self.packages[move.skill.folder].files, self.packages[move.keeper.folder].files
        names = {name: name for name in own if name not in taken and name != move.skill.entry}
        for name in own.keys() & taken.keys() - {move.skill.entry}:
            other = f"references/{slug(f'{move.skill.name} {name[:-3]}')}.md"
            if name.endswith(".md") and own[name].data != taken[name].data and other not in {*own, *taken}:
                names[name] = other
        return dict(sorted(names.items()))

    def skill_holding(self, path: Path) -> PlanMember:
        holders = (skill for skill in map(member, self.allowed.skills) if path.is_relative_to(skill.folder))
        return max(holders, key=lambda skill: skill.folder)

    @cached_property
    def roots(self) -> list[Path]:
        """The roots that are there, and the folders that the owner lets links lead into."""
        paths = [*(root.path for root in self.scope.roots if not root.retired), *self.scope.link_roots]
        return sorted({Path(folder) for folder in map(from_text, paths) if os.path.isdir(folder)})

    @cached_property
    def draft(self) -> Draft:
        return Draft(self.roots)

    @cached_property
    def packages(self) -> Packages:
        return Packages(self.scope)

    @property
    def keepers(self) -> list[PlanMember]:
        return list(dict.fromkeys([*(move.keeper for move in self.moves), *self.redrafted]))

    def planned(self) -> PlannedFiles:
        return PlannedFiles(self.draft.change_set(), self.draft.contents, self.packages)

    def entry_of(self, skill: PlanMember) -> TextFile:
        return self.packages[skill.folder].files[skill.entry].content

    def move_at(self, path: Path) -> Handover | None:
        """That of the skill which a real path is part of. A child skill is no part of its parent."""
        holders = self._holders
        return next((holders[folder] for folder in (path, *path.parents) if folder in holders), None)

    @cached_property
    def _holders(self) -> dict[Path, Handover | None]:
        going = {move.skill.folder: move for move in self.moves}
        return {child: None for folder in going for child in self.packages[folder].children} | going

    def lies_outside(self, skill: PlanMember) -> bool:
        """Whether only a link leads there from a root, as to a skill in the owner's own repository."""
        roots = (root.path for root in self.scope.roots if root.scope != "link")
        return not any(is_within(skill.path, root) for root in roots)

    def only_unlinks(self, move: Handover) -> bool:
        """Whether pointing its links at the keeper takes it out of the roots, so that its folder can stay."""
        if not (self.kind.removes and self.lies_outside(move.skill)) or self.packages[move.skill.folder].children:
            return False
        places = {*self.allowed.findings.skills[move.skill.id].locations} - {move.skill.path}
        return bool(places) and all(os.path.islink(from_text(place)) for place in places)

    def counterpart(self, path: Path, move: Handover) -> Path:
        """What stands for a path of a skill that gives way. It may not exist."""
        within = path.relative_to(move.skill.folder)
        usual = move.keeper.folder / (move.keeper.entry if within.as_posix() == move.skill.entry else within)
        return self.relocated.get(path, usual)
