"""Putting one packet to the owner's program, within the retry budgets."""

import errno
import os
import tempfile
from collections.abc import Sequence

from skillfolio.contracts.failures import Failure
from skillfolio.opinions.answers import Fault, read_answers, reported_error
from skillfolio.opinions.grounding import checked
from skillfolio.opinions.opinion import Reply, View
from skillfolio.opinions.packet import Packet
from skillfolio.opinions.sources import plain
from skillfolio.workers.programs import Finished, run_program
from skillfolio.workers.retries import RetryBudget

# As a shell or `env` reports what it was to start.
_BY_STATUS = {126: Failure.PERMISSION_BLOCKED, 127: Failure.TOOL_UNAVAILABLE}


class Reviewer:
    def __init__(self, argv: Sequence[str], timeout: float) -> None:
        self.argv, self.timeout = argv, timeout
        self.name = plain(os.path.basename(argv[0]), 60)
        self.calls = 0

    def ask(self, packet: Packet) -> Reply:
        """Raises the Fault that spent its budget, unless there is an unverified answer to show."""
        budget, narrow = RetryBudget(), False
        corrections: list[str] = []
        views: dict[str, View] = {}
        while True:
            text, cut = packet.render(narrow=narrow, corrections=corrections)
            try:
                said = read_answers(self._call(text), packet.questions)
            except Fault as fault:
                if not budget.allows_retry_after(fault.failure):
                    if not views:
                        raise
                    break
                narrow |= fault.failure is Failure.TIMEOUT
                corrections = [fault.reason] if fault.failure is Failure.SCHEMA_MISMATCH else corrections
                continue
            # What held the first time stays.
            views = {one.id: checked(said[one.id], one, packet) for one in packet.questions} | {
                name: view for name, view in views.items() if view.verified
            }
            corrections = [f"on {name}, {view.unverified_because}" for name, view in views.items() if not view.verified]
            if not corrections or not budget.allows_retry_after(Failure.REGRESSION_DETECTED):
                break
        if changed := [one.label for one in packet.sources if not one.is_unchanged()]:
            raise Fault(Failure.REGRESSION_DETECTED, f"{changed[0]} changed meanwhile, so no quote can be verified")
        narrowed_by = self.timeout if narrow else None
        return Reply(packet=packet.id, reviewer=self.name, views=(*views.values(),), cut=cut, narrowed_by=narrowed_by)

    def _call(self, text: str) -> str:
        self.calls += 1
        try:
            # An agent takes settings, hooks and skills from its working folder, so that is an empty one.
            with tempfile.TemporaryDirectory(prefix="skillfolio-reviewer-", ignore_cleanup_errors=True) as folder:
                env = os.environ | {"PWD": folder, "OLDPWD": folder}
                finished = run_program(self.argv, timeout=self.timeout, stdin=text, cwd=folder, env=env)
        except OSError as error:
            raise Fault(Failure.PARTIAL_OUTPUT, f"its temporary files failed ({error.strerror})") from None
        if fault := _fault_of(finished):
            raise fault
        return finished.stdout


def _fault_of(finished: Finished) -> Fault | None:
    if finished.ending == "not-started":
        denied = os.strerror(errno.EACCES) in finished.fault
        return Fault(Failure.PERMISSION_BLOCKED if denied else Failure.TOOL_UNAVAILABLE, f"it {finished.fault}")
    if finished.status is None:
        return Fault(
            Failure.TIMEOUT if finished.ending == "timeout" else Failure.PARTIAL_OUTPUT, f"it {finished.fault}"
        )
    if not finished.ok:
        # All of it is redacted before its end is taken.
        words = plain(reported_error(finished.stdout) or finished.stderr or finished.stdout, 2_000_000)
        ending = f": {'…' * (len(words) > 200)}{words[-200:]}" if words else ""
        failure = _BY_STATUS.get(finished.status, Failure.PARTIAL_OUTPUT)
        return Fault(failure, f"it ended with status {finished.status}{ending}")
    return None if finished.stdout.strip() else Fault(Failure.PARTIAL_OUTPUT, "it printed nothing")
