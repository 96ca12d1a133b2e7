"""The phrases by which a description asks to be chosen."""

import re
from functools import lru_cache
from typing import NamedTuple

from skillfolio.text.purpose import FRAME, split_purpose, subject_of
from skillfolio.text.weights import weight
from skillfolio.text.words import spelled_terms, terms

_QUOTED = re.compile(r"(?<!\w)[\"“「'‘]([^\"“”「」\n]{2,70}?)[,.?!]?[\"”」'’](?!\w)")
_OPENING = re.compile(
    r"\b(?:use (?:this |it )?(?:skill )?(?:proactively )?(?:when(?:ever)?|for)|triggers?|invoke|activate)\b", re.I
)
_BREAK = re.compile(r"[,;:、，；。()]|\.(?:\s|$)| [—–-] |\bor\b")
_LEAD_IN = re.compile(
    r"^(?:\W*(?:and|also|use|this|skill|when|whenever|for|on|if|the|a|an|users?|you|wants?|needs?|asks?|asked|to|about"
    r"|mentions?|says?|is|are|working|with|includes?)\b)*\W*",
    re.IGNORECASE,
)
_MOST_TERMS = 5
_LEAST_WEIGHT = 0.45
_TELLING = 0.35
_MOST_TRIGGERS = 80


class Trigger(NamedTuple):
    phrase: str
    # Whether the author wrote it in quotes, as something that a user would say.
    quoted: bool


@lru_cache(maxsize=4096)
def triggers(description: str) -> dict[frozenset[str], Trigger]:
    """By their terms, so that two wordings of one phrase are the same trigger."""
    stated = split_purpose(description).stated
    found = [Trigger(phrase, True) for phrase in _QUOTED.findall(stated)]
    if opening := _OPENING.search(unquoted := _QUOTED.sub(",", stated)):
        found += [Trigger(_LEAD_IN.sub("", part).strip(), False) for part in _BREAK.split(unquoted[opening.end() :])]
    by_terms: dict[frozenset[str], Trigger] = {}
    for trigger in found[:_MOST_TRIGGERS]:
        stems = frozenset(terms(trigger.phrase))
        if len(stems) <= _MOST_TERMS and sum(map(weight, sorted(stems))) >= _LEAST_WEIGHT:
            by_terms.setdefault(stems, trigger)
    return by_terms


def own_words(text: str, other: str, count: int = 3) -> list[str]:
    """The most telling words of a text that the other lacks, in their order."""
    from_other = FRAME | set(terms(other))
    own = {stem: word for stem, word in spelled_terms(text) if stem not in from_other}
    chosen = sorted(own, key=weight, reverse=True)[:count]
    return [own[stem] for stem in own if stem in chosen]


def common_words(name: str, text: str, other_name: str, other_text: str, count: int = 3) -> list[str]:
    """The most telling words of both texts; those of the names' subjects come first."""
    named, from_other = subject_of(name) | subject_of(other_name), set(terms(other_text)) - FRAME
    shared = {stem: word for stem, word in reversed(spelled_terms(text)) if stem in from_other}
    scores = {stem: weight(stem) + (stem in named) for stem in shared}
    ranked = sorted(shared, key=scores.__getitem__, reverse=True)[:count]
    return [shared[stem] for stem in ranked if scores[stem] >= _TELLING]
