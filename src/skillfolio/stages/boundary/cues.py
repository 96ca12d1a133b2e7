"""The numbers on which a pair is judged. None depends on which skill comes first, or on where it lies."""

from collections.abc import Sequence
from math import sqrt
from operator import lt

import numpy as np
from numpy.typing import ArrayLike

from skillfolio.contracts.candidates import Reach, measures_of
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.stages.boundary.pair import Pair
from skillfolio.text.jobs import named_actions, named_jobs, stated_actions
from skillfolio.text.purpose import affixes, names_a_role, stated_terms, subjects_of

Cues = dict[str, float]
# Each cue for several pairs.
Columns = dict[str, ArrayLike]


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


def relation_cues(pair: Pair) -> Cues:
    """For how two skills relate, when they are neither copies nor do one job."""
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


def same_job_cues(pairs: Sequence[Pair]) -> Columns:
    """For whether two skills answer the same requests, when neither is a copy of the other."""
    signals, forth, back = measures_of(np.array([pair.candidate.percents for pair in pairs]).T / 100)
    rows = [*map(_worded_cues, pairs)]
    worded: Columns = dict(zip(rows[0], np.array([[*row.values()] for row in rows], float).T, strict=True))
    return worded | {
        "same job words": signals.job,
        "same job words in the descriptions": signals.aim,
        "same topics": signals.topics,
        "same purpose": signals.purpose,
        "same opening": signals.lead,
        "description word for word": signals.wording,
        **_both_ways("topics in the other's body", forth.topics_in_body, back.topics_in_body),
        **_both_ways("purpose in the other's body", forth.purpose_in_body, back.purpose_in_body),
        # The names.
        "similar name": signals.name,
        **_both_ways("a subject that the other lacks", forth.own_subject, back.own_subject),
        **_both_ways("name in the other's opening", forth.name_in_lead, back.name_in_lead),
        **_both_ways("a telling name", forth.name_weight, back.name_weight),
        "each name in the other's description": np.minimum(forth.name_in_purpose, back.name_in_purpose),
        **_both_ways("dwells on its named subject", forth.focus, back.focus),
        # Signs of one author, who seldom writes one job twice.
        "one template": signals.template,
        "shared rare headings": signals.headings,
        "same shape": signals.shape,
        "shared passages": signals.passages,
        "shared boilerplate": signals.boilerplate,
        "text of its own": np.maximum(forth.own_text, back.own_text),
        "shared fields": signals.fields,
        "shared file names": signals.files,
        "both are mostly code": signals.technical,
    }


def _worded_cues(pair: Pair) -> Cues:
    """Those that take the pair's words, and so are found one pair at a time."""
    a, b = pair.a, pair.b
    ours, theirs = named_jobs(a.name, b.name)
    shared_affixes, roles = affixes(a.name) & affixes(b.name), {naming.role for naming in pair.namings}
    named = named_actions(a.name), named_actions(b.name)
    stated = stated_actions(a.description), stated_actions(b.description)
    return {
        "the names say the same": ours == theirs,
        "the names share terms": len(ours & theirs) / max(1, len(ours | theirs)),
        "one name within the other": ours < theirs or theirs < ours,
        "each name has its own term": bool(ours & theirs and ours - theirs and theirs - ours),
        # What each does to its subject.
        "the names give different actions": all(named) and named[0].isdisjoint(named[1]),
        "the descriptions give one action": not stated[0].isdisjoint(stated[1]),
        "the descriptions give different actions": all(stated) and stated[0].isdisjoint(stated[1]),
        # Signs of one author.
        "names begin alike": ours != theirs and any(affix.endswith("*") for affix in shared_affixes),
        "one template and like names": (pair.signals.template + pair.signals.headings) * bool(shared_affixes),
        "shared text": sqrt(pair.overlap.of_larger),
        "one names the other": bool(roles),
        "one calls or follows the other": bool(roles - {"mentions"}),
        "two languages": pair.in_two_languages,
    }


def _both_ways(cue: str, forth: ArrayLike, back: ArrayLike) -> Columns:
    return {f"{cue}, the lower": np.minimum(forth, back), f"{cue}, the higher": np.maximum(forth, back)}
