"""A run's packets: answered from the cache, sent up to the cap, or only drawn up."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from skillfolio.contracts.failures import Failure, SkillfolioError
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.opinions.answers import Fault
from skillfolio.opinions.opinion import Consultation, Drawn, Opinion, Reply
from skillfolio.opinions.packet import Packet
from skillfolio.opinions.reviewer import Reviewer
from skillfolio.opinions.shelf import Shelf, key_of
from skillfolio.opinions.sources import plain
from skillfolio.workbench.files import write_atomically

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
    for one in packets:
        result.packets += 1
        if isinstance(one, Problem):
            result.not_sent += 1
            result.problems.append(one)
        else:
            yield one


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
    def __init__(self, reviewer: Reviewer, shelf: Shelf | None, cap: int, progress: Callable[[str], None]) -> None:
        self._reviewer, self._shelf, self._cap, self._progress = reviewer, shelf, cap, progress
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

    def _cached(self, packet: Packet) -> Reply | None:
        # A skill that was never asked about needs no look-up, so a packet over the cap is not even put together.
        if not (self._shelf and self._shelf.read([packet.topic.key])):
            return None
        key = key_of(packet.id, self._reviewer.argv)
        reply = self._shelf.read([key]).get(key)
        has_more_time = reply and reply.narrowed_by and self._reviewer.timeout > reply.narrowed_by
        return None if has_more_time else reply

    def _ask(self, packet: Packet) -> Reply | None:
        result, name = self._result, self._reviewer.name
        result.sent += 1
        self._progress(f"Asking {name}: packet {result.sent} of at most {self._cap}")
        try:
            reply = self._reviewer.ask(packet)
        except Fault as fault:
            result.failed += 1
            self._failures_in_a_row += _FAILURES_IN_A_ROW if fault.failure in _OF_THE_PROGRAM else 1
            said = f"The reviewer {name} gave no opinion: {plain(fault.reason, 400).rstrip('.')}."
            message = f"{said} {_REMEDIES.get(fault.failure, _TRY_BY_HAND)}"
            path = next(iter(packet.topic.sides.values())).path
            result.problems.append(Problem(path=path, code=fault.failure.value, message=message))
            return None
        self._failures_in_a_row = 0
        return reply

    def _keep(self, reply: Reply, *keys: str) -> None:
        if not (self._shelf and self._can_keep):
            return
        try:
            self._shelf.keep(reply, *keys)
        except (OSError, SkillfolioError) as error:
            self._can_keep = False
            message = f"Opinions could not be kept in the workbench ({plain(str(error), 200)})."
            self._result.problems.append(Problem(path="", code="reviewer-not-cached", message=message))
