"""The numbers on which a pair is judged. None depends on which skill comes first, or on where it lies."""

from math import sqrt
from operator import lt

from skillfolio.contracts.candidates import Reach
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.stages.boundary.pair import Pair
from skillfolio.text.purpose import affixes, names_a_role, stated_terms, subjects_of

Cues = dict[str, float]


def _generality(skill: SkillRecord, other: SkillRecord, reach: Reach) -> float:
    """A narrow skill speaks of the broad one's subject throughout; the broad one only touches on the narrow one's."""
    by_name = 2 * bool(lt(*subjects_of(skill.name, other.name))) + names_a_role(skill.name)
    return (
        by_name
        + reach.name_in_lead
        + reach.name_in_purpose
        + reach.name_in_body
        + reach.topics_in_body
        - reach.own_subject
    )


def broad_and_narrow(pair: Pair) -> tuple[SkillRecord, SkillRecord]:
    a, b = pair.a, pair.b
    return (a, b) if _generality(a, b, pair.a_in_b) >= _generality(b, a, pair.b_in_a) else (b, a)


def descent_cues(pair: Pair) -> Cues:
    """For whether two skills in one language descend from one."""
    signals, forth, back = pair.signals, pair.a_in_b, pair.b_in_a
    ours, theirs = subjects_of(pair.a.name, pair.b.name)
    return {
        "shared passages": signals.passages,
        "shared phrases": signals.phrases,
        "both are mostly code": signals.technical,
        "one template": signals.template,
        "same topics": signals.topics,
        "shared rare headings": sqrt(signals.headings),
        "text moved to bundled files": sqrt(max(forth.bundled, back.bundled)),
        "shared file names": signals.files,
        "same name": pair.same_name,
        "similar name": signals.name,
        "same opening": signals.lead,
        "description word for word": signals.wording,
        "a subject that only one has": max(forth.own_subject, back.own_subject),
        "each name has its own term": bool(ours - theirs and theirs - ours),
        "both dwell on a named subject": min(forth.focus, back.focus),
        "one is named as a role": names_a_role(pair.a.name) or names_a_role(pair.b.name),
        "one names the other": min(1, len(pair.namings) / 4),
    }


def translation_cues(pair: Pair) -> Cues:
    """For whether two skills in two languages are one."""
    signals = pair.signals
    return {
        "same name": pair.same_name,
        "similar name": signals.name,
        "same shape": signals.shape**3,
        "shared code": signals.code,
        "same topics": signals.topics,
        "shared file names": signals.files,
        "shared fields": signals.fields,
        "a subject that only one has": max(pair.a_in_b.own_subject, pair.b_in_a.own_subject),
    }


def job_cues(pair: Pair) -> Cues:
    """For how the jobs of two skills relate, when neither is a copy of the other."""
    signals = pair.signals
    broad, narrow = broad_and_narrow(pair)
    wide, close = (pair.a_in_b, pair.b_in_a) if broad is pair.a else (pair.b_in_a, pair.a_in_b)
    general, special = subjects_of(broad.name, narrow.name)
    said_broad, said_narrow = stated_terms(broad.description), stated_terms(narrow.description)
    one_affix = bool(affixes(broad.name) & affixes(narrow.name))
    roles, naming = {naming.role for naming in pair.namings}, {naming.skill for naming in pair.namings}
    return {
        "same name": pair.same_name,
        "similar name": signals.name,
        "same subject": general == special,
        "one subject within the other": general < special,
        "names begin or end alike": one_affix,
        "the broader is named as a role": names_a_role(broad.name),
        "same opening": signals.lead,
        "same purpose": signals.purpose,
        "descriptions share words": 2 * len(said_broad & said_narrow) / max(1, len(said_broad) + len(said_narrow)),
        "same topics": signals.topics,
        "a name in the other's description": max(wide.name_in_purpose, close.name_in_purpose),
        "the narrower dwells on the broader's subject": wide.name_rate,
        "the broader's description has the narrower's subject": len(special & (said_broad | general))
        / max(1, len(special)),
        "the broader opens with the narrower's subject": close.name_in_lead,
        "the broader covers the narrower's purpose": close.purpose_in_body,
        "the broader covers the narrower's topics": close.topics_in_body,
        "the narrower has a telling name": close.name_weight,
        "the narrower dwells on its subject": close.focus,
        "shared text": sqrt(pair.overlap.of_larger),
        "shared code": sqrt(signals.code),
        "shared boilerplate": signals.boilerplate,
        "one template": signals.template + signals.headings,
        "one template and like names": (signals.template + signals.headings) * one_affix,
        "shared fields": signals.fields,
        "two languages": pair.in_two_languages,
        "one names the other": bool(roles),
        "the narrower names the broader": narrow.id in naming,
        "one requires the other": "requires" in roles,
        "one calls the other, and is not named back": bool(roles & {"calls", "requires"}) and len(naming) == 1,
        "one follows the other": "follows" in roles,
        "both say so": len({naming.skill for naming in pair.namings if naming.role == "follows"}) > 1,
        "one sends requests to the other": "excludes" in roles,
    }
