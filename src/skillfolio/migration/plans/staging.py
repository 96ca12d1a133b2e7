"""A scratch copy of the roots, in which a change is rehearsed."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.paths import to_text
from skillfolio.migration import transaction
from skillfolio.migration.plans.packages import under
from skillfolio.migration.plans.work import Work


class Stage(NamedTuple):
    """Every path keeps its place under `top`, so that relative links lead where they did."""

    top: Path
    work: Work

    def of(self, path: Path) -> Path:
        return self.top.joinpath(*path.parts[1:])

    def rehearse(self) -> None:
        draft, copies = self.work.draft, {root: self.of(root) for root in self.work.roots}
        if unfit := transaction.rehearse(draft.change_set(), draft.contents, copies):
            cause = f"On a staged copy, {to_text(unfit[0].relative_to(self.top))} could not be written as planned."
            raise StageFailure(Failure.REGRESSION_DETECTED, cause, "Plan again while no skill is being edited.")


@contextmanager
def staged(work: Work, touched: Collection[Path] | None) -> Iterator[Stage]:
    """What is not touched is only linked. With None all is copied, for a program that might write."""
    with tempfile.TemporaryDirectory(prefix="skillfolio-stage-") as folder:
        stage = Stage(Path(os.path.realpath(folder)), work)
        whole = set(work.roots if touched is None else touched)
        on_the_way = {parent for path in whole for parent in path.parents}
        for root in work.roots:
            if not any(under(root, other) for other in work.roots if other != root):
                stage.of(root).parent.mkdir(parents=True, exist_ok=True)
                _lay_out(stage, root, whole, on_the_way)
        yield stage


def _lay_out(stage: Stage, path: Path, whole: set[Path], on_the_way: set[Path]) -> None:
    copy = stage.of(path)
    if path.is_symlink():
        copy.symlink_to(os.readlink(path))
    elif path in whole and path.is_dir():
        shutil.copytree(path, copy, symlinks=True, copy_function=_copy_if_regular)
    elif path in whole:
        shutil.copy2(path, copy)
    elif path in on_the_way:
        copy.mkdir()
        for child in path.iterdir():
            _lay_out(stage, child, whole, on_the_way)
    else:
        copy.symlink_to(path)


def _copy_if_regular(source: str, copy: str) -> None:
    if os.path.isfile(source):
        shutil.copy2(source, copy)
