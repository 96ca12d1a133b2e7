"""Score by shared words: BM25 over names and descriptions, with trigger phrases for and exclusions against."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from skillfolio.secrets.redaction import MASK
from skillfolio.text.purpose import split_purpose, triggers
from skillfolio.text.words import UNSPACED_RUN, spelled_terms, weight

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
        for first, other in pairwise(single for single in singles if not UNSPACED_RUN.match(single.spelling)):
            if first.key != other.key:
                yield Signal(tuple(sorted(first.key + other.key)), f"{first.spelling} {other.spelling}", first.position)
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
    whole = (
        next((run for run in runs if spelling in run), spelling) if spelling in pairs else spelling
        for spelling in spellings
    )
    return list(dict.fromkeys(entry for entry in whole if entry not in paired))


# Round values from a broad plateau; references/routing.md names the packs that they were chosen on.
_NAME_REPEATS = 3
_PAIR = 0.5
_TRIGGER = 0.5
_EXCLUSION = 0.3
_SATURATION = 2.0
_LENGTH_PULL = 0.6
_RARITY_POWER = 0.75
# A request tends to say what it wants first, and its circumstances after.
_HALF_WEIGHT_POSITION = 20
_LATEST_POSITION = 60
_MOST_WORDS = 8


class Why(NamedTuple):
    # Words of the request, the most telling first.
    matched: list[str]
    # A trigger phrase of the description that the request holds in full.
    trigger: str | None
    # Words of the request that the description has only where it says what it is not for.
    against: list[str]


class WholeList(NamedTuple):
    """The longer list that an index holds a part of. Each word is then as rare as it is there."""

    size: int
    # By stem, how many entries have it.
    users: Mapping[str, int]


class Query:
    def __init__(self, text: str) -> None:
        self.text = text
        found = list(signals(text))
        counts, first = Counter(signal.key for signal in found), {signal.key: signal for signal in reversed(found)}
        self.spellings = {key: signal.spelling for key, signal in first.items()}
        self.stems = {key[0] for key in counts if len(key) == 1}
        self.weights = {
            key: 2 * count / (count + 1) / (1 + min(first[key].position, _LATEST_POSITION) / _HALF_WEIGHT_POSITION)
            for key, count in counts.items()
        }


class _Wording:
    def __init__(self, name: str, description: str) -> None:
        stated, exclusions = split_purpose(description)
        self.counts = Counter(signal.key for signal in signals(stated))
        self.length = 1 + sum(count for key, count in self.counts.items() if len(key) == 1)
        for signal in signals(name):
            self.counts[signal.key] += _NAME_REPEATS
        self.excluded = {
            signal.key for signal in signals("\n".join(exclusions)) if len(signal.key) == 1
        } - self.counts.keys()
        self.triggers = triggers(description)


class Index:
    """Over names and descriptions, each known by its place in the list."""

    def __init__(self, listed: Sequence[tuple[str, str]], whole: WholeList | None = None) -> None:
        wordings = [_Wording(name, description) for name, description in listed]
        self._size = len(wordings)
        self._whole = whole or WholeList(self._size, {})
        users = Counter(key for wording in wordings for key in wording.counts)
        worth = {key: self._worth(key, count) for key, count in users.items()}
        usual_length = sum(wording.length for wording in wordings) / max(self._size, 1)
        self._points: dict[Key, dict[int, float]] = defaultdict(dict)
        self._triggers: list[list[tuple[float, frozenset[str], str]]] = []
        for at, wording in enumerate(wordings):
            damping = _SATURATION * (1 - _LENGTH_PULL + _LENGTH_PULL * wording.length / usual_length)
            for key, count in wording.counts.items():
                self._points[key][at] = worth[key] * count * (_SATURATION + 1) / (count + damping)
            # Only a word that another skill claims can send a request elsewhere.
            for key in wording.excluded & worth.keys():
                self._points[key][at] = -_EXCLUSION * worth[key]
            valued = (
                (_TRIGGER * math.fsum(worth.get((stem,), 0) for stem in stems), stems, trigger.phrase)
                for stems, trigger in wording.triggers.items()
            )
            self._triggers.append(sorted(valued, key=lambda entry: -entry[0]))

    def _worth(self, key: Key, users: int) -> float:
        """Up to 1, for a word that is rare both in this list and among skills at large."""
        if len(key) == 1:
            users = max(users, self._whole.users.get(key[0], 0))
        here: float = (self._rarity(users) / self._rarity(1)) ** _RARITY_POWER
        at_large = (1 + sum(map(weight, key)) / len(key)) / 2
        return here * at_large * (_PAIR if len(key) > 1 else 1)

    def _rarity(self, users: int) -> float:
        return math.log((self._whole.size + 1) / (users + 0.5))

    def _best_trigger(self, query: Query, at: int) -> tuple[float, str | None]:
        return next(((value, phrase) for value, stems, phrase in self._triggers[at] if stems <= query.stems), (0, None))

    def scores(self, query: Query) -> list[float]:
        scores = [0.0] * self._size
        for key, emphasis in query.weights.items():
            for at, points in self._points.get(key, {}).items():
                scores[at] += emphasis * points
        return [score and score + self._best_trigger(query, at)[0] for at, score in enumerate(scores)]

    def why(self, query: Query, at: int) -> Why:
        shares = {key: emphasis * self._points.get(key, {}).get(at, 0) for key, emphasis in query.weights.items()}
        # A pair stands for its words too, so it is ranked by all that they gave.
        ranked = sorted(shares, key=lambda key: -sum(abs(shares[entry]) for entry in {key, key[:1], key[-1:]}))
        return Why(
            readable([query.spellings[key] for key in ranked if shares[key] > 0], query.text)[:_MOST_WORDS],
            self._best_trigger(query, at)[1],
            readable([query.spellings[key] for key in ranked if shares[key] < 0], query.text)[:_MOST_WORDS],
        )
