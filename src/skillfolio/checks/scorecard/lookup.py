"""Finding the one skill that the owner means, by path or by name, and a place for its scorecard."""

import difflib
import os
from functools import cached_property
from pathlib import Path

from skillfolio.checks.locate import folder_of
from skillfolio.checks.scorecard.rules import skills_in
from skillfolio.contracts.failures import RefusedLayout, SkillfolioError
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.paths import as_on_disk, composed, from_text, to_text
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.roots import places_of
from skillfolio.skill.folders import CLUTTER, is_skill
from skillfolio.text.display import listed
from skillfolio.workbench.settings import Settings, real_path
from skillfolio.workbench.workbench import Workbench

_CATEGORY_DEPTH = 3


def _under(folder: str, depth: int = _CATEGORY_DEPTH) -> list[tuple[str, str]]:
    """With the skills in folders of categories."""
    found = skills_in(folder)
    try:
        others = sorted(set(os.listdir(folder)) - found.keys() - CLUTTER) if depth else []
    except OSError:
        others = []
    return [*found.items(), *(entry for name in others for entry in _under(os.path.join(folder, name), depth - 1))]


class SkillLookup:
    """Where the owner keeps skills."""

    def __init__(self, settings: Settings, workbench: Workbench) -> None:
        self._settings, self._workbench = settings, workbench

    @cached_property
    def roots(self) -> list[Path]:
        machine, files = Machine.current(), ConfigFiles()
        of_agents = (
            place.path for agent in AGENTS.values() for place in places_of(agent, machine, files) if place.live
        )
        roots = [Path("skills"), *map(Path, self._settings.roots.values()), *of_agents]
        return [root for root in dict.fromkeys(map(real_path, roots)) if os.path.isdir(root)]

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        named = [entry for root in self.roots for entry in _under(str(root))]
        if run := self._workbench.pointers().current_run():
            manifest = self._workbench.store.get(self._workbench.load_run(run).artifacts["manifest"], Manifest)
            named += [
                (name, from_text(skill.path))
                for skill in manifest.skills
                for name in (skill.id, skill.name, skill.folder)
            ]
        found: dict[str, set[str]] = {}
        for name, folder in named:
            found.setdefault(composed(to_text(name)), set()).add(os.path.realpath(folder))
        return found

    def installed(self) -> dict[str, str]:
        return {name: min(folders) for name, folders in self._by_name.items()}

    def find(self, reference: str) -> Path:
        path = Path(os.path.expanduser(as_on_disk(reference)))
        is_name = os.sep not in reference and "/" not in reference and reference not in {".", ".."}
        if reference and os.path.lexists(path) and is_skill(str(folder := _holder(path))):
            return folder
        matches = sorted(filter(is_skill, self._by_name.get(composed(to_text(reference)), ())))
        if len(matches) == 1:
            return Path(matches[0])
        if matches:
            places = "".join(f"\n  {to_text(match)}" for match in matches)
            raise SkillfolioError(f"{len(matches)} skills are called {reference}:{places}\n", "Give the path of one.")
        if reference and os.path.lexists(path):
            inside = listed(list(skills_in(str(path))))
            raise SkillfolioError(
                f"{reference} is not a skill.", f"Give one skill{f', such as {inside}' * bool(inside)}."
            )
        if not is_name:
            raise SkillfolioError(f"{reference} does not exist.", "Give a skill's folder, or its name.")
        close = difflib.get_close_matches(reference, self._by_name, 3)
        cause = f"No skill is called {reference} here, in ./skills, in your roots or agents, or in the last audit."
        raise SkillfolioError(cause, f"Did you mean {' or '.join(close)}?" if close else "Give its folder.")

    def require_workbench_outside(self, skill: Path) -> None:
        """A skill's root is any folder above it that is known to be one, or that is called `skills`."""
        audited = (from_text(baseline.root.path) for baseline in self._workbench.pointers().baselines.values())
        known = {*self.roots, *map(Path, audited)}
        roots = [
            folder
            for folder in skill.parents
            if folder in known or (folder == skill.parent and folder.name == "skills")
        ]
        for folder in (skill, *roots):
            if self._workbench.path.is_relative_to(folder):
                cause = f"The workbench {self._workbench.path} is inside {folder}, and an audit writes nothing there."
                raise RefusedLayout(cause, f"Pass --workbench with a folder outside {(roots or [skill])[-1]}.")


def _holder(path: Path) -> Path:
    try:
        return folder_of(path)
    except SkillfolioError:
        return path
