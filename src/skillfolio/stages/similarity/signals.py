"""Measuring pairs."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, LCSseq

from skillfolio.contracts.candidates import Candidate, Overlap, Reach, Signals
from skillfolio.stages.similarity.corpus import Corpus
from skillfolio.stages.similarity.vectors import Matrix, Values, dots, is_among, row_sums, with_data
from skillfolio.text.words import words

# Added to a divisor, so that a few matches between two tiny texts are not a high score.
_FEW_SHINGLES, _FEW_HEADINGS, _FEW_BLOCKS, _FEW_LINES, _FEW_WORDS = 20, 2, 6, 3, 4
_LONGEST_ALIGNED = 5000
# A term that is one word in twenty is all that a skill talks about.
_FULL_RATE = 0.05

ScoredPair = tuple[int, int, float]


_words_of = lru_cache(maxsize=20_000)(words)


def _count(marks: Values) -> int:
    return int(np.count_nonzero(marks))


def _capped(matrix: Matrix) -> Matrix:
    return with_data(matrix, np.minimum(matrix.data, 1))


def _ratios(own: Matrix, others: Matrix) -> Matrix:
    return Matrix(with_data(own, 1 / own.data).multiply(others))


class Measurer:
    def __init__(self, corpus: Corpus, skills: Iterable[int]) -> None:
        """`skills` are those that it may be asked about."""
        self._corpus = corpus
        counts = np.zeros((len(corpus.skills), 4), int)
        for at in skills:
            in_code, common = corpus.features[at].in_code, corpus.is_boilerplate(at)
            counts[at] = len(in_code), _count(in_code), _count(~common), _count(~(in_code | common))
        self._sizes, self._code, self._own, self._prose = counts.T

    def __call__(self, pairs: Sequence[ScoredPair]) -> list[Candidate]:
        a, b = np.array([pair[:2] for pair in pairs]).T
        shared, in_code, common, prose, passages = np.array([self._count_shared(*pair[:2]) for pair in pairs]).T
        sizes, code = self._sizes, self._code
        least_prose = np.minimum(self._prose[a], self._prose[b]) + _FEW_SHINGLES
        name, wording, shape = np.array([self._align(*pair[:2]) for pair in pairs]).T
        signals = self._by_vectors(a, b) | {
            "name": name,
            "wording": wording,
            "shape": shape,
            "phrases": np.sqrt(prose / least_prose),
            "passages": np.sqrt(passages / least_prose),
            "code": np.minimum(1, in_code / (np.minimum(code[a], code[b]) + _FEW_SHINGLES)),
            "boilerplate": common / (np.minimum(sizes[a], sizes[b]) + _FEW_SHINGLES),
            "technical": (code[a] / (sizes[a] + 1) + code[b] / (sizes[b] + 1)) / 2,
        }
        columns = [signals[field] for field in Signals._fields]
        for first, other in ((a, b), (b, a)):
            reach = self._reach(first, other) | {
                "own_text": np.sqrt((self._own[first] - shared + common) / (sizes[first] + 1))
            }
            columns += [reach[field] for field in Reach._fields]
        percents = np.rint(100 * np.column_stack(columns)).astype(int).tolist()
        overlaps = np.column_stack([shared, sizes[a], sizes[b]]).tolist()
        skills = self._corpus.skills
        return [
            Candidate(skills[own].id, skills[other].id, score, Overlap(*overlap), tuple(measured))
            for (own, other, score), overlap, measured in zip(pairs, overlaps, percents, strict=True)
        ]

    def _count_shared(self, a: int, b: int) -> tuple[int, ...]:
        """Runs of three words in both: all, in code, in boilerplate, in other prose, and there in longer passages."""
        first, other = self._corpus.features[a], self._corpus.features[b]
        shared = is_among(first.shingles, other.shingles).nonzero()[0]
        in_code, common = first.in_code[shared], self._corpus.is_boilerplate(a)[shared]
        places = first.places[shared[~(in_code | common)]]
        places.sort()
        # Four runs of three words in a row are a passage of six.
        passages = places[3:] - places[:-3] == 3
        return len(shared), _count(in_code), _count(common), len(places), _count(passages)

    def _align(self, a: int, b: int) -> tuple[float, float, float]:
        """How far their names, their descriptions and their shapes agree."""
        corpus = self._corpus
        first, other = corpus.features[a].shape[:_LONGEST_ALIGNED], corpus.features[b].shape[:_LONGEST_ALIGNED]
        ours, theirs = _words_of(corpus.skills[a].description), _words_of(corpus.skills[b].description)
        blocks = len(first) + len(other)
        return (
            fuzz.ratio(corpus.names[a], corpus.names[b]) / 100,
            LCSseq.similarity(ours, theirs) / (min(len(ours), len(theirs)) + _FEW_WORDS),
            (blocks - Indel.distance(first, other)) / (blocks + _FEW_BLOCKS),
        )

    def _by_vectors(self, a: Values, b: Values) -> dict[str, Values]:
        corpus = self._corpus

        def cosine(matrix: Matrix) -> Values:
            # A text can have two unit vectors: one for scripts without spaces, and one for its other terms.
            parts = np.minimum(row_sums(matrix[a].power(2)), row_sums(matrix[b].power(2)))
            return np.asarray(np.minimum(1, dots(matrix, matrix, a, b) / np.maximum(parts, 1)))

        def of_smaller(matrix: Matrix) -> Values:
            smaller = np.minimum(row_sums(matrix[a]), row_sums(matrix[b]))
            return np.asarray(dots(matrix, matrix, a, b) / (smaller + _FEW_HEADINGS))

        fields = dots(corpus.fields, corpus.fields, a, b)
        return {
            "lead": cosine(corpus.lead),
            "purpose": cosine(corpus.purpose),
            "topics": cosine(corpus.body),
            "aim": corpus.aim.cosines(a, b),
            "job": corpus.job.cosines(a, b),
            "headings": of_smaller(corpus.headings),
            "template": of_smaller(corpus.template_headings),
            "files": of_smaller(corpus.files),
            "fields": (fields + 0.5) / (row_sums(corpus.fields[a]) + row_sums(corpus.fields[b]) - fields + 1),
        }

    def _bundled(self, a: int, b: int) -> float:
        lines, bundled = self._corpus.features[a].lines, self._corpus.features[b].bundled_lines
        return int(np.count_nonzero(is_among(lines, bundled))) / (len(lines) + _FEW_LINES) if len(bundled) else 0

    def _reach(self, a: Values, b: Values) -> dict[str, Values]:
        corpus = self._corpus
        name, own, others, counts = corpus.name_shares[a], corpus.key_rates[a], corpus.rates[b], corpus.counts[b]
        # A term counts in full once the other uses it half as often.
        echoed = _capped(2 * _ratios(own, others))
        uses = corpus.name_counts[a] - corpus.name_counts[a].multiply(corpus.in_name[b])
        exclusive = corpus.named[a].multiply(_capped(uses))
        return {
            "bundled": np.array([*map(self._bundled, a.tolist(), b.tolist())]),
            "name_in_purpose": row_sums(name.multiply(corpus.in_purpose[b])),
            "name_in_lead": row_sums(name.multiply(corpus.in_lead[b])),
            "name_in_body": row_sums(name.multiply(echoed)),
            "name_rate": np.minimum(1, row_sums(name.multiply(others)) / _FULL_RATE),
            "focus": np.minimum(1, row_sums(name.multiply(own)) / _FULL_RATE),
            "name_weight": row_sums(corpus.subject[a]),
            "own_subject": (exclusive - exclusive.multiply(_capped(_ratios(uses, counts)))).max(axis=1).toarray(),
            "purpose_in_body": row_sums(corpus.purpose_shares[a].multiply(_capped(with_data(counts, counts.data / 3)))),
            "topics_in_body": row_sums(corpus.topic_shares[a].multiply(echoed)),
        }
