"""Finding every skill under the roots, each once, by its physical folder."""

import os
from dataclasses import dataclass, field

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.inventory import Root, Scope
from skillfolio.contracts.limits import Name, in_force
from skillfolio.contracts.paths import from_text, is_within, to_text
from skillfolio.skill.checkout import linked_folder_fault
from skillfolio.skill.folders import Listing, PathFilter, Remarks, entry_among, is_skill, list_folder, list_package


@dataclass
class Found:
    folder: str
    entry: str
    files: dict[str, str]
    # False if something in it was out of reach.
    whole: bool
    # The files and folders that were left out as clutter, by posix name.
    clutter: frozenset[str] = frozenset()


@dataclass
class Discovery:
    skills: dict[str, Found] = field(default_factory=dict)
    # From where a link to a folder lies, to that folder's real path.
    links: dict[str, str] = field(default_factory=dict)
    remarks: Remarks = field(default_factory=Remarks)


class _Walk:
    def __init__(self, scope: Scope, outputs: tuple[str, ...]) -> None:
        self.result = Discovery()
        self._path_filter = PathFilter(scope)
        self._outputs = [from_text(folder) for folder in outputs]
        self._holds_skills: dict[str, bool] = {}
        self._root, self._skills_before, self._folders_before, self._stopped = "", 0, 0, False

    def visit_root(self, root: str) -> None:
        self._root, self._stopped = root, False
        self._skills_before, self._folders_before = len(self.result.skills), len(self._holds_skills)
        self.visit(root)

    def _stop(self, name: Name) -> bool:
        """The problem lies at the root, so that no skill that was not reached counts as removed."""
        self.result.remarks.past_limit(self._root, name)
        self._stopped = True
        return True

    def visit(self, folder: str, depth: int = 0) -> bool:
        """Whether the folder holds a skill, or anything else that already accounts for it."""
        if self._stopped:
            return True
        if folder not in self._holds_skills:
            self._holds_skills[folder] = True
            self._holds_skills[folder] = self._enter(folder, depth)
        return self._holds_skills[folder]

    def _enter(self, folder: str, depth: int) -> bool:
        remarks, limits = self.result.remarks, in_force()
        if depth > limits.folder_depth:
            remarks.past_limit(folder, "folder_depth")
            return True
        if len(self._holds_skills) - self._folders_before > limits.root_folders:
            return self._stop("root_folders")
        before = len(remarks.problems)
        listing = list_folder(folder, self._path_filter, remarks)
        if entry := entry_among(listing.files):
            if len(self.result.skills) - self._skills_before >= limits.root_skills:
                return self._stop("root_skills")
            self._add_skill(folder, entry, listing, before, depth)
            return True
        for path in listing.files.values():
            if fault := linked_folder_fault(path):
                remarks.problem(path, fault.code, str(fault), blocking=False)
        children = {os.path.join(folder, name): path for name, path in listing.folders.items()}
        empty = [place for place, path in children.items() if not self._follow(place, path, depth)]
        # Only the topmost folder without a skill is named.
        if len(empty) == len(children) and len(remarks.problems) == before and depth:
            return False
        for place in empty:
            remarks.skip(place, "no SKILL.md")
        return True

    def _follow(self, place: str, path: str, depth: int) -> bool:
        if place != path:
            self._refuse_outputs(path)
            self.result.links[place] = path
        return self.visit(path, depth + 1)

    def _add_skill(self, folder: str, entry: str, listing: Listing, problems_before: int, depth: int) -> None:
        original = os.path.dirname(listing.files[entry])
        only_links = listing.links == {*listing.files, *listing.folders}
        if only_links and original != folder and self._path_filter.allows(original) and is_skill(original):
            self._follow(folder, original, depth)
            return
        package = list_package(folder, self._path_filter, self.result.remarks, listing)
        for target in package.link_targets:
            self._refuse_outputs(target)
        whole = not any(problem.blocking for problem in self.result.remarks.problems[problems_before:])
        if not package.past:
            self.result.skills[folder] = Found(folder, entry, package.files, whole, frozenset(package.clutter))
        for place, path in package.children.items():
            self._follow(place, path, depth)

    def _refuse_outputs(self, target: str) -> None:
        for output in self._outputs:
            if is_within(target, output) or is_within(output, target):
                raise StageFailure(
                    Failure.SECURITY_BLOCKED,
                    f"A link in a root leads to {to_text(target)}, so the audit would scan its own {to_text(output)}.",
                    "Delete or exclude the link, or keep the workbench and the wiki elsewhere.",
                )


def discover(scope: Scope, outputs: tuple[str, ...]) -> Discovery:
    walk = _Walk(scope, outputs)
    for root in scope.roots:
        if is_present(root):
            walk.visit_root(from_text(root.path))
    return walk.result


def is_present(root: Root) -> bool:
    if root.retired:
        return False
    try:
        os.stat(from_text(root.path))
    except OSError as error:
        # A root that is there but shut is reported as unreadable, not as missing.
        return isinstance(error, PermissionError)
    return True
