"""A reviewer's answers on pairs, as an input of the boundary stage."""

from functools import cached_property
from typing import NamedTuple

from skillfolio.contracts.base import Contract, Payload, Sha256
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.relations import Relation


class QuotedLine(NamedTuple):
    """Words from a line of a SKILL.md, masked as the reviewer saw them."""

    skill_hash: str
    line: int
    text: str


class PairReview(Contract):
    """It names its skills by their hashes, so it holds until either changes."""

    # In ascending order.
    hashes: tuple[Sha256, Sha256]
    reviewer: str
    relation: Relation
    reason: str
    quotes: tuple[QuotedLine, ...]


class Judgments(Payload):
    kind = "judgments"
    producer = "reviewer"

    reviews: tuple[PairReview, ...] = ()

    @cached_property
    def _by_hashes(self) -> dict[tuple[str, ...], PairReview]:
        return {review.hashes: review for review in self.reviews}

    def on(self, a: SkillRecord, b: SkillRecord) -> PairReview | None:
        return self._by_hashes.get(tuple(sorted((a.hash, b.hash))))

    def pairs_in(self, manifest: Manifest) -> dict[tuple[str, str], PairReview]:
        """Return the reviews that still hold, by their skills. The first of identical copies stands for all."""
        ids = {skill.hash: skill.id for skill in reversed(manifest.skills)}
        held = (review for review in self.reviews if all(digest in ids for digest in review.hashes))
        return {(ids[review.hashes[0]], ids[review.hashes[1]]): review for review in held}
