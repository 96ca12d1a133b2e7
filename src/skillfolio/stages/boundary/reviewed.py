"""The relation of a pair that a reviewer has read, as far as the files allow it."""

from skillfolio.contracts.judgments import PairReview
from skillfolio.contracts.relations import LINKED, REDUNDANT, Relation
from skillfolio.stages.boundary.cues import broad_and_narrow
from skillfolio.stages.boundary.judge import CLEAR
from skillfolio.stages.boundary.mentions import strongest
from skillfolio.stages.boundary.pair import Pair
from skillfolio.stages.boundary.rules import Judgment

# It ranks a reviewer's answer above the audit's estimates, and below shared text.
_STRENGTH = 0.9


def by_reviewer(pair: Pair, review: PairReview) -> Judgment:
    """A copy without a trace of its original is an overlap, and a link that no line states is no link."""
    said = review.relation
    if said is Relation.VARIANT and pair.overlap.of_smaller >= CLEAR:
        return Judgment(said, _STRENGTH)
    if said is Relation.TRANSLATION and pair.in_two_languages and pair.same_name:
        return Judgment(said, _STRENGTH)
    naming = strongest(pair.namings, "follows" if said is Relation.SEQUENTIAL else None)
    if said in REDUNDANT:
        return Judgment(Relation.OVERLAP, _STRENGTH, naming, same_job=_STRENGTH)
    if said is Relation.SPECIALIZATION:
        return Judgment(said, _STRENGTH, naming, broad_and_narrow(pair)[0].id)
    if said in LINKED and naming is None:
        return Judgment(Relation.DISTINCT, _STRENGTH)
    return Judgment(said, _STRENGTH, naming, naming.skill if naming and said is Relation.SHARED_WORKER else None)


def reviewers_reason(review: PairReview, judgment: Judgment) -> str:
    weakened = f" The files do not show “{review.relation}”." * (review.relation is not judgment.relation)
    return f"The reviewer {review.reviewer} says: {review.reason}{weakened}"
