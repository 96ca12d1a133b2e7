"""One relation for a pair. Rules settle plain cases and say what the evidence allows; a model chooses within that."""

from collections.abc import Mapping, Sequence

from skillfolio.contracts.relations import Relation
from skillfolio.stages.boundary.cues import (
    broad_and_narrow,
    descent_cues,
    relation_cues,
    same_job_cues,
    translation_cues,
)
from skillfolio.stages.boundary.mentions import strongest
from skillfolio.stages.boundary.model import Model
from skillfolio.stages.boundary.pair import Pair
from skillfolio.stages.boundary.rules import LARGE_BLOCK, NEARLY_ALL, Judgment, by_rule, subjects_differ
from skillfolio.text.jobs import convert_differently, descriptions_meet, named_jobs, narrows
from skillfolio.text.purpose import affixes, subject_of, subjects_of

# Shares of the shorter text. Less than a trace is chance; from a clear share on, descent needs no other sign.
TRACE, CLEAR = 0.012, 0.15
# A wrong "duplicate" costs more than a missed one.
COPY_FROM, _SURE = 0.55, 0.8
# From this likelihood of one job, the relation is an overlap.
_OVERLAP_FROM, _OVERLAP_FROM_IF_NAMED_ALIKE = 0.45, 0.25
# Advice to merge takes this much between every two skills.
MERGE_FROM = 0.8
_FEW_JOB_WORDS, _UNLIKE = 0.1, 0.45
_SOME_TOPICS, _ON_TOPIC, _SAME_GROUND = 0.03, 0.15, 0.3


def judge(pairs: Sequence[Pair], model: Model) -> list[Judgment]:
    """In three rounds, each on the pairs that are left, so that a model scores all of its pairs as one array."""
    found = {pair: by_rule(pair) or as_copy(pair, model) or _as_a_part(pair) for pair in pairs}
    rivals = [pair for pair in pairs if not found[pair] and may_do_one_job(pair)]
    same_job: dict[Pair, float] = {}
    for pair, likelihood in zip(rivals, model.same_job(same_job_cues(rivals)) if rivals else (), strict=True):
        same_job[pair] = _as_far_as_supported(pair, round(likelihood, 3))
        found[pair] = _as_overlap(pair, round(likelihood, 3))
    others = [pair for pair in pairs if not (found[pair] or _merely_mentioned(pair))]
    for pair, odds in zip(others, model.likelihoods("relation", [*map(relation_cues, others)]), strict=True):
        found[pair] = _other_relation(pair, odds, same_job.get(pair, 0))
    return [
        found[pair] or Judgment(Relation.DISTINCT, 1, strongest(pair.namings, "excludes"), None, same_job.get(pair, 0))
        for pair in pairs
    ]


def as_copy(pair: Pair, model: Model) -> Judgment | None:
    share, signals = pair.overlap.of_smaller, pair.signals
    if convert_differently(pair.a.name, pair.b.name):
        return None
    if pair.in_two_languages:
        relation, question, cues = Relation.TRANSLATION, "translation", translation_cues(pair)
        # Many authors give one name to skills of their own, so a name needs a trace of the same files or author.
        has_trace = signals.shape >= 0.6 or signals.code >= 0.2 or signals.files or signals.fields >= 0.8
        if not (pair.same_name and has_trace) and signals.shape < 0.7:
            return None
    elif share >= (TRACE if subject_of(pair.a.name) & subject_of(pair.b.name) else CLEAR):
        relation, question, cues = Relation.VARIANT, "descent", descent_cues(pair)
    else:
        return None
    likelihood = model.likelihoods(question, [cues])[0][relation]
    if likelihood < COPY_FROM or (relation is Relation.VARIANT and _fills_one_template(pair, likelihood)):
        return None
    return Judgment(relation, round(likelihood, 2))


def _fills_one_template(pair: Pair, likelihood: float) -> bool:
    """Names such as excel-to-md and pdf-to-md take more than a likely descent to make copies."""
    ours, theirs = subjects_of(pair.a.name, pair.b.name)
    one_term_each = len(ours - theirs) == len(theirs - ours) == 1 and bool(ours & theirs)
    return one_term_each and (likelihood < _SURE or subjects_differ(*pair.profiles, pair.signals.wording))


def _as_far_as_supported(pair: Pair, same_job: float) -> float:
    is_supported = same_job < _OVERLAP_FROM_IF_NAMED_ALIKE or _cover_the_same_ground(pair)
    return same_job if is_supported else _OVERLAP_FROM_IF_NAMED_ALIKE


def _as_overlap(pair: Pair, same_job: float) -> Judgment | None:
    is_likely = same_job >= _OVERLAP_FROM or (same_job >= _OVERLAP_FROM_IF_NAMED_ALIKE and _are_named_alike(pair))
    if is_likely and _cover_the_same_ground(pair):
        return Judgment(Relation.OVERLAP, round(same_job, 2), strongest(pair.namings), same_job=same_job)
    return None


def may_do_one_job(pair: Pair) -> bool:
    """Not by their names alone, nor if one sends requests to the other, nor for `a-to-b` and `b-to-a`."""
    a, b, signals = pair.a, pair.b, pair.signals
    if signals.job < _FEW_JOB_WORDS or any(naming.role == "excludes" for naming in pair.namings):
        return False
    beyond_names = (
        pair.in_two_languages or signals.topics >= _ON_TOPIC or descriptions_meet(a.description, b.description)
    )
    return beyond_names and not convert_differently(a.name, b.name)


def _are_named_alike(pair: Pair) -> bool:
    ours, theirs = named_jobs(pair.a.name, pair.b.name)
    return ours == theirs and min(pair.a_in_b.focus, pair.b_in_a.focus) > 0


def _bodies_support_purpose(pair: Pair) -> bool:
    """Return whether a word of either description is in the other's instructions."""
    return bool(pair.a_in_b.purpose_in_body or pair.b_in_a.purpose_in_body)


def _cover_the_same_ground(pair: Pair) -> bool:
    """Descriptions alone make no duplicate, least of all where one name narrows the other."""
    if pair.in_two_languages:
        return True
    a, b = pair.a, pair.b
    if not _bodies_support_purpose(pair):
        return False
    if narrows(a.name, a.description, b.name) or narrows(b.name, b.description, a.name):
        return pair.signals.topics >= _SAME_GROUND
    return min(pair.a_in_b.topics_in_body, pair.b_in_a.topics_in_body) >= _SOME_TOPICS


def _other_relation(pair: Pair, odds: Mapping[Relation, float], same_job: float) -> Judgment:
    relation = max(_allowed(pair), key=lambda relation: odds[relation] * _leaning(relation, pair))
    if relation is Relation.DISTINCT and (plain := strongest(naming for naming in pair.namings if naming.plain)):
        follows = plain.role == "follows"
        relation = Relation.SEQUENTIAL if follows else Relation.SHARED_WORKER
        return Judgment(relation, 0.5, plain, None if follows else plain.skill, same_job)
    naming = strongest(pair.namings, {Relation.SEQUENTIAL: "follows", Relation.DISTINCT: "excludes"}.get(relation))
    lead = broad_and_narrow(pair)[0].id if relation is Relation.SPECIALIZATION else None
    if relation is Relation.SHARED_WORKER and naming:
        lead = naming.skill
    return Judgment(relation, round(odds[relation], 2), naming, lead, same_job)


def _merely_mentioned(pair: Pair) -> bool:
    """A "see also" between unlike skills is a third of all candidates, and needs no model."""
    signals = pair.signals
    unlike = signals.purpose + signals.lead + signals.topics + signals.boilerplate < _UNLIKE and signals.name < 0.6
    return unlike and all(naming.role in {"mentions", "excludes"} for naming in pair.namings)


def _as_a_part(pair: Pair) -> Judgment | None:
    """One skill holds the other's text word for word, and a good deal more."""
    overlap = pair.overlap
    if overlap.of_smaller - pair.signals.boilerplate >= NEARLY_ALL and overlap.of_larger <= 0.7:
        whole = pair.a.id if overlap.in_a > overlap.in_b else pair.b.id
        return Judgment(Relation.SPECIALIZATION, 0.9, strongest(pair.namings), whole)
    return None


def _leaning(relation: Relation, pair: Pair) -> float:
    """What a skill explicitly says of another outweighs a close call."""
    said = {Relation.SEQUENTIAL: "follows", Relation.SHARED_WORKER: "requires"}.get(relation)
    return 1.6 if any(naming.role == said for naming in pair.namings) else 1


def _allowed(pair: Pair) -> list[Relation]:
    signals = pair.signals
    roles = {naming.role for naming in pair.namings}
    on_topic = (signals.topics >= _ON_TOPIC and _bodies_support_purpose(pair)) or pair.in_two_languages
    names_meet = max(pair.a_in_b.name_in_purpose, pair.b_in_a.name_in_purpose) > 0
    templated = pair.overlap.of_smaller >= TRACE or signals.template + signals.headings >= 0.4
    # A footer that a collection gives all its skills makes no family.
    kin = affixes(pair.a.name) & affixes(pair.b.name) or max(signals.wording, signals.lead, signals.phrases) >= 0.2
    allowed = {
        Relation.DISTINCT: True,
        Relation.SIBLING: templated and bool(kin or pair.overlap.shared >= LARGE_BLOCK),
        Relation.SPECIALIZATION: on_topic or (names_meet and not pair.same_name),
        Relation.SEQUENTIAL: bool(roles & {"follows", "calls", "requires"}),
        Relation.SHARED_WORKER: bool(roles - {"excludes"}),
    }
    return [relation for relation, possible in allowed.items() if possible]
