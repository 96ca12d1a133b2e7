"""Measuring pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel, LCSseq

from skillfolio.contracts.candidates import Candidate, Overlap, Reach, Signals
from skillfolio.stages.similarity.corpus import Corpus, is_among
from skillfolio.stages.similarity.features import UNSPACED_LANGUAGES
from skillfolio.stages.similarity.vectors import Matrix, Values, dots, row_sums, with_data
from skillfolio.text.words import words

# Added to a divisor, so that a few matches between two tiny texts are not a high score.
_FEW_SHINGLES, _FEW_HEADINGS, _FEW_BLOCKS, _FEW_LINES = 20, 2, 6, 3
_LONGEST_ALIGNED = 5000

ScoredPair = tuple[int, int, float]


@dataclass
class Measurer:
    corpus: Corpus

    def __call__(self, pairs: Sequence[ScoredPair]) -> list[Candidate]:
        a, b = np.array([pair[:2] for pair in pairs]).T
        both = self._by_vectors(a, b)
        forth, back = self._reach(a, b), self._reach(b, a)
        measured = []
        for at, (one, other, score) in enumerate(pairs):
            overlap, text, a_in_b, b_in_a = self._by_text(one, other)
            signals = text | self._by_alignment(one, other) | {name: values[at] for name, values in both.items()}
            measured.append(
                Candidate(
                    self.corpus.skills[one].id,
                    self.corpus.skills[other].id,
                    round(score, 3),
                    overlap,
                    Signals(**{name: round(value, 3) for name, value in signals.items()}),
                    Reach(round(a_in_b, 3), self._bundled(one, other), *forth[at]),
                    Reach(round(b_in_a, 3), self._bundled(other, one), *back[at]),
                )
            )
        return measured

    def _by_text(self, a: int, b: int) -> tuple[Overlap, dict[str, float], float, float]:
        one, other = self.corpus.features[a], self.corpus.features[b]
        common_a, common_b = self.corpus.is_boilerplate[a], self.corpus.is_boilerplate[b]
        shared = is_among(one.shingles, other.shingles)
        count = np.count_nonzero
        overlap = Overlap(int(count(shared)), len(one.shingles), len(other.shingles))
        prose_a, prose_b = ~(one.in_code | common_a), ~(other.in_code | common_b)
        prose = int(count(shared & prose_a))
        least_code = int(min(count(one.in_code), count(other.in_code)))
        text = {
            "code": min(1, int(count(shared & one.in_code)) / (least_code + _FEW_SHINGLES)),
            "boilerplate": int(count(shared & common_a)) / (min(overlap[1:]) + _FEW_SHINGLES),
        }
        a_in_b, b_in_a = (min(1, prose / (int(count(side)) + _FEW_SHINGLES)) for side in (prose_a, prose_b))
        return overlap, text, a_in_b, b_in_a

    def _bundled(self, a: int, b: int) -> float:
        lines, bundled = self.corpus.features[a].lines, self.corpus.features[b].bundled_lines
        return round(int(np.count_nonzero(is_among(lines, bundled))) / (len(lines) + _FEW_LINES), 3)

    def _by_alignment(self, a: int, b: int) -> dict[str, float]:
        one, other = self.corpus.features[a], self.corpus.features[b]
        names = [self.corpus.names[at] for at in (a, b)]
        headings = [side.headings[:_LONGEST_ALIGNED].tolist() for side in (one, other)]
        shapes = [side.shape[:_LONGEST_ALIGNED] for side in (one, other)]
        descriptions = [words(self.corpus.skills[at].description) for at in (a, b)]
        blocks = len(shapes[0]) + len(shapes[1])
        return {
            "same_name": float(names[0] == names[1]),
            "name": fuzz.ratio(names[0], names[1]) / 100,
            "wording": LCSseq.similarity(*descriptions) / (min(map(len, descriptions)) + 4),
            "outline": LCSseq.similarity(*headings) / (min(map(len, headings)) + _FEW_HEADINGS),
            "shape": (blocks - Indel.distance(*shapes)) / (blocks + _FEW_BLOCKS),
        }

    def _by_vectors(self, a: Values, b: Values) -> dict[str, list[float]]:
        corpus = self.corpus

        def of_smaller(matrix: Matrix) -> Values:
            smaller = np.minimum(row_sums(matrix[a]), row_sums(matrix[b]))
            return np.asarray(dots(matrix, matrix, a, b) / (smaller + _FEW_HEADINGS))

        def jaccard(matrix: Matrix) -> Values:
            shared = dots(matrix, matrix, a, b)
            return np.asarray((shared + 0.5) / (row_sums(matrix[a]) + row_sums(matrix[b]) - shared + 1))

        # A text without spaces has two unit vectors: its own script's, and its Latin terms'.
        languages = [
            (corpus.features[one].language, corpus.features[other].language) for one, other in zip(a, b, strict=True)
        ]
        parts = np.array([1 + UNSPACED_LANGUAGES.issuperset(pair) for pair in languages])
        scores = {
            "purpose": np.minimum(1, dots(corpus.purpose, corpus.purpose, a, b) / parts),
            "topics": dots(corpus.body, corpus.body, a, b) / parts,
            "headings": of_smaller(corpus.headings),
            "template": of_smaller(corpus.template_headings),
            "files": of_smaller(corpus.files),
            "fields": jaccard(corpus.fields),
        }
        return {name: values.tolist() for name, values in scores.items()}

    def _reach(self, a: Values, b: Values) -> list[list[float]]:
        corpus = self.corpus
        own, others = corpus.rates[a], corpus.rates[b]
        ratio = with_data(own, 1 / own.data).multiply(others)
        # A term counts in full once the other uses it half as often.
        echoed = with_data(ratio, np.minimum(2 * ratio.data, 1))
        subject = corpus.subject[a]
        columns = [
            dots(corpus.name_shares, corpus.in_name, a, b),
            dots(corpus.name_shares, corpus.in_purpose, a, b),
            row_sums(corpus.name_shares[a].multiply(echoed)),
            (subject - subject.multiply(echoed)).max(axis=1).toarray().ravel(),
            dots(corpus.purpose_shares, corpus.in_purpose, a, b),
            dots(corpus.purpose_shares, corpus.in_body, a, b),
            row_sums(corpus.topic_shares[a].multiply(echoed)),
        ]
        rows: list[list[float]] = np.column_stack(columns).astype(np.float64).round(3).tolist()
        return rows
