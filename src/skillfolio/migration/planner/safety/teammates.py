"""What other clones of a repository have before and after a plan, and what they must never get."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.migration.plan import Handover, Loss, PlanKind
from skillfolio.migration.planner.planned_files import PlannedFiles
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.projects import git
from skillfolio.text.display import listed

_CREDENTIALS = re.compile(
    r"\.env(?!\.(?:example|sample|template|dist)$)(?:\..*)?|.*\.(?:env|pem|key|p12)|\.(?:netrc|npmrc|pypirc)"
)


class _Index:
    """What each checkout tracks."""

    def __init__(self) -> None:
        self._tracked = cache(git.tracked)

    def has(self, repository: Path, path: Path) -> bool:
        """A link or a submodule on the way counts, as it brings the file along."""
        return not self._tracked(repository).keys().isdisjoint((path, *path.parents))

    def unstaged_lines(self, repository: Path, path: Path) -> set[bytes]:
        blob = self._tracked(repository).get(path)
        if blob is None or not path.is_file() or blob in git.blob_ids(data := path.read_bytes()):
            return set()
        return set(data.splitlines()).difference(git.run(repository, "cat-file", "blob", blob.decode()).splitlines())


def teammate_losses(work: Workspace, planned: PlannedFiles) -> Iterator[Loss]:
    index = _Index()
    for move in work.moves if work.kind.removes or work.kind is PlanKind.DEPRECATE else ():
        try:
            detail = next(_left_without(work, planned, move, index), "")
        except git.GitError as error:
            detail = f"Whether they have this skill is unknown. {error}"
        if detail:
            yield Loss(kind="agent", skill=move.skill.id, what="teammates", detail=detail, blocking=True)


def _left_without(work: Workspace, planned: PlannedFiles, move: Handover, index: _Index) -> Iterator[str]:
    folder, keeper = move.skill.folder, move.keeper
    if work.only_unlinks(move) or (repository := git.repository_of(folder.parent)) is None:
        return
    if not index.has(repository, folder / move.skill.entry):
        return
    places = (Path(from_text(place)) for place in work.skills[keeper.id].locations)
    if not index.has(repository, keeper.folder / keeper.entry):
        inside = any(place.is_relative_to(repository) for place in places)
        remedy = "Add the keeper to git first" if inside else "Keep the repository's copy instead"
        yield f"Git tracks this skill and not {keeper.id}, so other clones would have neither. {remedy}."
    shared = [folder / name for name in work.packages[folder].files if index.has(repository, folder / name)]
    for path in shared if not work.kind.edits_keeper else ():
        heir = work.counterpart(path, move)
        if (lines := index.unstaged_lines(repository, heir)) and not lines.isdisjoint(
            line for line in path.read_bytes().splitlines() if line.strip()
        ):
            yield f"{to_text(heir)} has lines of this skill only as an edit that git lacks. Add it to git first."
    heirs = [heir for heir in (work.counterpart(path, move) for path in shared) if planned.exists(heir)]
    untracked = [heir for heir in heirs if not index.has(repository, heir)]
    # A file that the plan creates is committed with it, unless git ignores it.
    new = [heir for heir in untracked if not os.path.lexists(heir)]
    if missing := sorted({*untracked} - {*new} | _ignored_afterwards(repository, new, planned)):
        names = listed([to_text(path.relative_to(keeper.folder)) for path in missing], 3)
        yield f"Git does not track {names} of {keeper.id}, so other clones would lack that. Add it to git first."


def require_nothing_exposed(work: Workspace, planned: PlannedFiles) -> None:
    """Refuse to copy a private file to a path from which it could be committed."""
    copies = {target: source for target, source in work.copied.items() if git.repository_of(target.parent)}
    holders = {source: work.skill_holding(source) for source in copies.values()}
    ignored = git.ignored({*holders, *(skill.folder / skill.entry for skill in holders.values())})
    index = _Index()
    for target, source in copies.items():
        skill, repository = holders[source], git.repository_of(target.parent)
        if repository is None or not git.has_repository(repository):
            continue
        # Where git ignores the whole skill or does not know it, only a name can tell what is private.
        is_private = source in ignored and skill.folder / skill.entry not in ignored
        is_private |= bool(_CREDENTIALS.fullmatch(source.name)) and not index.has(repository, source)
        if is_private and (index.has(repository, target) or not _ignored_afterwards(repository, [target], planned)):
            cause = f"{to_text(source)} is kept out of git, and its copy at {to_text(target)} would not be."
            raise RefusedLayout(
                cause, "Add that path to .gitignore, or move the file out of the skill, and plan again."
            )


def _ignored_afterwards(repository: Path, paths: list[Path], planned: PlannedFiles) -> set[Path]:
    """Ask git in a scratch tree of the `.gitignore` files as the plan would leave them."""
    if not paths:
        return set()
    with tempfile.TemporaryDirectory(prefix="skillfolio-stage-") as folder:
        scratch = Path(os.path.realpath(folder))
        for within in {parent for path in paths for parent in path.relative_to(repository).parents}:
            (scratch / within).mkdir(parents=True, exist_ok=True)
            with suppress(OSError):
                (scratch / within / ".gitignore").write_bytes(planned.read(repository / within / ".gitignore"))
        asked = {os.fsencode(scratch / path.relative_to(repository)): path for path in paths}
        command = ("--work-tree", scratch, "check-ignore", "--no-index", "-z", "--stdin")
        answer = git.run(repository, *command, stdin=b"\0".join(asked), ok=(0, 1))
    return {asked[name] for name in answer.split(b"\0") if name}
