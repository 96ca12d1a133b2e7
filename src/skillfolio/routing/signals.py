"""What a request and a description can have in common: stems, and pairs of neighbouring stems."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from skillfolio.secrets.redaction import MASK
from skillfolio.text.words import UNSPACED_RUN, spelled_terms

# One stem, or two in sorted order: "review code" asks for a "code review".
Key = tuple[str, ...]

_CLAUSE_END = re.compile(r'[,;:!?\n()"“”、。「」]|\.\s')
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_LATIN_WORD = re.compile(r"[A-Za-z]+")
# Hiragana alone is mostly grammar, as stop words are.
_HIRAGANA = re.compile("[\u3040-\u309f]+")


class Signal(NamedTuple):
    key: Key
    spelling: str
    # How many terms come before it.
    position: int


def signals(text: str) -> Iterator[Signal]:
    position = 0
    for clause in _CLAUSE_END.split(unicodedata.normalize("NFKC", text.replace(MASK, ","))):
        found = [(stem, word) for stem, word in spelled_terms(clause) if not _HIRAGANA.fullmatch(stem)]
        singles = [Signal((stem,), word, at) for at, (stem, word) in enumerate(found, position)]
        yield from singles
        # Pairs of characters are pairs already.
        for one, other in pairwise(single for single in singles if not UNSPACED_RUN.match(single.spelling)):
            if one.key != other.key:
                yield Signal(tuple(sorted(one.key + other.key)), f"{one.spelling} {other.spelling}", one.position)
        yield from (Signal((stem,), word, position) for stem, word in _identifier_parts(clause))
        position += len(found)


def _identifier_parts(clause: str) -> Iterator[tuple[str, str]]:
    """`OutputPath` also says "output" and "path"."""
    for word in _LATIN_WORD.findall(clause) if _HUMP.search(clause) else ():
        if _HUMP.search(word):
            yield from ((stem, word.lower()) for stem, _ in spelled_terms(_HUMP.sub(" ", word)))


def readable(spellings: list[str], text: str) -> list[str]:
    """Without a word that a pair already shows, and with overlapping pairs of characters joined as in the text."""
    paired = {word for spelling in spellings if " " in spelling for word in spelling.split()}
    pairs, runs = set(filter(UNSPACED_RUN.match, spellings)), []
    for run in UNSPACED_RUN.findall(unicodedata.normalize("NFKC", text)) if pairs else ():
        hits = "".join("x" if run[at : at + 2] in pairs else " " for at in range(len(run)))
        runs += [run[hit.start() : hit.end() + 1] for hit in re.finditer("x+", hits)]
    whole = (next((run for run in runs if one in run), one) if one in pairs else one for one in spellings)
    return list(dict.fromkeys(one for one in whole if one not in paired))
