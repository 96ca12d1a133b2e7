"""The closed taxonomy of failures, their retry budgets, and the exit codes."""

from enum import IntEnum, StrEnum
from typing import NamedTuple


class ExitCode(IntEnum):
    OK = 0
    GATE_FAILED = 1
    USAGE = 2
    BLOCKED = 3


class Failure(StrEnum):
    TOOL_UNAVAILABLE = "tool_unavailable"
    PERMISSION_BLOCKED = "permission_blocked"
    TIMEOUT = "timeout"
    PARTIAL_OUTPUT = "partial_output"
    SCHEMA_MISMATCH = "schema_mismatch"
    SECURITY_BLOCKED = "security_blocked"
    REGRESSION_DETECTED = "regression_detected"


class Policy(NamedTuple):
    retries: int
    remedy: str


POLICIES = {
    Failure.TOOL_UNAVAILABLE: Policy(1, "Install skillfolio again with its dependencies; it installs nothing itself."),
    Failure.PERMISSION_BLOCKED: Policy(0, "Grant access to that path, or choose another, and run again."),
    Failure.TIMEOUT: Policy(1, "Raise stage_timeout_seconds in the settings, or lower --pair-budget."),
    Failure.PARTIAL_OUTPUT: Policy(1, "Check free disk space and memory, then run again."),
    Failure.SCHEMA_MISMATCH: Policy(2, "Run `skillfolio audit --mode weekly`, which rebuilds every artifact."),
    Failure.SECURITY_BLOCKED: Policy(0, "Change what is named here; the same input is refused again."),
    Failure.REGRESSION_DETECTED: Policy(1, "Run again while no skill is being edited. The journal names the evidence."),
}


class SkillfolioError(Exception):
    """An expected error: what is wrong, and what to do next."""

    code = "usage"
    exit_code = ExitCode.USAGE

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


class RefusedLayout(SkillfolioError):
    code = Failure.SECURITY_BLOCKED.value


class StageFailure(SkillfolioError):
    exit_code = ExitCode.BLOCKED

    def __init__(self, failure: Failure, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy or POLICIES[failure].remedy)
        # Pickling, which carries an error out of a process pool, replays these.
        self.args = (failure, cause, remedy)
        self.failure = failure
        self.code = failure.value

    @classmethod
    def from_os_error(cls, error: OSError) -> "StageFailure":
        failure = Failure.PERMISSION_BLOCKED if isinstance(error, PermissionError) else Failure.PARTIAL_OUTPUT
        where = f": {error.filename}" if error.filename else ""
        return cls(failure, f"{error.strerror or error}{where}.")
