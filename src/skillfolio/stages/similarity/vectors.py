"""Sparse matrices with a row for each skill."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

Matrix = csr_array
Values = NDArray[Any]


def distinct(values: Values) -> Values:
    """In order. Several times as fast as numpy's own, which hashes."""
    ordered = np.sort(values)
    return np.asarray(ordered[np.append(ordered[1:] != ordered[:-1], True)[: len(ordered)]])


def is_among(values: Values, sorted_values: Values) -> Values:
    if not len(sorted_values):
        return np.zeros(len(values), np.bool_)
    return np.asarray(sorted_values.take(sorted_values.searchsorted(values), mode="clip") == values)


def from_rows(rows: Sequence[Values], columns: Values, counts: Sequence[Values] | None = None) -> Matrix:
    """`rows` hold ids, all of which are among the sorted `columns`. An id that is repeated is counted."""
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    places = np.searchsorted(columns, np.concatenate(rows)).astype(np.int32)
    data = np.concatenate(counts, dtype=np.float32) if counts else np.ones(len(places), np.float32)
    matrix = csr_array((data, places, starts), shape=(len(rows), max(1, len(columns))))
    matrix.sum_duplicates()
    return matrix


def with_data(matrix: Matrix, data: Values) -> Matrix:
    return csr_array((data.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)


def row_of_each(matrix: Matrix) -> Values:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def row_sums(matrix: Matrix) -> Values:
    return np.asarray(matrix.sum(axis=1))


def shares(matrix: Matrix) -> Matrix:
    """Each row adds up to 1."""
    return with_data(matrix, matrix.data / np.maximum(row_sums(matrix), 1e-9)[row_of_each(matrix)])


def unit_length(matrix: Matrix, parts: Values | None = None) -> Matrix:
    """Each row has length 1; or each of its two parts does, where `parts` marks the columns of the second."""
    cells = row_of_each(matrix) * 2 + (0 if parts is None else parts[matrix.indices])
    lengths = np.sqrt(np.bincount(cells, matrix.data**2), dtype=np.float32)
    return with_data(matrix, matrix.data / np.maximum(lengths, 1e-9)[cells])


def largest(matrix: Matrix, count: int) -> Matrix:
    """Only the largest values of each row; among equals, the first."""
    kept = np.ones(matrix.nnz, np.bool_)
    for start, end in zip(matrix.indptr[:-1].tolist(), matrix.indptr[1:].tolist(), strict=True):
        if end - start > count:
            row = matrix.data[start:end]
            least = np.partition(row, -count)[-count]
            kept[start:end] = above = row > least
            kept[start + np.flatnonzero(row == least)[: count - np.count_nonzero(above)]] = True
    trimmed = with_data(matrix, matrix.data * kept).copy()
    trimmed.eliminate_zeros()
    return trimmed


def dots(left: Matrix, right: Matrix, a: Values, b: Values) -> Values:
    """For each pair of rows, their dot product."""
    return row_sums(left[a].multiply(right[b]))


def components(size: int, links: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The sets of rows that links join, each in order, and ordered by their first."""
    a, b = np.array(links, int).reshape(-1, 2).T
    _, labels = connected_components(csr_array((np.ones(len(a)), (a, b)), shape=(size, size)), directed=False)
    members: dict[int, list[int]] = {}
    for row, label in enumerate(labels.tolist()):
        members.setdefault(label, []).append(row)
    return [*members.values()]
