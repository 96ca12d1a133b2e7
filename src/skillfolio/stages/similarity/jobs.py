"""A vector of each skill's job, in which the words that name jobs weigh most. It does not depend on the portfolio."""

import numpy as np

from skillfolio.stages.similarity.features import UNSPACED, term_id
from skillfolio.stages.similarity.vectors import (
    Matrix,
    Values,
    dots,
    is_among,
    row_of_each,
    row_sums,
    unit_length,
    with_data,
)
from skillfolio.text.jobs import BEST_SHARE, UNKNOWN_SHARE, other_forms, root_shares

# These were fitted on the tuning folders of evals/jobs.py. A term's count in the body is per hundred terms.
_NAME, _DESCRIPTION, _LEAD, _BODY = 2.3, 0.5, 0.8, 0.4
_UNUSED = 0.1
_SATURATION = 0.78
# How fast a term's weight falls as its share of skills moves away from the best one.
_FALL = 0.05
_LEAST_IN_COMMON = 0.5


class JobVectors:
    """Unit vectors, a row a skill."""

    def __init__(self, matrix: Matrix, unspaced: Values) -> None:
        self.matrix = unit_length(matrix)
        # The length of each vector's part in scripts with spaces, and in those without.
        self._parts = np.sqrt(self.matrix.power(2) @ np.column_stack([~unspaced, unspaced]).astype(np.float32))

    def cosines(self, a: Values, b: Values) -> Values:
        """Return each pair's cosine as a share of the most that their scripts allow, so that languages compare."""
        most = np.maximum((self._parts[a] * self._parts[b]).sum(axis=1), _LEAST_IN_COMMON)
        return np.asarray(np.minimum(1, dots(self.matrix, self.matrix, a, b) / most))


def job_vectors(
    columns: Values, name: Matrix, description: Matrix, lead: Matrix, body: Matrix
) -> tuple[JobVectors, JobVectors]:
    """Return vectors from names and descriptions alone, and with the bodies. The input counts terms."""
    roots, places = np.unique(
        _replaced(columns, {term_id(a): term_id(b) for a, b in other_forms().items()}), return_inverse=True
    )

    def by_root(matrix: Matrix) -> Matrix:
        merged = Matrix((matrix.data, places[matrix.indices], matrix.indptr), shape=matrix.shape, copy=True)
        merged.sum_duplicates()
        merged.eliminate_zeros()
        return merged

    # A word of a name that the skill never uses, such as a pack's prefix, says little about its job.
    named = by_root(name)
    named = _UNUSED * named + (1 - _UNUSED) * named.multiply(by_root(description + body) > 0)
    stated = Matrix(_NAME * named + by_root(_DESCRIPTION * description + _LEAD * with_data(lead, np.ones(lead.nnz))))
    rates = 100 * body.data * (body.data > 1) / (row_sums(body) + 100)[row_of_each(body)]
    shares = _replaced(roots, {term_id(stem): share for stem, share in root_shares().items()}, UNKNOWN_SHARE)
    weights = np.exp(-_FALL * np.log(shares / BEST_SHARE) ** 2)
    unspaced = np.resize(roots >= UNSPACED, body.shape[1])
    aim, job = (
        JobVectors(with_data(matrix, matrix.data**_SATURATION * weights[matrix.indices]), unspaced)
        for matrix in (stated, stated + _BODY * by_root(with_data(body, rates)))
    )
    return aim, job


def _replaced(ids: Values, table: dict[int, int] | dict[int, float], default: float | None = None) -> Values:
    """Return the table's value for each of the sorted ids; for the others, the default or else the id itself."""
    keys, values = np.fromiter(table, np.uint32), np.array([*table.values()])
    result = ids.copy() if default is None else np.full(len(ids), default)
    here = is_among(keys, ids)
    result[np.searchsorted(ids, keys[here])] = values[here]
    return result
