"""Handing a plan to its reviewer, which is another process."""

import base64
import sys

from pydantic import ValidationError

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.hashing import canonical_json
from skillfolio.migration.plans.authority import Authority
from skillfolio.migration.plans.plan import Plan, Review
from skillfolio.secrets.redaction import redact
from skillfolio.workers.programs import run_program

_REVIEWER = "skillfolio.migration.review"


def review(plan: Plan, authority: Authority, contents: dict[str, bytes], timeout: float) -> Review:
    """It gets the decision and the run's facts as they are stored, and nothing that the planner made of them."""
    scope = authority.findings.manifest.scope
    job = {
        "plan": plan,
        "decision": authority.decision,
        "folders": {skill.id: skill.path for skill in authority.skills},
        "roots": [*(root.path for root in scope.roots), *scope.link_roots],
        "contents": {name: base64.b64encode(data).decode() for name, data in contents.items()},
    }
    # -P keeps the working directory, which may be a skill, off the import path.
    done = run_program([sys.executable, "-P", "-m", _REVIEWER], timeout=timeout, stdin=canonical_json(job))
    try:
        answer = Review.model_validate_json(done.stdout)
    except ValidationError:
        said = done.fault or redact(done.stderr).strip().rpartition("\n")[2] or f"ended with status {done.status}"
        failure = Failure.TIMEOUT if done.ending == "timeout" else Failure.PARTIAL_OUTPUT
        raise StageFailure(failure, f"The plan's reviewer gave no verdict: {said}.", "Nothing was written.") from None
    return answer.model_copy(update={"faults": tuple(map(redact, answer.faults))})
