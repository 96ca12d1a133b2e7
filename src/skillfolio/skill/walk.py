"""Walking a tree of folders, within the limit on a folder's entries."""

import errno
import os
from collections import deque
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

from skillfolio.contracts.limits import in_force, past


class Folder:
    """One folder, listed once."""

    def __init__(self, path: str, prefix: str = "") -> None:
        self.path = path
        # Its posix path from the top of the walk, with a slash at the end. Empty for the top.
        self.prefix = prefix
        # In order of name. Empty if there is an `error`, since a part must not be taken for the whole.
        self.children: list[os.DirEntry[str]] = []
        self.error: OSError | None = None
        try:
            with os.scandir(path) as scan:
                children = list(islice(scan, in_force().folder_entries + 1))
            if len(children) > in_force().folder_entries:
                raise OSError(errno.EFBIG, past("folder_entries"), path)
            self.children = sorted(children, key=attrgetter("name"))
        except OSError as error:
            self.error = error
        # The paths that the walk goes on to, by name. Links are not among them unless the caller adds them.
        self.subfolders = {child.name: child.path for child in self.children if child.is_dir(follow_symlinks=False)}

    @property
    def is_past_limit(self) -> bool:
        return self.error is not None and self.error.errno == errno.EFBIG

    def skip(self, *names: str) -> None:
        """Keep the walk out of these subfolders."""
        self.subfolders = {name: path for name, path in self.subfolders.items() if name not in names}


def walk(top: Folder, *, shallowest_first: bool = False) -> Iterator[Folder]:
    """Yield a folder and those below it. As with `os.walk`, the caller steers by changing `subfolders`."""
    folder, pending = top, deque[tuple[str, str]]()
    while True:
        yield folder
        pending += ((path, f"{folder.prefix}{name}/") for name, path in folder.subfolders.items())
        if not pending:
            return
        folder = Folder(*(pending.popleft() if shallowest_first else pending.pop()))


def is_folder(child: os.DirEntry[str]) -> bool:
    """Return whether it is a folder, or a link that leads to one."""
    return os.path.isdir(child.path) if child.is_symlink() else child.is_dir()
