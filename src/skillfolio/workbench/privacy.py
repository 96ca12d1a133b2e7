"""Closing a workbench to other users, if it was made by hand or by a release that left it to the umask."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from skillfolio.workbench.files import MARKER, TEMPORARY

_OUR_FILES = {MARKER, "current.json", "changelog.json", "lock"}
_OUR_FOLDERS = {"artifacts", "backups", "cache", "decisions", "drafts", "packs", "plans", "runs", "scorecards", "spare"}
_CLUTTER = {".DS_Store", ".gitignore", ".gitkeep", "Thumbs.db", "desktop.ini"}
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def close_to_others(workbench: Path) -> None:
    """Where the folder serves something else as well, its mode is left alone."""
    if os.name != "posix" or not any(map(_is_open, (workbench, workbench / MARKER))):
        return
    if not _is_ours_alone(workbench):
        for name in _OUR_FILES if (workbench / MARKER).exists() else ():
            _close(workbench / name)
        return
    # From the bottom up, so that a walk that is cut short is taken up again.
    for folder, _, files in os.walk(workbench, topdown=False):
        for name in files:
            _close(os.path.join(folder, name))
        _close(folder)


def _is_ours_alone(folder: Path) -> bool:
    facts = folder.stat()
    home = Path(os.path.realpath(os.path.expanduser("~")))
    if facts.st_uid != os.geteuid() or facts.st_mode & stat.S_ISVTX or home.is_relative_to(folder):
        return False
    return all(map(TEMPORARY.fullmatch, set(os.listdir(folder)) - _OUR_FILES - _OUR_FOLDERS - _CLUTTER))


def _is_open(path: Path) -> bool:
    return path.exists() and bool(path.stat().st_mode & _OTHERS)


def _close(path: str | Path) -> None:
    # Some disks have no modes, and the audit is still wanted there.
    with suppress(OSError):
        mode = os.lstat(path).st_mode
        if mode & _OTHERS and not stat.S_ISLNK(mode):
            os.chmod(path, stat.S_IMODE(mode) & ~_OTHERS)
