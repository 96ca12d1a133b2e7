"""The fitted models that weigh a pair's cues. evals/fit.py writes their coefficients to model.json.

Three are logistic. The one for the same job has a hidden layer, because its cues interact: shared topics suggest one
job between two authors, but only one subject within a pack.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from operator import itemgetter, mul

import orjson

from skillfolio.contracts.relations import Relation

# By question, then by answer or hidden unit: the bias, and the weight of each cue.
Coefficients = Mapping[str, Mapping[str, Mapping[str, float]]]
BIAS = "bias"
# The hidden layer of the model for the same job, and the layer that weighs its units.
HIDDEN, SAME_JOB = "same job, hidden", "same job"


class Model:
    def __init__(self, coefficients: Coefficients) -> None:
        self._values: dict[str, Callable[[Mapping[str, float]], tuple[float, ...]]] = {}
        self._rows: dict[str, list[tuple[str, float, tuple[float, ...]]]] = {}
        for question, rows in coefficients.items():
            values = self._values[question] = itemgetter(*sorted(next(iter(rows.values())).keys() - {BIAS}))
            self._rows[question] = [(name, weights[BIAS], values(weights)) for name, weights in rows.items()]

    def _sums(self, question: str, cues: Mapping[str, float]) -> dict[str, float]:
        values = self._values[question](cues)
        return {name: sum(map(mul, weights, values), bias) for name, bias, weights in self._rows[question]}

    def likelihoods(self, question: str, cues: Mapping[str, float]) -> dict[Relation, float]:
        odds = {Relation(name): math.exp(value) for name, value in self._sums(question, cues).items()}
        total = sum(odds.values())
        return {relation: value / total for relation, value in odds.items()}

    def same_job(self, cues: Mapping[str, float]) -> float:
        units = {name: max(value, 0) for name, value in self._sums(HIDDEN, cues).items()}
        return (1 + math.tanh(self._sums(SAME_JOB, units)[Relation.OVERLAP] / 2)) / 2


@cache
def fitted_model() -> Model:
    return Model(orjson.loads(files(__package__).joinpath("model.json").read_bytes()))
