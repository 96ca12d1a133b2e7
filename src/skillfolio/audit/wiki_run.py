"""Which run a wiki is synced from. One workbench serves many roots, and a wiki stays with its own."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.wiki_records import read_shown_skills
from skillfolio.audit.wiki_scope import WikiScope
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Manifest, Root, Scope
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.contracts.wiki import STAGING
from skillfolio.output.sharing import sanitized
from skillfolio.projects import git
from skillfolio.skill.folders import PathFilter
from skillfolio.text.display import listed
from skillfolio.workbench.pointers import OUTSIDE_PROJECTS, project_of_root
from skillfolio.workbench.settings import Settings, load_settings, real_path
from skillfolio.workbench.workbench import Workbench

# A root with another label is the same one if more than this share of its skills are.
_SHARE_UNDER_ANOTHER_LABEL = 0.5


class _Candidate(NamedTuple):
    run: str
    # The roots that the wiki would show of it, each with the paths of its skills within it.
    places: dict[Root, set[str]]

    @property
    def keys(self) -> set[tuple[str, str]]:
        return set(map(_identity, self.places))


def _identity(root: Root) -> tuple[str, str]:
    """A folder that is given by path is labelled and analysed differently from one that an agent is found to read."""
    return root.key, root.scope


def run_for_wiki(folder: Path, workbench: Workbench, settings: Settings) -> str:
    """Return the newest accepted run of the roots that a wiki shows. A new wiki takes the current run."""
    shown = read_shown_skills(folder / STAGING)
    if not (shown and workbench.pointers().last_accepted):
        return workbench.find_run(None)
    candidates, repository = list(_candidates(folder, workbench, settings)), git.repository_of(folder)
    found = (_root_of(label, places, candidates, repository) for label, places in shown.items())
    own = {root for root in found if root}
    excluded = PathFilter(Scope(roots=(), exclude=settings.exclude)).excludes
    # Plugins and linked folders come and go.
    lasting = {root: from_text(root.path) for root in own if root.scope not in {"plugin", "link"}}
    required = {_identity(root) for root, path in lasting.items() if os.path.isdir(path) and not excluded(path)}
    keys, projects = set(map(_identity, own)), {repository, *map(project_of_root, own)}
    teams = _team_roots(folder, repository)

    def fits(candidate: _Candidate) -> bool:
        paths = {Path(from_text(root.path)) for root in candidate.places}
        is_named = all(root.scope == "path" for root in candidate.places)
        if is_named and paths == teams and {root.key for root in own} & {root.key for root in candidate.places}:
            return True
        added = (root for root, places in candidate.places.items() if places and _identity(root) not in keys)
        is_foreign = (
            root.scope == "path" or (root.scope == "project" and project_of_root(root) not in projects)
            for root in added
        )
        return bool(keys & candidate.keys) and required <= candidate.keys and not any(is_foreign)

    if match := next(filter(fits, candidates), None):
        # A root that was empty then may have skills by now.
        return next(candidate.run for candidate in candidates if candidate.keys == match.keys)
    raise SkillfolioError(
        f"The wiki in {folder} shows {listed(sorted(shown))}, and this workbench has no accepted run of just that.",
        "Audit those roots first. To show others in their place, run `skillfolio audit ROOT --wiki DIR`.",
    )


def settings_for_wiki(folder: Path, run: str, workbench: Workbench, settings: Settings) -> Settings:
    """A run from another place needs the settings of that place, which say where its decisions are."""
    pointers = workbench.pointers()
    places = [place for place, audit in pointers.by_place.items() if audit.run == run]
    if run == pointers.current_run() and (pointers.working_project() or OUTSIDE_PROJECTS in places):
        return settings
    if places:
        start = Path.home() if OUTSIDE_PROJECTS in places else Path(from_text(places[0]))
    elif git.repository_of(folder) not in {None, pointers.working_project()}:
        start = folder
    else:
        return settings
    theirs = load_settings(start).settings
    return theirs.model_copy(update={"wiki_all_skills": True}) if settings.wiki_all_skills else theirs


def _candidates(folder: Path, workbench: Workbench, settings: Settings) -> Iterator[_Candidate]:
    """Yield the recent runs and those that are in use, newest first. Of runs with one manifest, only the newest."""
    seen = set()
    for name in sorted({*workbench.run_ids()[-settings.keep_runs - 1 :], *workbench.pointers().runs}, reverse=True):
        try:
            run = workbench.read_run(name)
            if run.status != "accepted" or run.artifacts["manifest"] in seen:
                continue
            seen.add(run.artifacts["manifest"])
            manifest = workbench.store.get(run.artifacts["manifest"], Manifest)
        except SkillfolioError:
            # To pass over the current run would publish an earlier one without a word.
            if name == workbench.pointers().current_run():
                raise
            continue
        scope = WikiScope(folder, manifest, all_skills=settings.wiki_all_skills)
        by_label: dict[str, set[str]] = {root.label: set() for root in scope.roots}
        for skill in manifest.by_id().keys() - scope.hidden:
            by_label.get(label_of(skill), set()).add(place_of(sanitized(skill)))
        yield _Candidate(name, {root: by_label[root.label] for root in scope.roots})


def _root_of(label: str, shown: set[str], candidates: list[_Candidate], repository: Path | None) -> Root | None:
    """Return the root that a wiki's label stands for. Many roots are called `skills`, so their skills decide."""
    ranks: dict[Root, tuple[bool, bool, bool, bool, float]] = {}
    for root, places in (entry for candidate in candidates for entry in candidate.places.items()):
        path, has_label = Path(from_text(root.path)), sanitized(root.label) == label
        share = len(shown & places) / len(shown | places)
        if has_label or share > _SHARE_UNDER_ANOTHER_LABEL:
            is_inside = repository is not None and path.is_relative_to(repository)
            rank = (is_inside, share > 0, os.path.isdir(path), has_label, share)
            ranks[root] = max(rank, ranks.get(root, rank))
    return max(ranks, key=ranks.__getitem__, default=None)


def _team_roots(folder: Path, repository: Path | None) -> set[Path] | None:
    """Return the roots that the wiki's repository names in its settings. The wiki follows a change to those."""
    if repository is None:
        return None
    paths = map(real_path, load_settings(folder).settings.roots.values())
    return {path for path in paths if path.is_relative_to(repository)} or None
