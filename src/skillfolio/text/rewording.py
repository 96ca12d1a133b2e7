"""Telling a sentence in other words from a different instruction. In doubt, it is different."""

import re

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Indel

from skillfolio.text.words import term, words

_LEAST_RATIO = 70
# Code, or a word with the digits and signs that belong to it.
_TOKEN = re.compile(r"`[^`]*`|[^\s`*,;:()\"“”!?]+")
# Each says nothing of what is to be done.
_FILLERS = frozenset(
    words("""a an the this that these those it its is are be been was were please just simply also then you your
    which of""")
)
# Adding one of these changes the instruction.
_QUALIFIERS = frozenset(
    words("""no not never none nothing nobody neither nor cannot dont without except unless until only if when whenever
    while but instead rather avoid skip stop refuse refrain omit ignore exclude forbid forbidden prohibited false fail
    longer optional optionally may might could sometimes rarely seldom hardly before after or off""")
)
_SYNONYMS = """every each all|check verify confirm validate|make create|show display|begin start|choose select pick
|tell inform notify|need require|remove delete|use utilize|ensure sure|run execute|sum total|wrong incorrect
|big large|into in|with against|if when|get fetch retrieve|sorted ordered|look looks seems appears|must always"""
_MEANING = {word: group.split()[0] for group in _SYNONYMS.split("|") for word in group.split()}


def _tokens(sentence: str) -> list[str]:
    found = (token.rstrip(".") for token in _TOKEN.findall(sentence.replace("’", "'")))
    spelled = (token.lower() if token.replace("'", "").isalpha() else token for token in found)
    return [_MEANING.get(token, token) for token in spelled if token and token not in _FILLERS]


def _stem(token: str) -> str:
    return (token.isalpha() and term(token)) or token


def _is_respelled(old: str, new: str) -> bool:
    """A mended typo keeps its first letters, which `enable` and `unable` or `import` and `export` do not."""
    return old.isalpha() and new.isalpha() and len(old) > 5 and old[:3] == new[:3] and OSA.distance(old, new) == 1


def is_rewording(old: str, new: str) -> bool:
    """Whether the new sentence has every meaningful word of the old, in order, and adds no condition or negation."""
    if not fuzz.ratio(old, new, score_cutoff=_LEAST_RATIO):
        return False
    before, after = _tokens(old), _tokens(new)
    # The words that negate are known for English alone.
    is_english = not (_FILLERS.isdisjoint(old.lower().split()) or any(ord(letter) > 0x2FFF for letter in old + new))
    dropped, added = list[str](), list[str]()
    for edit in Indel.opcodes([*map(_stem, before)], [*map(_stem, after)]):
        if edit.tag != "equal":
            dropped += before[edit.src_start : edit.src_end]
            added += after[edit.dest_start : edit.dest_end]
    for word in dropped:
        if (respelled := next((other for other in added if _is_respelled(word, other)), None)) is None:
            return False
        added.remove(respelled)
    is_plain = (word.isascii() and word.isalpha() and word not in _QUALIFIERS for word in added)
    return not added or (is_english and all(is_plain))
