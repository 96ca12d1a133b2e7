"""Fitting the two kinds of model that the boundary stage evaluates."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from skillfolio.stages.boundary.model import BIAS

# A pair's cues, its right answers and its weight.
Row = tuple[dict[str, float], set[str], float]
Table = dict[str, dict[str, float]]


class _Cues:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.names = list(rows[0][0])
        raw = np.array([[*cues.values()] for cues, *_ in rows], float)
        self._mean, self._spread = raw.mean(axis=0), raw.std(axis=0) + 1e-6
        # The last column is for the bias.
        self.standardized = np.column_stack([(raw - self._mean) / self._spread, np.ones(len(rows))])

    def table(self, outputs: Sequence[str], fitted: np.ndarray, digits: int) -> Table:
        """Return weights for the raw cues from those for the standardized ones."""
        weights = fitted[:-1] / self._spread[:, None]
        rows = np.vstack([fitted[-1] - self._mean @ weights, weights]).round(digits).T.tolist()
        return {name: dict(zip([BIAS, *self.names], row, strict=True)) for name, row in zip(outputs, rows, strict=True)}


def regress(rows: Sequence[Row], penalty: float) -> Table:
    """Multinomial logistic regression."""
    cues, answers = _Cues(rows), sorted({answer for _, right, _ in rows for answer in right})
    x = cues.standardized
    targets = np.array([[weight * (answer in right) / len(right) for answer in answers] for _, right, weight in rows])
    penalties = np.append(np.full(x.shape[1] - 1, penalty), 0)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, len(answers))
        odds = softmax(x @ weights, axis=1)
        slope = x.T @ (odds * targets.sum(axis=1, keepdims=True) - targets) + penalties * weights
        return -(targets * np.log(odds + 1e-12)).sum() + (penalties * weights**2).sum() / 2, slope.ravel()

    best = minimize(loss, np.zeros(x.shape[1] * len(answers)), jac=True, method="L-BFGS-B").x.reshape(-1, len(answers))
    return cues.table(answers, best, 2)


def network(rows: Sequence[Row], answer: str, units: int, penalty: float) -> tuple[Table, Table]:
    """Fit the likelihood of one answer with a hidden layer of rectified units. Return that layer and the output."""
    cues = _Cues(rows)
    x, size = cues.standardized, cues.standardized.shape[1] * units
    targets, weights = np.array([(answer in right, weight) for _, right, weight in rows], float).T

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        hidden, output = np.maximum(x @ flat[:size].reshape(-1, units), 0), flat[size:-1]
        logits = hidden @ output + flat[-1]
        errors = weights * (expit(logits) - targets)
        slope = np.concatenate([(x.T @ (np.outer(errors, output) * (hidden > 0))).ravel(), hidden.T @ errors])
        total = weights @ (np.logaddexp(0, logits) - targets * logits) + penalty * flat[:-1] @ flat[:-1] / 2
        return total, np.append(slope + penalty * flat[:-1], errors.sum())

    start = np.random.default_rng(0).normal(0, 0.1, size + units + 1)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
    # The penalty takes unneeded units to nothing.
    used = np.abs(best[size:-1]) > 0.05
    names = [f"unit {number}" for number in range(1, used.sum() + 1)]
    output = dict(zip([BIAS, *names], np.append(best[-1], best[size:-1][used]).round(3).tolist(), strict=True))
    return cues.table(names, best[:size].reshape(-1, units)[:, used], 3), {answer: output}
