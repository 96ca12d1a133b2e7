"""Three logistic models that weigh a pair's cues. evals/fit.py writes their coefficients to model.json."""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from operator import mul

import orjson

from skillfolio.contracts.relations import Relation

# By question, then by relation: the bias, and the weight of each cue.
Coefficients = Mapping[str, Mapping[str, Mapping[str, float]]]
BIAS = "bias"


class Model:
    def __init__(self, coefficients: Coefficients) -> None:
        self._coefficients = coefficients

    def likelihoods(self, question: str, cues: Mapping[str, float]) -> dict[Relation, float]:
        odds = {
            Relation(relation): math.exp(weights[BIAS] + sum(map(mul, map(weights.__getitem__, cues), cues.values())))
            for relation, weights in self._coefficients[question].items()
        }
        total = sum(odds.values())
        return {relation: value / total for relation, value in odds.items()}


@cache
def fitted_model() -> Model:
    return Model(orjson.loads(files(__package__).joinpath("model.json").read_bytes()))
