"""Send packets to the owner's program, up to a cap and within the retry budgets."""

import errno
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from skillfolio.contracts.failures import Failure, SkillfolioError
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.opinions import Assessment, Consultation, Drawn, Opinion, ReviewerReply
from skillfolio.contracts.paths import to_text
from skillfolio.reviewer.answers import BadAnswer, checked, read_answers, reported_error
from skillfolio.reviewer.cache import OpinionCache, key_of
from skillfolio.reviewer.packet import Packet, plain
from skillfolio.workbench.files import write_atomically
from skillfolio.workers.process import RetryBudget
from skillfolio.workers.programs import Finished, run_program

# As a shell or `env` reports what it was to start.
_BY_STATUS = {126: Failure.PERMISSION_BLOCKED, 127: Failure.TOOL_UNAVAILABLE}


class Reviewer:
    def __init__(self, argv: Sequence[str], timeout: float) -> None:
        self.argv, self.timeout = argv, timeout
        self.name = plain(os.path.basename(argv[0]), 60)
        self.calls = 0

    def ask(self, packet: Packet) -> ReviewerReply:
        """Raises the Fault that spent its budget, unless there is an unverified answer to show."""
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
        self.calls += 1
        try:
            # An agent takes settings, hooks and skills from its working folder, so that is an empty one.
            with tempfile.TemporaryDirectory(prefix="skillfolio-reviewer-", ignore_cleanup_errors=True) as folder:
                env = os.environ | {"PWD": folder, "OLDPWD": folder}
                finished = run_program(self.argv, timeout=self.timeout, stdin=text, cwd=folder, env=env)
        except OSError as error:
            raise BadAnswer(Failure.PARTIAL_OUTPUT, f"its temporary files failed ({error.strerror})") from None
        if fault := _fault_of(finished):
            raise fault
        return finished.stdout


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


# A program that is logged out or out of credit fails every packet alike.
_FAILURES_IN_A_ROW = 3
_OF_THE_PROGRAM = {Failure.TOOL_UNAVAILABLE, Failure.PERMISSION_BLOCKED}
_REMEDIES = {
    Failure.TOOL_UNAVAILABLE: "Install it, or give its full path.",
    Failure.PERMISSION_BLOCKED: "Make it executable, or name its interpreter first.",
    Failure.TIMEOUT: "Raise --reviewer-timeout.",
    Failure.REGRESSION_DETECTED: "Ask again while no skill is being edited.",
}
_TRY_BY_HAND = "To try it by hand, write the packets with --packets DIR and give it one on standard input."


def _counted(packets: Iterable[Packet | Problem], result: Consultation) -> Iterator[Packet]:
    for problem in packets:
        result.packets += 1
        if isinstance(problem, Problem):
            result.not_sent += 1
            result.problems.append(problem)
        else:
            yield problem


def draw_up(packets: Iterable[Packet | Problem], folder: Path | None, cap: int | None) -> Consultation:
    result = Consultation(None, cap)
    for packet in _counted(packets, result):
        if cap is not None and len(result.drawn) >= cap:
            result.over_cap += 1
            continue
        file = folder / f"{packet.topic.kind}-{packet.id[:12]}.json" if folder else None
        if file:
            write_atomically(file, packet.whole.text.encode())
        result.drawn.append(Drawn(packet.id, packet.topic, packet.whole.text, to_text(file) if file else None))
    return result


class Consulting:
    def __init__(
        self, reviewer: Reviewer, opinion_cache: OpinionCache | None, cap: int, progress: Callable[[str], None]
    ) -> None:
        self._reviewer, self._opinion_cache, self._cap, self._progress = reviewer, opinion_cache, cap, progress
        self._result = Consultation(reviewer.name, cap)
        self._failures_in_a_row = 0
        self._can_keep = True

    def on(self, packets: Iterable[Packet | Problem]) -> Consultation:
        """What is cached costs nothing against the cap, so the next run goes on where this one stopped."""
        result = self._result
        for packet in _counted(packets, result):
            if reply := self._cached(packet):
                result.cached += 1
                result.opinions.append(Opinion(packet.topic, reply, cached=True))
                # `show` gives the opinion of the reviewer that was asked last.
                if packet.topic.kind == "pair":
                    self._keep(reply, packet.topic.key)
            elif self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                result.not_sent += 1
            elif result.sent >= self._cap:
                result.over_cap += 1
            elif reply := self._ask(packet):
                result.opinions.append(Opinion(packet.topic, reply, cached=False))
                self._keep(reply, key_of(packet.id, self._reviewer.argv), packet.topic.key)
        result.calls = self._reviewer.calls
        return result

    def _cached(self, packet: Packet) -> ReviewerReply | None:
        # A skill that was never asked about needs no look-up, so a packet over the cap is not even put together.
        if not (self._opinion_cache and self._opinion_cache.read([packet.topic.key])):
            return None
        key = key_of(packet.id, self._reviewer.argv)
        reply = self._opinion_cache.read([key]).get(key)
        has_more_time = reply and reply.narrowed_by and self._reviewer.timeout > reply.narrowed_by
        return None if has_more_time else reply

    def _ask(self, packet: Packet) -> ReviewerReply | None:
        result, name = self._result, self._reviewer.name
        result.sent += 1
        self._progress(f"Asking {name}: packet {result.sent} of at most {self._cap}")
        try:
            reply = self._reviewer.ask(packet)
        except BadAnswer as fault:
            result.failed += 1
            self._failures_in_a_row += _FAILURES_IN_A_ROW if fault.failure in _OF_THE_PROGRAM else 1
            said = f"The reviewer {name} gave no opinion: {plain(fault.reason, 400).rstrip('.')}."
            message = f"{said} {_REMEDIES.get(fault.failure, _TRY_BY_HAND)}"
            path = next(iter(packet.topic.sides.values())).path
            result.problems.append(Problem(path=path, code=fault.failure.value, message=message))
            return None
        self._failures_in_a_row = 0
        return reply

    def _keep(self, reply: ReviewerReply, *keys: str) -> None:
        if not (self._opinion_cache and self._can_keep):
            return
        try:
            self._opinion_cache.keep(reply, *keys)
        except (OSError, SkillfolioError) as error:
            self._can_keep = False
            message = f"Opinions could not be kept in the workbench ({plain(str(error), 200)})."
            self._result.problems.append(Problem(path="", code="reviewer-not-cached", message=message))
