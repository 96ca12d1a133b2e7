"""A small fitted model that weighs a pair's cues. evals/fit.py writes its coefficients."""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import orjson

from skillfolio.contracts.relations import Relation


@cache
def _model() -> Any:
    return orjson.loads(files(__package__).joinpath("model.json").read_bytes())


def likelihoods(cues: dict[str, float]) -> dict[Relation, float]:
    model = _model()
    scores = np.array([cues[name] for name in model["cues"]]) @ np.array(model["weights"]) + model["bias"]
    odds = np.exp(scores - scores.max())
    return dict(zip(map(Relation, model["relations"]), (odds / odds.sum()).tolist(), strict=True))
