"""An audit that came after an accepted run and was not accepted. Whatever shows the accepted run has to say so."""

from contextlib import suppress
from typing import NamedTuple

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Manifest, Problem
from skillfolio.contracts.run import RunRecord
from skillfolio.output.models import JsonModel
from skillfolio.workbench.workbench import Workbench


class LaterRunJson(JsonModel):
    """A later audit of the same roots that was incomplete or blocked."""

    run: str
    status: str


class LaterRun(NamedTuple):
    run: RunRecord
    # Those that left it incomplete.
    problems: tuple[Problem, ...]

    @property
    def warning(self) -> str:
        return (
            f"The latest audit ({self.run.id}) was {self.run.status}, so this shows an earlier one. "
            "Run `skillfolio audit` to see why."
        )

    def as_json(self) -> LaterRunJson:
        return LaterRunJson(run=self.run.id, status=self.run.status)


def later_failed_run(workbench: Workbench, run: RunRecord, manifest: Manifest) -> LaterRun | None:
    """Return the latest audit of any of the run's roots, if it was not accepted."""
    keys = {root.key for root in manifest.scope.roots}
    for name in (name for name in reversed(workbench.run_ids()) if name > run.id):
        # One that was killed, or is still going, has no record.
        with suppress(SkillfolioError):
            later = workbench.read_run(name)
            if "manifest" not in later.artifacts:
                return LaterRun(later, ())
            seen = workbench.store.get(later.artifacts["manifest"], Manifest)
            if keys.intersection(root.key for root in seen.scope.roots):
                blocking = tuple(problem for problem in seen.problems if problem.blocking)
                return None if later.status == "accepted" else LaterRun(later, blocking)
    return None
