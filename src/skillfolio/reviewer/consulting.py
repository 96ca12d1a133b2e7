"""Send packets to the reviewer: up to a cap, several at once, and none that was answered before."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path

from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.opinions import Consultation, Drawn, Opinion, ReviewerReply
from skillfolio.contracts.paths import to_text
from skillfolio.reviewer.answers import BadAnswer
from skillfolio.reviewer.cache import OpinionCache, key_of
from skillfolio.reviewer.packet import Packet, plain
from skillfolio.reviewer.program import Reviewer
from skillfolio.text.display import counted
from skillfolio.workbench.files import write_atomically

AT_ONCE = 4
_BYTES_A_TOKEN = 4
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
    """One command's use of the reviewer. The cap and the counts in `result` cover all of its rounds."""

    def __init__(
        self,
        reviewer: Reviewer,
        opinion_cache: OpinionCache | None,
        cap: int,
        progress: Callable[[str], None],
        tell: Callable[[str], None],
    ) -> None:
        self._reviewer, self._opinion_cache, self.progress, self._tell = reviewer, opinion_cache, progress, tell
        self.cap = cap
        self.result = Consultation(reviewer.name, cap)
        self._failures_in_a_row = 0
        self._can_keep = True

    def on(self, packets: Iterable[Packet | Problem], most: int | None = None) -> list[Opinion]:
        """Return the opinions in the order of their packets, of which at most `most` are sent.

        What is cached costs nothing against the cap, so the next run goes on where this one stopped.
        """
        result, room = self.result, self.cap - self.result.sent
        room = room if most is None else min(room, most)
        opinions: dict[int, Opinion] = {}
        waiting: list[tuple[int, Packet]] = []
        for at, packet in enumerate(_counted(packets, result)):
            if reply := self._cached(packet):
                result.cached += 1
                opinions[at] = Opinion(packet.topic, reply, cached=True)
                # `show` gives the opinion of the reviewer that was asked last.
                if packet.topic.kind == "pair":
                    self._keep(reply, packet.topic.key)
            elif self._has_given_up:
                result.not_sent += 1
            elif len(waiting) >= room:
                result.over_cap += 1
            else:
                waiting.append((at, packet))
        if waiting:
            opinions |= self._send(waiting)
        found = [opinions[at] for at in sorted(opinions)]
        result.opinions += found
        return found

    def require(self, packets: Sequence[Packet]) -> list[ReviewerReply]:
        """Return a reply to every packet, for a command that cannot go on without them."""
        known = len(self.result.problems)
        if len(opinions := self.on(packets)) == len(packets):
            return [opinion.reply for opinion in opinions]
        for problem in self.result.problems[known:]:
            if problem.code in {*Failure}:
                raise StageFailure(Failure(problem.code), problem.message, "No skill has changed.")
        raise SkillfolioError(f"This needs more than {counted(self.cap, 'packet')}.", "Raise --max-packets.")

    @property
    def _has_given_up(self) -> bool:
        return self._failures_in_a_row >= _FAILURES_IN_A_ROW

    def _send(self, waiting: Sequence[tuple[int, Packet]]) -> dict[int, Opinion]:
        """Each answer is cached as it arrives, so Ctrl-C loses only the calls that are running."""
        result, reviewer, queue = self.result, self._reviewer, deque(waiting)
        tokens = sum(len(packet.whole.text.encode()) for _, packet in waiting) // _BYTES_A_TOKEN
        self._tell(f"Sending {counted(len(waiting), 'packet')} to {reviewer.name}, about {tokens:,} tokens.")
        running: dict[Future[ReviewerReply], tuple[int, Packet]] = {}
        opinions: dict[int, Opinion] = {}
        with ThreadPoolExecutor(AT_ONCE) as pool:
            try:
                while running or (queue and not self._has_given_up):
                    self.progress(f"Asking {reviewer.name}: {len(opinions):,} of {len(waiting):,} answered")
                    # One at a time until the program has shown that it works.
                    width = AT_ONCE if opinions and not self._failures_in_a_row else 1
                    while queue and len(running) < width and not self._has_given_up:
                        result.sent += 1
                        entry = queue.popleft()
                        running[pool.submit(reviewer.ask, entry[1])] = entry
                    for done in wait(running, return_when=FIRST_COMPLETED).done:
                        at, packet = running.pop(done)
                        if reply := self._collect(done, packet):
                            opinions[at] = Opinion(packet.topic, reply, cached=False)
            finally:
                if running:
                    reviewer.stop.set()
        result.not_sent += len(queue)
        result.calls, result.tokens = len(reviewer.sent), sum(reviewer.sent) // _BYTES_A_TOKEN
        return opinions

    def _cached(self, packet: Packet) -> ReviewerReply | None:
        # A skill that was never asked about needs no look-up, so a packet over the cap is not even put together.
        if not (self._opinion_cache and self._opinion_cache.read([packet.topic.key])):
            return None
        key = key_of(packet.id, self._reviewer.argv)
        reply = self._opinion_cache.read([key]).get(key)
        has_more_time = reply and reply.narrowed_by and self._reviewer.timeout > reply.narrowed_by
        return None if has_more_time else reply

    def _collect(self, call: Future[ReviewerReply], packet: Packet) -> ReviewerReply | None:
        result, name = self.result, self._reviewer.name
        try:
            reply = call.result()
        except BadAnswer as fault:
            result.failed += 1
            self._failures_in_a_row += _FAILURES_IN_A_ROW if fault.failure in _OF_THE_PROGRAM else 1
            said = f"The reviewer {name} gave no opinion: {plain(fault.reason, 400).rstrip('.')}."
            message = f"{said} {_REMEDIES.get(fault.failure, _TRY_BY_HAND)}"
            path = next((side.path for side in packet.topic.sides.values()), "")
            result.problems.append(Problem(path=path, code=fault.failure.value, message=message))
            return None
        self._failures_in_a_row = 0
        self._keep(reply, key_of(packet.id, self._reviewer.argv), packet.topic.key)
        return reply

    def _keep(self, reply: ReviewerReply, *keys: str) -> None:
        if not (self._opinion_cache and self._can_keep):
            return
        try:
            self._opinion_cache.keep(reply, *keys)
        except (OSError, SkillfolioError) as error:
            self._can_keep = False
            message = f"Opinions could not be kept in the workbench ({plain(str(error), 200)})."
            self.result.problems.append(Problem(path="", code="reviewer-not-cached", message=message))
