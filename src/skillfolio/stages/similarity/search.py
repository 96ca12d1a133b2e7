"""Find the pairs worth measuring without looking at every pair, and which skill names which."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, compress

import datasketch
import numpy as np
from rapidfuzz import fuzz, process

from skillfolio.contracts.candidates import Mention
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.stages.similarity.corpus import Corpus
from skillfolio.stages.similarity.features import BLANK_SKETCH, PERMUTATIONS, text_id
from skillfolio.stages.similarity.signals import ScoredPair
from skillfolio.stages.similarity.vectors import Matrix, Values, dots, is_among, row_of_each
from skillfolio.text.purpose import base_name, slug
from skillfolio.workers.pool import in_batches

NEIGHBOURS = 12
JOB_FLOOR, TOPICS_FLOOR, JACCARD_FLOOR, NAME_FLOOR = 0.19, 0.14, 0.3, 88
LIKENESS_FLOOR = 0.42
# In a larger crowd or bucket, pairing everyone with everyone would be quadratic.
FEW = 16
_NEIGHBOURS_IN_CROWD = 2
_CLOSE_IN_CROWD, _STANDS_OUT_BY = 0.7, 0.15
_BANDS = (16, 3)
_NAME_WINDOW = 8
_TELLING_SHAPE = 8
_ROUNDING = 1e-4


def _with_company(corpus: Corpus) -> list[int]:
    """The skills whose sketch has enough values that others have too. Most have none, and need no index."""
    sketches = np.array([features.sketch for features in corpus.features])
    repeated = np.zeros(len(sketches))
    for column in sketches.T:
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        repeated += counts[places] > 1
    return [
        at
        for at in np.flatnonzero(repeated >= JACCARD_FLOOR * PERMUTATIONS).tolist()
        if len(corpus.features[at].shingles)
    ]


def find_crowds(corpus: Corpus) -> list[list[int]]:
    """Each skill joins the leader whose text is closest to its own, or leads. Only leaders are indexed."""
    index = datasketch.MinHashLSH(num_perm=PERMUTATIONS, params=_BANDS)
    crowds: dict[int, list[int]] = {}
    for at in _with_company(corpus):
        features = corpus.features[at]
        sketch = datasketch.LeanMinHash(seed=BLANK_SKETCH.seed, hashvalues=features.sketch, scheme=BLANK_SKETCH.scheme)
        agreement = {
            leader: np.count_nonzero(features.sketch == corpus.features[leader].sketch) / PERMUTATIONS
            for leader in sorted(index.query(sketch))
        }
        leader = max(agreement, key=agreement.__getitem__, default=None)
        if leader is not None and agreement[leader] >= JACCARD_FLOOR:
            crowds[leader].append(at)
        else:
            crowds[at] = [at]
            index.insert(at, sketch)
    return [members for members in crowds.values() if len(members) > 1]


def _standing_out(ranked: Values, scores: Values) -> Values:
    """In a crowd all are close. Only one that is much closer than the rest may be more than a fellow member."""
    best = ranked[:_NEIGHBOURS_IN_CROWD]
    usual = scores[ranked[FEW]] if len(ranked) > FEW else 0
    return np.asarray(best[scores[best] >= max(_CLOSE_IN_CROWD, usual + _STANDS_OUT_BY)])


@dataclass
class _Nearest:
    """The skills whose vectors are closest to each given one's."""

    vectors: Matrix
    floor: float
    # The leader of each skill's crowd, if that is a large one; else the skill itself.
    crowd_of: Values

    def __post_init__(self) -> None:
        self._transposed = self.vectors.T.tocsr()
        self._in_crowd = np.bincount(self.crowd_of)[self.crowd_of] > 1

    def __call__(self, rows: Sequence[int]) -> list[ScoredPair]:
        scores = self.vectors[list(rows)] @ self._transposed
        pairs = []
        for place, row in enumerate(rows):
            span = slice(scores.indptr[place], scores.indptr[place + 1])
            close = (scores.data[span] >= self.floor) & (scores.indices[span] != row)
            others, values = scores.indices[span][close], np.minimum(scores.data[span][close], 1)
            order = np.lexsort((others, -values))
            inside = self.crowd_of[others[order]] == self.crowd_of[row]
            outside = order[~inside][:NEIGHBOURS]
            if self._in_crowd[row]:
                # Two crowds may fill one template. Each member of one is then close to all of the other.
                crowded = self._in_crowd[others[outside]]
                outside = outside[~crowded | (np.cumsum(crowded) <= _NEIGHBOURS_IN_CROWD)]
            kept = np.concatenate([_standing_out(order[inside], values), outside])
            pairs += [(row, *found) for found in zip(others[kept].tolist(), values[kept].tolist(), strict=True)]
        return pairs


class _Neighbours:
    """The nearest skills by job, and those by topics that do not owe it to one stray word."""

    def __init__(self, corpus: Corpus, crowd_of: Values) -> None:
        self._corpus = corpus
        self._by_job = _Nearest(corpus.job_terms, JOB_FLOOR, crowd_of)
        self._by_topics = _Nearest(corpus.topics, TOPICS_FLOOR, crowd_of)

    def __call__(self, rows: Sequence[int]) -> list[ScoredPair]:
        pairs = self._by_topics(rows)
        corpus, (a, b) = self._corpus, np.array([pair[:2] for pair in pairs], int).reshape(-1, 2).T
        likeness = sum(dots(vectors, vectors, a, b) for vectors in (corpus.purpose, corpus.lead, corpus.topics))
        return [*self._by_job(rows), *compress(pairs, np.greater_equal(likeness, LIKENESS_FLOOR))]


def within_reach(corpus: Corpus, rows: list[int]) -> list[int]:
    """These skills, and all that could count one of them among their own nearest."""
    reached = set(rows)
    for vectors, floor in (
        (corpus.topics, TOPICS_FLOOR),
        (corpus.job_terms, JOB_FLOOR),
    ):
        scores = vectors @ vectors[rows].T
        reached.update(row_of_each(scores)[scores.data >= floor - _ROUNDING].tolist())
    return sorted(reached)


def _within(members: Sequence[int], score: float) -> Iterator[ScoredPair]:
    pairs = combinations(members, 2) if len(members) <= FEW else ((members[0], other) for other in members[1:])
    return ((first, other, score) for first, other in pairs)


def _sharing(keys: Iterable[tuple[int, Hashable]], score: float) -> Iterator[ScoredPair]:
    buckets: dict[Hashable, list[int]] = defaultdict(list)
    for at, key in keys:
        buckets[key].append(at)
    return (pair for members in buckets.values() for pair in _within(members, score))


def _similar_names(corpus: Corpus, crowd_of: Values) -> Iterator[ScoredPair]:
    """Names that nearly match lie close together once their words are sorted."""
    keys = [" ".join(sorted(name.split("-"))) for name in corpus.names]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    ordered = [keys[at] for at in order]
    for step in range(1, min(_NAME_WINDOW, len(order))):
        scores = process.cpdist(ordered[:-step], ordered[step:], scorer=fuzz.ratio)
        near = np.flatnonzero((scores >= NAME_FLOOR) & (crowd_of[order[:-step]] != crowd_of[order[step:]]))
        yield from ((int(order[at]), int(order[at + step]), float(scores[at]) / 200) for at in near)


def _same_shape_in_another_language(corpus: Corpus) -> Iterator[ScoredPair]:
    """A translation may share no word with its original, not even its name."""
    shapes = [
        (at, features.shape) for at, features in enumerate(corpus.features) if len(features.shape) >= _TELLING_SHAPE
    ]
    languages = [features.language for features in corpus.features]
    return (pair for pair in _sharing(shapes, 0.8) if languages[pair[0]] != languages[pair[1]])


def search(corpus: Corpus, crowds: list[list[int]], examined: Sequence[int]) -> Iterator[ScoredPair]:
    """Pairs in either order, some more than once. The score says how soon a pair deserves the budget."""
    crowd_of = np.arange(len(corpus.skills))
    for members in crowds:
        yield from _within(members, 0.9)
        if len(members) > FEW:
            crowd_of[members] = members[0]
    yield from _sharing(enumerate(corpus.names), 1.0)
    yield from _sharing(enumerate(base_name(skill.folder) for skill in corpus.skills), 1.0)
    yield from _similar_names(corpus, crowd_of)
    yield from _same_shape_in_another_language(corpus)
    for batch in in_batches(_Neighbours(corpus, crowd_of), examined, 250):
        yield from batch


MOST_NAMESAKES = 6
_MOST_BEARERS = 200
# A longer one would not fit in a quote.
_LONGEST_NAME = 100


def _tokens(skills: Sequence[SkillRecord]) -> set[str]:
    return {slug(name.rpartition(":")[2]) for skill in skills for name in {skill.name, skill.folder}}


def find_mentions(corpus: Corpus, copies: Mapping[str, Sequence[SkillRecord]]) -> list[Mention]:
    """`copies` holds, by id, every skill that one in the corpus stands for."""
    own = [_tokens(copies[skill.id]) for skill in corpus.skills]
    bearers: dict[str, list[SkillRecord]] = defaultdict(list)
    for skill, tokens in zip(corpus.skills, own, strict=True):
        for token in tokens:
            bearers[token].append(skill)
    by_id = {text_id(token): token for token in sorted(bearers) if len(token) <= _LONGEST_NAME}
    known = np.array(sorted(by_id), np.uint32)
    packs = {skill.id: skill.pack for skill in corpus.skills}
    mentions: dict[tuple[str, str], Mention] = {}
    for skill, features, own_tokens in zip(corpus.skills, corpus.features, own, strict=True):
        named = features.references[is_among(features.references, known)].tolist()
        for token in sorted({*map(by_id.__getitem__, named)} - own_tokens):
            # Among many of one name, those beside it are the ones that it most likely means.
            targets = sorted(bearers[token][:_MOST_BEARERS], key=lambda other: packs[other.id] != packs[skill.id])
            for target in targets[:MOST_NAMESAKES]:
                mentions.setdefault((skill.id, target.id), Mention(skill.id, target.id, token))
    return list(mentions.values())
