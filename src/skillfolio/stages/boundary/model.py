"""The fitted models that weigh a pair's cues. evals/fit.py writes their coefficients to model.json.

Three are logistic. The one for the same job has a hidden layer, because its cues interact: shared topics suggest one
job between two authors, but only one subject within a pack.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from operator import itemgetter

import numpy as np
import orjson
from numpy.typing import ArrayLike, NDArray

from skillfolio.contracts.relations import Relation

# By question, then by answer or hidden unit: the bias, and the weight of each cue.
Coefficients = Mapping[str, Mapping[str, Mapping[str, float]]]
BIAS = "bias"
# The hidden layer of the model for the same job, and the layer that weighs its units.
HIDDEN, SAME_JOB = "same job, hidden", "same job"


class _Layer:
    def __init__(self, rows: Mapping[str, Mapping[str, float]], inputs: Sequence[str] = ()) -> None:
        self.names = list(rows)
        self.values = itemgetter(*(inputs or sorted(rows[self.names[0]].keys() - {BIAS})))
        self._weights = np.array([self.values(weights) for weights in rows.values()])
        self._biases = np.array([weights[BIAS] for weights in rows.values()])

    def sums(self, rows: ArrayLike) -> NDArray[np.float64]:
        """A row for each pair."""
        sums: NDArray[np.float64] = np.asarray(rows, float) @ self._weights.T + self._biases
        return sums


class Model:
    def __init__(self, coefficients: Coefficients) -> None:
        self._layers = {
            question: _Layer(rows, list(coefficients[HIDDEN]) if question == SAME_JOB else ())
            for question, rows in coefficients.items()
        }

    def likelihoods(self, question: str, pairs: Sequence[Mapping[str, float]]) -> list[dict[Relation, float]]:
        if not pairs:
            return []
        layer = self._layers[question]
        odds, answers = np.exp(layer.sums([*map(layer.values, pairs)])), [*map(Relation, layer.names)]
        return [dict(zip(answers, row, strict=True)) for row in (odds / odds.sum(axis=1, keepdims=True)).tolist()]

    def same_job(self, columns: Mapping[str, ArrayLike]) -> list[float]:
        hidden, last = self._layers[HIDDEN], self._layers[SAME_JOB]
        units = np.maximum(hidden.sums(np.column_stack(hidden.values(columns))), 0)
        return list(((1 + np.tanh(last.sums(units)[:, last.names.index(Relation.OVERLAP)] / 2)) / 2).tolist())


@cache
def fitted_model() -> Model:
    return Model(orjson.loads(files(__package__).joinpath("model.json").read_bytes()))
