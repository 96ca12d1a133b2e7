"""What a reviewer said, once it has been checked and made fit to show."""

from dataclasses import dataclass, field
from typing import NamedTuple

from skillfolio.contracts.base import Contract
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.packets import PacketKind


class Side(NamedTuple):
    """A skill in a packet."""

    # Its id in an audit, else its name.
    name: str
    path: str


class Topic(NamedTuple):
    kind: PacketKind
    title: str
    # By the word that the packet calls each skill. None of this is sent, so a skill may move and keep its opinion.
    sides: dict[str, Side]
    # Of the skills' hashes. The newest opinion on them is found under it, without the packet or the command.
    key: str


class Quote(Contract):
    side: str
    file: str
    line: int
    text: str


class Assessment(Contract):
    """The answer to one question."""

    question: str
    verdict: str
    reason: str
    suggestion: str = ""
    # What the question asked it to write, with secrets masked. Its reader checks it.
    text: str = ""
    # Empty unless every one of them holds.
    quotes: tuple[Quote, ...] = ()
    unverified_because: str = ""

    @property
    def verified(self) -> bool:
        return not self.unverified_because


class ReviewerReply(Contract):
    """As it is cached."""

    packet: str
    # The program's name alone, since its arguments may hold a key.
    reviewer: str
    views: tuple[Assessment, ...]
    # Whether the packet left lines or files out.
    cut: bool
    # The time limit that made it narrower, if one did.
    narrowed_by: float | None = None


class Opinion(NamedTuple):
    topic: Topic
    reply: ReviewerReply
    cached: bool


class Drawn(NamedTuple):
    """A packet that was only printed or written."""

    id: str
    topic: Topic
    text: str
    file: str | None


@dataclass
class Consultation:
    """Each packet counts once: as cached, sent, over the cap, not sent or drawn."""

    # None where nothing was to be called.
    reviewer: str | None
    cap: int | None
    packets: int = 0
    cached: int = 0
    sent: int = 0
    over_cap: int = 0
    not_sent: int = 0
    # Of those that were sent.
    failed: int = 0
    calls: int = 0
    # An estimate, of all that was sent.
    tokens: int = 0
    opinions: list[Opinion] = field(default_factory=list)
    drawn: list[Drawn] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
