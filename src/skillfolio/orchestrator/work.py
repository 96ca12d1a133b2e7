"""What every command that starts workers needs: the workbench to itself, a run id, a journal and a crew."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from skillfolio.orchestrator.crew import Crew, Progress
from skillfolio.orchestrator.journal import Journal
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


@contextmanager
def working_in(
    workbench: Workbench, settings: Settings, progress: Progress, run_id: str | None = None
) -> Iterator[Crew]:
    """The crew writes to the journal of that run, or of a new one."""
    with workbench.writing(progress):
        # Ids sort by time, and the clock is read under the lock.
        run_id = run_id or f"{datetime.now(UTC):%Y%m%dT%H%M%S-%f}-{os.urandom(2).hex()}"
        with Crew(workbench, Journal(workbench.run_folder(run_id)), settings.stage_timeout_seconds, progress) as crew:
            yield crew
