"""Why a change may not be made. Every check only reads."""

import os
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from skillfolio.contracts.failures import Failure, RefusedLayout, SkillfolioError, StageFailure
from skillfolio.contracts.paths import to_text
from skillfolio.migration.caches import PluginCaches
from skillfolio.migration.changes import ChangeSet, ThroughLink, Write
from skillfolio.migration.hard_links import HardLinked
from skillfolio.migration.states import ABSENT, is_real_folder, observe
from skillfolio.migration.writing import Step
from skillfolio.text.display import listed
from skillfolio.workbench.files import is_hard_linked


class Edited(SkillfolioError):
    """The files are not as the change set has them, so nothing was written."""

    code = Failure.REGRESSION_DETECTED.value
    exit_code = StageFailure.exit_code

    def __init__(self, paths: Iterable[Path], since: str, remedy: str) -> None:
        self.paths = sorted(set(paths))
        names = listed([to_text(path) for path in self.paths])
        super().__init__(f"{names} changed since {since}, so nothing was written.", remedy)


def require_allowed(change: ChangeSet) -> None:
    """Every write stays in a root, out of plugin caches, on this side of every link, and splits no hard link."""
    caches, roots = PluginCaches(), change.root_folders
    writes = {write.location: write for write in change.writes}
    for path, write in writes.items():
        if ".." in path.parts or not any(map(path.is_relative_to, roots)):
            raise RefusedLayout(f"{write.path} lies outside the roots of this change.", "Name its real folder.")
        if refusal := caches.refusal(path):
            raise refusal
        if "special" in {write.before.kind, write.after.kind}:
            cause = f"{write.path} is a pipe, socket or device, which a backup cannot hold."
            raise RefusedLayout(cause, "Stop the program that uses it, delete it, and run again.")
        _require_own_folder(write, writes)
        if write.before.kind == write.after.kind == "file" and is_hard_linked(path):
            raise HardLinked(path)


def _require_own_folder(write: Write, writes: dict[Path, Write]) -> None:
    parent = write.location.parent
    if parent in writes:
        fits = write.after == ABSENT or writes[parent].after.kind == "folder"
    else:
        fits = os.path.realpath(parent) == str(parent)
    if not fits:
        raise ThroughLink(write.location)
    if parent not in writes and parent.is_dir() and not os.access(parent, os.W_OK | os.X_OK):
        raise StageFailure(Failure.PERMISSION_BLOCKED, f"{to_text(parent)} is read-only, so nothing was written.")


def changed_since_planned(change: ChangeSet) -> list[Path]:
    return [
        *(write.location for write in change.writes if observe(write.location) != write.before),
        *changed_sources(change),
        *_in_the_way(change),
        *_folders_lacking(change),
    ]


def changed_sources(change: ChangeSet) -> list[Path]:
    return [source.location for source in change.sources if observe(source.location) != source.state]


def edited_since_applied(change: ChangeSet) -> list[Path]:
    """What a rollback would overwrite. A path that is already back as it was is no obstacle."""
    steps = (Step(write.location, write.after, write.before) for write in change.writes)
    edited = (step.path for step in steps if not step.explains(observe(step.path)))
    return [*edited, *_in_the_way(change), *_folders_lacking(change).difference(tidied_away(change))]


def tidied_away(change: ChangeSet) -> list[Path]:
    """Folders of a root that held listed paths and are gone, as one that a change emptied may be. Parents first."""
    roots, gone = change.root_folders, set()
    for folder in _folders_lacking(change):
        missing = list(takewhile(lambda one: not os.path.lexists(one), (folder, *folder.parents)))
        if missing and is_real_folder(missing[-1].parent) and any(map(missing[-1].is_relative_to, roots)):
            gone.update(missing)
    return sorted(gone)


def _in_the_way(change: ChangeSet) -> Iterator[Path]:
    """Whatever is unlisted in a folder that comes or goes."""
    paths = {write.location for write in change.writes}
    for write in change.writes:
        if write.before.kind != write.after.kind and is_real_folder(write.location):
            yield from (child for child in write.location.iterdir() if child not in paths)


def _folders_lacking(change: ChangeSet) -> set[Path]:
    """Each unlisted folder that is needed, and is gone or no longer a folder."""
    paths = {write.location for write in change.writes}
    return {parent for parent in {path.parent for path in paths} - paths if not is_real_folder(parent)}
