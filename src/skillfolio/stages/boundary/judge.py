"""One relation for a pair. Rules settle the plain cases and say which relations the evidence allows;
a model chooses among those."""

from typing import NamedTuple

from skillfolio.contracts.analysis import Naming
from skillfolio.contracts.relations import Relation
from skillfolio.stages.boundary.cues import a_is_broader, cues
from skillfolio.stages.boundary.model import likelihoods
from skillfolio.stages.boundary.naming import strongest
from skillfolio.stages.boundary.pair import Pair

# A body with fewer runs of three words says too little to be compared.
LEAST_BODY = 10


class Judgment(NamedTuple):
    relation: Relation
    strength: float
    naming: Naming | None = None
    lead: str | None = None


def judge(pair: Pair) -> Judgment:
    candidate, naming = pair.candidate, strongest(pair.namings)
    if naming and naming.role == "redirects":
        return Judgment(Relation.VARIANT, 1, naming)
    if min(candidate.overlap.in_a, candidate.overlap.in_b) < LEAST_BODY:
        alike = candidate.signals.same_name or candidate.signals.purpose >= 0.7
        return Judgment(Relation.UNDETERMINED if alike else Relation.DISTINCT, 0.5)
    odds = likelihoods(cues(pair))
    relation = max(_allowed(pair), key=odds.__getitem__)
    lead = None
    if relation is Relation.SPECIALIZATION:
        lead = candidate.a if a_is_broader(candidate) else candidate.b
    elif relation is Relation.SHARED_WORKER and naming:
        lead = naming.skill
    elif relation is Relation.SEQUENTIAL:
        naming = strongest(pair.namings, "follows")
    return Judgment(relation, round(odds[relation], 2), naming, lead)


def _allowed(pair: Pair) -> list[Relation]:
    named = any(naming.role != "excludes" for naming in pair.namings)
    allowed = {
        Relation.DISTINCT: True,
        Relation.TRANSLATION: pair.in_two_languages,
        Relation.VARIANT: True,
        Relation.OVERLAP: True,
        Relation.SIBLING: True,
        Relation.SPECIALIZATION: True,
        Relation.SEQUENTIAL: named,
        Relation.SHARED_WORKER: named,
    }
    return [relation for relation, possible in allowed.items() if possible]
