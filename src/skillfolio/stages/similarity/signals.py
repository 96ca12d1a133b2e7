"""Measuring pairs."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, LCSseq

from skillfolio.contracts.candidates import Candidate, Overlap, Reach, Signals
from skillfolio.stages.similarity.corpus import Corpus
from skillfolio.stages.similarity.features import UNSPACED_LANGUAGES
from skillfolio.stages.similarity.vectors import Matrix, Values, dots, is_among, row_sums, with_data
from skillfolio.text.words import words

# Added to a divisor, so that a few matches between two tiny texts are not a high score.
_FEW_SHINGLES, _FEW_HEADINGS, _FEW_BLOCKS, _FEW_LINES, _FEW_WORDS = 20, 2, 6, 3, 4
_LONGEST_ALIGNED = 5000
# A term that is one word in twenty is all that a skill talks about.
_FULL_RATE = 0.05

ScoredPair = tuple[int, int, float]


def _rounded(columns: Sequence[Values | Sequence[float]]) -> list[list[float]]:
    rows: list[list[float]] = np.column_stack(columns).astype(np.float64).round(3).tolist()
    return rows


def _capped(matrix: Matrix) -> Matrix:
    return with_data(matrix, np.minimum(matrix.data, 1))


def _ratios(own: Matrix, others: Matrix) -> Matrix:
    return Matrix(with_data(own, 1 / own.data).multiply(others))


class Measurer:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._unspaced = np.array([one.language in UNSPACED_LANGUAGES for one in corpus.features])
        self._code = [int(np.count_nonzero(one.in_code)) for one in corpus.features]
        sides = zip(corpus.features, corpus.is_boilerplate, strict=True)
        self._prose = [int(np.count_nonzero(~(one.in_code | common))) for one, common in sides]

    def __call__(self, pairs: Sequence[ScoredPair]) -> list[Candidate]:
        a, b = np.array([pair[:2] for pair in pairs]).T
        texts = [self._by_text(one, other) for one, other, _ in pairs]
        aligned = [self._by_alignment(one, other) for one, other, _ in pairs]
        scores: dict[str, Values | Sequence[float]] = dict(self._by_vectors(a, b))
        for rows in ([text for _, text in texts], aligned):
            scores |= {name: [row[name] for row in rows] for name in rows[0]}
        signals = _rounded([scores[name] for name in Signals._fields])
        measured = zip(pairs, texts, signals, self._reach(a, b), self._reach(b, a), strict=True)
        skills = self._corpus.skills
        return [
            Candidate(skills[one].id, skills[other].id, score, overlap, Signals(*both), Reach(*forth), Reach(*back))
            for (one, other, score), (overlap, _), both, forth, back in measured
        ]

    def _by_text(self, a: int, b: int) -> tuple[Overlap, dict[str, float]]:
        one, other = self._corpus.features[a], self._corpus.features[b]
        shared = np.flatnonzero(is_among(one.shingles, other.shingles))
        overlap = Overlap(len(shared), len(one.shingles), len(other.shingles))
        in_code, common = one.in_code[shared], self._corpus.is_boilerplate[a][shared]
        # Four runs of three words in a row are a passage of six.
        places = np.sort(one.places[shared[~(in_code | common)]])
        passages = np.count_nonzero(places[3:] - places[:-3] == 3)
        return overlap, {
            "technical": (self._code[a] / (overlap.in_a + 1) + self._code[b] / (overlap.in_b + 1)) / 2,
            "phrases": len(places) / (min(self._prose[a], self._prose[b]) + _FEW_SHINGLES),
            "passages": int(passages) / (min(self._prose[a], self._prose[b]) + _FEW_SHINGLES),
            "code": min(1, int(np.count_nonzero(in_code)) / (min(self._code[a], self._code[b]) + _FEW_SHINGLES)),
            "boilerplate": int(np.count_nonzero(common)) / (min(overlap[1:]) + _FEW_SHINGLES),
        }

    def _by_alignment(self, a: int, b: int) -> dict[str, float]:
        corpus = self._corpus
        shapes = [corpus.features[at].shape[:_LONGEST_ALIGNED] for at in (a, b)]
        descriptions = [words(corpus.skills[at].description) for at in (a, b)]
        blocks = len(shapes[0]) + len(shapes[1])
        return {
            "name": fuzz.ratio(corpus.names[a], corpus.names[b]) / 100,
            "wording": LCSseq.similarity(*descriptions) / (min(map(len, descriptions)) + _FEW_WORDS),
            "shape": (blocks - Indel.distance(*shapes)) / (blocks + _FEW_BLOCKS),
        }

    def _by_vectors(self, a: Values, b: Values) -> dict[str, Values]:
        corpus = self._corpus

        def cosine(matrix: Matrix) -> Values:
            # A text without spaces has two unit vectors: its own script's, and its Latin terms'.
            return np.asarray(np.minimum(1, dots(matrix, matrix, a, b) / (1 + (self._unspaced[a] & self._unspaced[b]))))

        def of_smaller(matrix: Matrix) -> Values:
            smaller = np.minimum(row_sums(matrix[a]), row_sums(matrix[b]))
            return np.asarray(dots(matrix, matrix, a, b) / (smaller + _FEW_HEADINGS))

        fields = dots(corpus.fields, corpus.fields, a, b)
        return {
            "lead": cosine(corpus.lead),
            "purpose": cosine(corpus.purpose),
            "topics": cosine(corpus.body),
            "headings": of_smaller(corpus.headings),
            "template": of_smaller(corpus.template_headings),
            "files": of_smaller(corpus.files),
            "fields": (fields + 0.5) / (row_sums(corpus.fields[a]) + row_sums(corpus.fields[b]) - fields + 1),
        }

    def _bundled(self, a: int, b: int) -> float:
        lines, bundled = self._corpus.features[a].lines, self._corpus.features[b].bundled_lines
        return int(np.count_nonzero(is_among(lines, bundled))) / (len(lines) + _FEW_LINES) if len(bundled) else 0

    def _reach(self, a: Values, b: Values) -> list[list[float]]:
        corpus = self._corpus
        name, own, others, counts = corpus.name_shares[a], corpus.rates[a], corpus.rates[b], corpus.counts[b]
        # A term counts in full once the other uses it half as often.
        echoed = _capped(2 * _ratios(own, others))
        uses = corpus.counts[a].multiply(corpus.in_name[a] - corpus.in_name[a].multiply(corpus.in_name[b]))
        exclusive = corpus.named[a].multiply(_capped(uses))
        scores: dict[str, Values | Sequence[float]] = {
            "bundled": [self._bundled(one, other) for one, other in zip(a.tolist(), b.tolist(), strict=True)],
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
        return _rounded([scores[name] for name in Reach._fields])
