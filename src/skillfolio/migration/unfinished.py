"""Whether a change was cut short. Every command asks, so this imports nothing."""

from pathlib import Path

BACKUPS = "backups"


def journal_path(workbench_path: Path) -> Path:
    return workbench_path / BACKUPS / "unfinished.json"


def has_unfinished(workbench_path: Path) -> bool:
    """If so, call `recovery.recover` before reading a root."""
    try:
        journal_path(workbench_path).lstat()
    except OSError:
        return False
    return True
