"""Opinions that were given before, in the workbench's cache."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from pydantic import ValidationError

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.opinions import Opinion, ReviewerReply, Side, Topic
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.cache import Cache
from skillfolio.workbench.workbench import Workbench


def pair_topic(pair: tuple[str, str], findings: VerifiedAnalysis) -> Topic:
    """The skills' hashes say which is A, so a move or a new label changes nothing."""
    a, b = sorted((findings.skills[skill] for skill in pair), key=lambda skill: skill.hash)
    sides = {"A": Side(a.id, a.path), "B": Side(b.id, b.path)}
    return Topic("pair", f"{a.id} (A) and {b.id} (B)", sides, digest([a.hash, b.hash]))


def key_of(packet: str, argv: Sequence[str]) -> str:
    return digest([packet, [ascii(word) for word in argv]])


class OpinionCache:
    def __init__(self, workbench: Workbench) -> None:
        self._workbench, self._cache = workbench, Cache(workbench.path, "opinions")

    def read(self, keys: Iterable[str]) -> dict[str, ReviewerReply]:
        replies = {}
        for key, data in self._cache.read(set(keys)):
            with suppress(ValidationError):
                replies[key] = ReviewerReply.model_validate_json(data)
        return replies

    def keep(self, reply: ReviewerReply, *keys: str) -> None:
        with self._workbench.writing(lambda _: None):
            self._cache.write(dict.fromkeys(keys, reply.model_dump_json().encode()))

    def beside(self, proposals: Sequence[Proposal], findings: VerifiedAnalysis) -> dict[str, list[Opinion]]:
        """By proposal, the newest opinion on each of its pairs, while both skills have the same hash. No call."""
        if not any((self._workbench.path / "cache").glob("opinions-*")):
            return {proposal.id: [] for proposal in proposals}
        topics = {
            proposal.id: {
                topic.key: topic for topic in (pair_topic(edge.pair, findings) for edge in findings.evidence(proposal))
            }
            for proposal in proposals
        }
        replies = self.read(key for by_key in topics.values() for key in by_key)
        return {
            name: [Opinion(topic, replies[key], cached=True) for key, topic in by_key.items() if key in replies]
            for name, by_key in topics.items()
        }
