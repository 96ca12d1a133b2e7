"""One relation for a pair. Rules settle plain cases and say what the evidence allows; a model chooses within that."""

from operator import lt
from typing import NamedTuple

from skillfolio.contracts.analysis import Naming
from skillfolio.contracts.relations import Relation
from skillfolio.stages.boundary.cues import broad_and_narrow, descent_cues, job_cues, translation_cues
from skillfolio.stages.boundary.model import Model
from skillfolio.stages.boundary.naming import strongest
from skillfolio.stages.boundary.pair import Pair
from skillfolio.stages.boundary.subjects import is_reworded, subjects_differ
from skillfolio.text.purpose import affixes, stated_terms, subject_of, subjects_of, version_in_name

# A body with fewer runs of three words says too little to be compared.
LEAST_BODY = 10
# Shares of the shorter text. Less than a trace is chance; from a clear share on, descent needs no other sign.
TRACE, CLEAR, MUCH, NEARLY_ALL = 0.012, 0.15, 0.45, 0.8
# A wrong "duplicate" costs more than a missed one.
COPY_FROM, _SURE = 0.55, 0.8
_ON_TOPIC, _SAME_GROUND = 0.15, 0.3
_LARGE_BLOCK = 200
_UNLIKE = 0.45


class Judgment(NamedTuple):
    relation: Relation
    strength: float
    naming: Naming | None = None
    lead: str | None = None


def judge(pair: Pair, model: Model) -> Judgment:
    return by_rule(pair) or _as_copy(pair, model) or _by_job(pair, model)


def by_rule(pair: Pair) -> Judgment | None:
    overlap, signals, naming = pair.overlap, pair.signals, strongest(pair.namings)
    if naming and naming.role == "redirects":
        return Judgment(Relation.VARIANT, 1, naming)
    if min(overlap.in_a, overlap.in_b) < LEAST_BODY:
        alike = pair.same_name or signals.purpose >= 0.8
        return Judgment(Relation.UNDETERMINED if alike else Relation.DISTINCT, 0.5)
    if overlap.of_smaller < MUCH or pair.in_two_languages:
        return None
    alike = signals.wording >= 0.5 or pair.a.description == pair.b.description
    # Under two unlike descriptions, boilerplate is only a footer that both were given.
    telling = alike or pair.same_name or overlap.of_smaller - signals.boilerplate >= MUCH
    if not telling:
        return None
    if pair.a.name != pair.b.name and subjects_differ(*pair.profiles, signals.wording):
        if alike and is_reworded(*pair.profiles):
            return Judgment(Relation.VARIANT, 0.8)
        return Judgment(Relation.SIBLING, 0.9, naming) if overlap.of_larger >= MUCH else None
    if _are_placeholders(pair):
        return Judgment(Relation.UNDETERMINED, 0.5)
    same_aim = pair.a.description == pair.b.description or (pair.same_name and alike)
    return Judgment(Relation.VARIANT, 1) if overlap.of_larger >= NEARLY_ALL or same_aim else None


def _are_placeholders(pair: Pair) -> bool:
    """Two names over a few lines that many skills have, and that speak of neither."""
    ours, theirs = subjects_of(pair.a.name, pair.b.name)
    short_and_common = max(pair.overlap[1:]) < _LARGE_BLOCK and pair.signals.boilerplate >= MUCH
    said = stated_terms(pair.a.description) | stated_terms(pair.b.description)
    return short_and_common and bool(ours - theirs and theirs - ours) and said.isdisjoint(ours ^ theirs)


def _as_copy(pair: Pair, model: Model) -> Judgment | None:
    share, signals = pair.overlap.of_smaller, pair.signals
    if pair.in_two_languages:
        relation, question, cues = Relation.TRANSLATION, "translation", translation_cues(pair)
        if not pair.same_name and signals.shape < 0.7:
            return None
        # Hardly any two skills have the very same blocks in the very same order.
        if (
            signals.shape >= 0.88
            and signals.code >= 0.6
            and not pair.namings
            and cues["a subject that only one has"] < 0.3
        ):
            return Judgment(relation, 0.9)
    elif share >= (TRACE if subject_of(pair.a.name) & subject_of(pair.b.name) else CLEAR):
        relation, question, cues = Relation.VARIANT, "descent", descent_cues(pair)
    else:
        return None
    likelihood = model.likelihoods(question, cues)[relation]
    if likelihood < COPY_FROM or (relation is Relation.VARIANT and _fills_one_template(pair, likelihood)):
        return None
    return Judgment(relation, round(likelihood, 2))


def _fills_one_template(pair: Pair, likelihood: float) -> bool:
    """Names such as excel-to-md and pdf-to-md take more than a likely descent to make copies."""
    ours, theirs = subjects_of(pair.a.name, pair.b.name)
    one_term_each = len(ours - theirs) == len(theirs - ours) == 1 and bool(ours & theirs)
    return one_term_each and (likelihood < _SURE or subjects_differ(*pair.profiles, pair.signals.wording))


def _by_job(pair: Pair, model: Model) -> Judgment:
    if _merely_mentioned(pair):
        return Judgment(Relation.DISTINCT, 1, strongest(pair.namings, "excludes"))
    odds = _with_narrowing(model.likelihoods("job", job_cues(pair)), pair)
    allowed = _allowed(pair)
    if _named_as_versions(pair) and pair.signals.topics >= _SAME_GROUND and Relation.OVERLAP in allowed:
        return Judgment(Relation.OVERLAP, 0.9)
    relation = max(allowed, key=lambda one: odds[one] * _leaning(one, pair))
    naming = strongest(pair.namings, {Relation.SEQUENTIAL: "follows", Relation.DISTINCT: "excludes"}.get(relation))
    lead = broad_and_narrow(pair)[0].id if relation is Relation.SPECIALIZATION else None
    if relation is Relation.SHARED_WORKER and naming:
        lead = naming.skill
    return Judgment(relation, round(odds[relation], 2), naming, lead)


def _merely_mentioned(pair: Pair) -> bool:
    """A "see also" between unlike skills is a third of all candidates, and needs no model."""
    signals = pair.signals
    unlike = signals.purpose + signals.lead + signals.topics + signals.boilerplate < _UNLIKE and signals.name < 0.6
    return unlike and all(naming.role in {"mentions", "excludes"} for naming in pair.namings)


def _leaning(relation: Relation, pair: Pair) -> float:
    """What a skill says of another in so many words outweighs a close call, and a wrong overlap costs trust."""
    said = {Relation.SEQUENTIAL: "follows", Relation.SHARED_WORKER: "requires"}.get(relation)
    if any(naming.role == said for naming in pair.namings):
        return 1.6
    return 0.9 if relation is Relation.OVERLAP else 1


def _with_narrowing(odds: dict[Relation, float], pair: Pair) -> dict[Relation, float]:
    """Where the names say that one is narrower, only the bodies can show that it is not."""
    if not lt(*subjects_of(*(skill.name for skill in broad_and_narrow(pair)))):
        return odds
    moved = odds[Relation.OVERLAP] * (0.15 if pair.signals.topics >= _SAME_GROUND else 0.7)
    return odds | {
        Relation.OVERLAP: odds[Relation.OVERLAP] - moved,
        Relation.SPECIALIZATION: odds[Relation.SPECIALIZATION] + moved,
    }


def _named_as_versions(pair: Pair) -> bool:
    """A `-v2` or a `-beta` that was written afresh still has its predecessor's job."""
    return pair.same_name and version_in_name(pair.a.name) != version_in_name(pair.b.name)


def _allowed(pair: Pair) -> list[Relation]:
    signals = pair.signals
    roles = {naming.role for naming in pair.namings}
    # A name alone shows no common job. Across languages, the words of two bodies cannot be compared.
    on_topic = signals.topics >= _ON_TOPIC or pair.in_two_languages
    names_meet = max(pair.a_in_b.name_in_purpose, pair.b_in_a.name_in_purpose) > 0
    templated = pair.overlap.of_smaller >= TRACE or signals.template + signals.headings >= 0.4
    # A footer that a collection gives all its skills makes no family.
    kin = affixes(pair.a.name) & affixes(pair.b.name) or max(signals.wording, signals.lead, signals.phrases) >= 0.2
    allowed = {
        Relation.DISTINCT: True,
        # One that sends some requests to the other has said that their jobs differ.
        Relation.OVERLAP: on_topic and names_meet and "excludes" not in roles,
        Relation.SIBLING: templated and bool(kin or pair.overlap.shared >= _LARGE_BLOCK),
        Relation.SPECIALIZATION: on_topic or (names_meet and not pair.same_name),
        Relation.SEQUENTIAL: bool(roles & {"follows", "calls", "requires"}),
        Relation.SHARED_WORKER: bool(roles - {"excludes"}),
    }
    return [relation for relation, possible in allowed.items() if possible]
