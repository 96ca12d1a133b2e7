"""The fitted models that weigh a pair's cues. evals/fit.py writes their coefficients to model.json.

Three are logistic. The one for the same job has a hidden layer, because its cues interact: shared topics suggest one
job between two authors, but only one subject within a pack.
"""

import math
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

    def sums(self, values: ArrayLike) -> NDArray[np.float64]:
        sums: NDArray[np.float64] = self._weights.dot(values) + self._biases
        return sums


class Model:
    def __init__(self, coefficients: Coefficients) -> None:
        self._layers = {
            question: _Layer(rows, list(coefficients[HIDDEN]) if question == SAME_JOB else ())
            for question, rows in coefficients.items()
        }

    def likelihoods(self, question: str, cues: Mapping[str, float]) -> dict[Relation, float]:
        layer = self._layers[question]
        odds = [*map(math.exp, layer.sums(np.array(layer.values(cues), float)).tolist())]
        total = sum(odds)
        return {Relation(name): value / total for name, value in zip(layer.names, odds, strict=True)}

    def same_job(self, cues: Mapping[str, float]) -> float:
        hidden, last = self._layers[HIDDEN], self._layers[SAME_JOB]
        units = np.maximum(hidden.sums(np.array(hidden.values(cues), float)), 0)
        return (1 + math.tanh(last.sums(units)[last.names.index(Relation.OVERLAP)] / 2)) / 2


@cache
def fitted_model() -> Model:
    return Model(orjson.loads(files(__package__).joinpath("model.json").read_bytes()))
