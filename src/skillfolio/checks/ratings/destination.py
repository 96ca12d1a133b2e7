"""Where a report may be saved."""

import os
import re
from pathlib import Path

from skillfolio.checks.locate import holder_of
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.paths import to_text
from skillfolio.workbench.outputs import require_replaceable
from skillfolio.workbench.settings import real_path

TITLE = "# Skill Audit: "
RATINGS_HEADING = "## Per-Skill Ratings"
_REPORT_START = re.compile(f"{TITLE}.*{RATINGS_HEADING}", re.DOTALL)


def report_path(wanted: Path, root: Path) -> Path:
    """Its real path, unless that is among the skills or holds something other than an earlier report."""
    path, remedy = real_path(wanted), "Choose another file with --output."
    if any(os.path.exists(folder) and os.path.samefile(folder, root) for folder in (path, *path.parents)):
        raise RefusedLayout(f"{to_text(path)} is inside the folder being rated.", remedy)
    if holder := holder_of(path):
        raise RefusedLayout(f"{to_text(path)} is inside the skill {to_text(holder)}.", remedy)
    require_replaceable(path, _REPORT_START, "a report of ratings", "--output")
    return path
