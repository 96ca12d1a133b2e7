"""Where a report may be saved."""

import os
from pathlib import Path

from skillfolio.checks.locate import holder_of
from skillfolio.contracts.decoding import decode
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.paths import to_text
from skillfolio.workbench.settings import real_path

TITLE = "# Skill Audit: "
RATINGS_HEADING = "## Per-Skill Ratings"


def report_path(wanted: Path, root: Path) -> Path:
    """Its real path, unless that is among the skills or holds something other than an earlier report."""
    path, remedy = real_path(wanted), "Choose another file with --output."
    if any(os.path.exists(folder) and os.path.samefile(folder, root) for folder in (path, *path.parents)):
        raise RefusedLayout(f"{to_text(path)} is inside the folder being rated.", remedy)
    if holder := holder_of(path):
        raise RefusedLayout(f"{to_text(path)} is inside the skill {to_text(holder)}.", remedy)
    if path.exists() and not (path.is_file() and _is_replaceable(decode(path.read_bytes()).text)):
        raise RefusedLayout(f"{to_text(path)} exists, and is not a report of ratings.", remedy)
    return path


def _is_replaceable(text: str) -> bool:
    return not text or (text.startswith(TITLE) and RATINGS_HEADING in text)
