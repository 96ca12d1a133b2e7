"""Three logistic models that weigh a pair's cues. evals/fit.py writes their coefficients to model.json."""

import math
from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from operator import itemgetter, mul

import orjson

from skillfolio.contracts.relations import Relation

# By question, then by relation: the bias, and the weight of each cue.
Coefficients = Mapping[str, Mapping[str, Mapping[str, float]]]
BIAS = "bias"


class Model:
    def __init__(self, coefficients: Coefficients) -> None:
        self._values: dict[str, Callable[[Mapping[str, float]], tuple[float, ...]]] = {}
        self._answers: dict[str, list[tuple[Relation, float, tuple[float, ...]]]] = {}
        for question, answers in coefficients.items():
            values = self._values[question] = itemgetter(*sorted(next(iter(answers.values())).keys() - {BIAS}))
            self._answers[question] = [
                (Relation(name), weights[BIAS], values(weights)) for name, weights in answers.items()
            ]

    def likelihoods(self, question: str, cues: Mapping[str, float]) -> dict[Relation, float]:
        values, answers = self._values[question](cues), self._answers[question]
        odds = {relation: math.exp(bias + sum(map(mul, weights, values))) for relation, bias, weights in answers}
        total = sum(odds.values())
        return {relation: value / total for relation, value in odds.items()}


@cache
def fitted_model() -> Model:
    return Model(orjson.loads(files(__package__).joinpath("model.json").read_bytes()))
