"""Files with several names. Replacing one name would leave the others with the old text."""

import os
from collections import defaultdict
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.paths import to_text
from skillfolio.migration.changes import ChangeSet
from skillfolio.migration.states import spell
from skillfolio.workbench.files import is_hard_linked


class HardLinked(RefusedLayout):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{to_text(path)} is a hard link, and replacing it would separate it from the file's other names.",
            "Edit it in place, or replace it with a copy of itself and run again.",
        )


def find_hard_links(change: ChangeSet) -> tuple[tuple[str, ...], ...]:
    """Return all names within the roots of each hard-linked file that a change removes."""
    removed = {_inode(write.location) for write in change.writes if is_hard_linked(write.location)}
    names = defaultdict(set)
    for root in change.root_folders if removed else ():
        for path in (Path(folder, name) for folder, _, files in os.walk(root) for name in files):
            if is_hard_linked(path) and (inode := _inode(path)) in removed:
                names[inode].add(spell(path))
    return tuple(sorted(tuple(sorted(group)) for group in names.values()))


def _inode(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_dev, status.st_ino
