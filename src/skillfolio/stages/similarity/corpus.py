"""The portfolio as a whole: what is common in it, and so says little."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.stages.similarity.features import UNSPACED, Features, term_id, text_id
from skillfolio.stages.similarity.jobs import job_vectors
from skillfolio.stages.similarity.vectors import (
    Matrix,
    Values,
    components,
    distinct,
    from_rows,
    is_among,
    largest,
    row_of_each,
    row_sums,
    shares,
    unit_length,
    with_data,
)
from skillfolio.text.purpose import base_name, initials
from skillfolio.text.words import RAREST_SHARE, background_shares, terms

# Text is boilerplate once this many unrelated skills hold it.
BOILERPLATE_FROM = 4
TOPICS = 24
# Unseen skills assumed beside those in a language, so that a few of them cannot make a term common.
_UNSEEN = {"English": 150, "other": 20}


class Corpus:
    def __init__(self, skills: Sequence[SkillRecord], features: Sequence[Features]) -> None:
        self.skills = skills
        self.features = features
        self.names = [base_name(skill.name) for skill in skills]
        self._lineages = self._find_lineages()
        self._boilerplate = self._find_boilerplate()
        self._marks: dict[int, Values] = {}
        self._weigh_terms()
        self.headings, self.template_headings = self._rare_and_common([feature.headings for feature in features])
        self.files, _ = self._rare_and_common([_file_marks(skill) for skill in skills])
        self.fields = _present(_matrix([feature.fields for feature in features]))

    def _find_lineages(self) -> list[list[int]]:
        """Skills with one name or one description are taken for copies, whose text is not made common by them."""
        first_with: dict[tuple[str, str], int] = {}
        links = (
            (first_with.setdefault(mark, index), index)
            for index, skill in enumerate(self.skills)
            for mark in (("name", self.names[index]), ("description", skill.description or skill.id))
        )
        return components(len(self.skills), [*links])

    def _find_boilerplate(self) -> Values:
        held = np.concatenate([_union([self.features[at].shingles for at in lineage]) for lineage in self._lineages])
        held.sort()
        reach = BOILERPLATE_FROM - 1
        return distinct(held[reach:][held[reach:] == held[: max(0, len(held) - reach)]])

    def is_boilerplate(self, skill: int) -> Values:
        """For each of its runs of words."""
        if skill not in self._marks:
            self._marks[skill] = is_among(self.features[skill].shingles, self._boilerplate)
        return self._marks[skill]

    def _rare_and_common(self, rows: list[Values]) -> tuple[Matrix, Matrix]:
        matrix = _present(_matrix(rows))
        lineage_of = np.empty(len(rows), np.int64)
        lineage_of[np.concatenate(self._lineages)] = np.repeat(
            np.arange(len(self._lineages)), [*map(len, self._lineages)]
        )
        held = distinct(lineage_of[row_of_each(matrix)] * matrix.shape[1] + matrix.indices)
        holders = np.bincount(held % matrix.shape[1], minlength=matrix.shape[1])[matrix.indices]
        rare = holders < BOILERPLATE_FROM
        return with_data(matrix, rare), with_data(matrix, ~rare)

    def _weigh_terms(self) -> None:
        named = [*map(_name_terms, self.names, self.features)]
        stated, leads, used = (
            [getattr(features, part) for features in self.features] for part in ("purpose", "lead", "terms")
        )
        columns = distinct(np.concatenate([*named, *stated, *leads, *used]))
        name, purpose, lead = (from_rows(rows, columns) for rows in (named, stated, leads))
        body = from_rows(used, columns, [features.counts for features in self.features])
        whole, aims = body + 3 * purpose, purpose + 3 * name
        weights = self._weights(columns, whole)
        unspaced = np.resize(columns >= UNSPACED, body.shape[1])

        def weighted(matrix: Matrix, counts: Values, power: float = 1) -> Matrix:
            return with_data(matrix, counts * weights[matrix.indices] ** power)

        self.counts = body
        self.rates = with_data(whole, whole.data / (row_sums(whole) + 50)[row_of_each(whole)])
        self.in_name, self.in_purpose, self.in_lead = name, _present(aims), _present(lead + name)
        self.named = weighted(name, name.data)
        # A word of a name that the skill itself hardly uses ("pro", "expert") is not its subject.
        uses = name + name.multiply(whole)
        self.subject = weighted(uses, np.clip((uses.data - 1) / 8, 0.1, 1))
        self.name_shares = shares(self.subject)
        self.purpose_shares = shares(weighted(aims, (1 + np.log(aims.data)) ** 2, 2))
        # Flat weights, since two skills for one job share its common words more surely than its rare ones.
        self.purpose = unit_length(weighted(aims, np.sqrt(aims.data), 0.5), unspaced)
        self.lead = unit_length(weighted(self.in_lead, self.in_lead.data), unspaced)
        self.body = unit_length(weighted(whole, whole.data**0.8, 0.7), unspaced)
        emphasis = unit_length(weighted(whole, np.sqrt(whole.data - 0.9)), unspaced)
        self.topics = unit_length(largest(emphasis, TOPICS), unspaced)
        self.topic_shares = shares(self.topics)
        self.name_counts = name.multiply(body)
        self.key_rates = _present(name + self.topics).multiply(self.rates)
        self.aim, self.job = job_vectors(columns, name, purpose, lead, body)
        self.job_terms = largest(self.job.matrix, TOPICS)

    def _weights(self, columns: Values, usage: Matrix) -> Values:
        """As text.weights has them, but lower for a term that is more common in this portfolio."""
        languages = Counter(features.language for features in self.features)
        peers = np.array(
            [
                languages[features.language] + _UNSEEN.get(features.language, _UNSEEN["other"])
                for features in self.features
            ]
        )
        users = np.bincount(usage.indices, minlength=usage.shape[1])
        local = np.bincount(usage.indices, 1 / peers[row_of_each(usage)], usage.shape[1])
        # Two skills that share a term are a pair, not a habit.
        share = np.maximum(local * (users - 2) / np.maximum(users, 1), RAREST_SHARE)
        known = np.fromiter(map(text_id, background_shares()), np.uint32)
        here = is_among(known, columns)
        places = np.searchsorted(columns, known[here])
        np.maximum.at(share, places, np.fromiter(background_shares().values(), np.float64)[here])
        return np.asarray(np.log(np.minimum(share, 0.9)) / np.log(RAREST_SHARE), np.float32)


def _name_terms(name: str, features: Features) -> Values:
    short = text_id(initials(name))
    goes_by_initials = initials(name) and (short in features.purpose.tolist() or short in features.terms)
    return np.array([*{*map(term_id, terms(name)), *([short] if goes_by_initials else [])}], np.uint32)


def _union(sorted_sets: list[Values]) -> Values:
    return sorted_sets[0] if len(sorted_sets) == 1 else distinct(np.concatenate(sorted_sets))


def _matrix(rows: list[Values]) -> Matrix:
    return from_rows(rows, distinct(np.concatenate(rows)))


def _present(matrix: Matrix) -> Matrix:
    return with_data(matrix, np.ones(matrix.nnz))


def _file_marks(skill: SkillRecord) -> Values:
    return np.fromiter((text_id(file.path) for file in skill.files if file.path != skill.entry), np.uint32)
