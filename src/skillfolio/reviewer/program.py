"""The owner's program as a reviewer: one packet, its calls, and the retry budgets."""

import errno
import os
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillfolio.contracts.failures import Failure
from skillfolio.contracts.opinions import Assessment, ReviewerReply
from skillfolio.reviewer.answers import BadAnswer, checked, read_answers, reported_error
from skillfolio.reviewer.command import read_command
from skillfolio.reviewer.packet import ROOM, Packet, plain
from skillfolio.workers.process import RetryBudget
from skillfolio.workers.programs import Finished, run_program

# As a shell or `env` reports what it was to start.
_BY_STATUS = {126: Failure.PERMISSION_BLOCKED, 127: Failure.TOOL_UNAVAILABLE}


class Reviewer:
    def __init__(self, argv: Sequence[str], timeout: float) -> None:
        self.argv, self.timeout = argv, timeout
        self._command = read_command(argv)
        self.name = plain(self._command.name, 60)
        # For each call, the bytes that it sent. Threads append to it.
        self.sent: list[int] = []
        # Setting it ends the calls that are running.
        self.stop = threading.Event()

    def ask(self, packet: Packet) -> ReviewerReply:
        """If a short excerpt does not settle a question, the reviewer gets as much as a packet holds."""
        reply = self._ask(packet)
        if packet.room < ROOM and reply.cut and not reply.narrowed_by and _is_unsure(reply, packet):
            return self._ask(replace(packet, room=ROOM)).model_copy(update={"packet": packet.id})
        return reply

    def _ask(self, packet: Packet) -> ReviewerReply:
        """Raises the BadAnswer that spent its budget, unless there is an unverified answer to show."""
        budget, narrow = RetryBudget(), False
        corrections: list[str] = []
        views: dict[str, Assessment] = {}
        while True:
            text, cut = packet.render(narrow=narrow, corrections=corrections)
            try:
                said = read_answers(self._call(text), packet.questions)
            except BadAnswer as fault:
                if not budget.allows_retry_after(fault.failure):
                    if not views:
                        raise
                    break
                narrow |= fault.failure is Failure.TIMEOUT
                corrections = [fault.reason] if fault.failure is Failure.SCHEMA_MISMATCH else corrections
                continue
            # What held the first time stays.
            views = {question.id: checked(said[question.id], question, packet) for question in packet.questions} | {
                name: view for name, view in views.items() if view.verified
            }
            corrections = [f"on {name}, {view.unverified_because}" for name, view in views.items() if not view.verified]
            if not corrections or not budget.allows_retry_after(Failure.REGRESSION_DETECTED):
                break
        if changed := [file.label for file in packet.sources if not file.is_unchanged()]:
            raise BadAnswer(Failure.REGRESSION_DETECTED, f"{changed[0]} changed meanwhile, so no quote can be verified")
        narrowed_by = self.timeout if narrow else None
        return ReviewerReply(
            packet=packet.id, reviewer=self.name, views=(*views.values(),), cut=cut, narrowed_by=narrowed_by
        )

    def _call(self, text: str) -> str:
        size = 0
        try:
            with tempfile.TemporaryDirectory(prefix="skillfolio-reviewer-", ignore_cleanup_errors=True) as scratch:
                # An agent takes settings, hooks and skills from its working folder, so that is an empty one.
                (folder := Path(scratch, "empty")).mkdir()
                argv, variables = self._command.launch(Path(scratch))
                env = os.environ | variables | {"PWD": str(folder), "OLDPWD": str(folder)}
                stdin = self._command.spelled(text)
                finished = run_program(argv, timeout=self.timeout, stdin=stdin, cwd=folder, env=env, stop=self.stop)
            size = 0 if finished.ending == "not-started" else len(text.encode())
        except OSError as error:
            raise BadAnswer(Failure.PARTIAL_OUTPUT, f"its temporary files failed ({error.strerror})") from None
        finally:
            self.sent.append(size)
        if fault := _fault_of(finished):
            raise fault
        return finished.stdout


def _is_unsure(reply: ReviewerReply, packet: Packet) -> bool:
    unsure = {(question.id, [*question.verdicts][-1]) for question in packet.questions}
    return any((view.question, view.verdict) in unsure for view in reply.views)


def _fault_of(finished: Finished) -> BadAnswer | None:
    if finished.ending == "not-started":
        denied = os.strerror(errno.EACCES) in finished.fault
        return BadAnswer(Failure.PERMISSION_BLOCKED if denied else Failure.TOOL_UNAVAILABLE, f"it {finished.fault}")
    if finished.status is None:
        return BadAnswer(
            Failure.TIMEOUT if finished.ending == "timeout" else Failure.PARTIAL_OUTPUT, f"it {finished.fault}"
        )
    if not finished.ok:
        # All of it is redacted before its end is taken.
        words = plain(reported_error(finished.stdout) or finished.stderr or finished.stdout, 2_000_000)
        ending = f": {'…' * (len(words) > 200)}{words[-200:]}" if words else ""
        failure = _BY_STATUS.get(finished.status, Failure.PARTIAL_OUTPUT)
        return BadAnswer(failure, f"it ended with status {finished.status}{ending}")
    return None if finished.stdout.strip() else BadAnswer(Failure.PARTIAL_OUTPUT, "it printed nothing")
