"""Make scores mean what they say: Platt scaling, and the error that is left."""

from typing import NamedTuple, Self

import numpy as np

from ansptr.store.files import Array

_PRIOR = 1.0  # pulls towards the raw probability, which matters with few validation questions


class Calibration(NamedTuple):
    """`sigmoid(slope * log odds + shift)`. The slope is positive, so answers keep their order."""

    slope: float = 1.0
    shift: float = 0.0

    def apply(self, probability: Array | float) -> Array:
        return np.asarray(0.5 + 0.5 * np.tanh((self.slope * _log_odds(probability) + self.shift) / 2))

    @classmethod
    def fit(cls, probability: Array, correct: Array) -> Self:
        inputs = np.column_stack([_log_odds(probability), np.ones(len(correct))])
        # Steps by a bound on the logistic loss's curvature always converge, unlike Newton's.
        curvature = inputs.T @ inputs / 4 + _PRIOR * np.eye(2)
        weights = identity = np.array(cls())
        for _ in range(200):
            errors = cls(*weights).apply(probability) - correct
            gradient = inputs.T @ errors + _PRIOR * (weights - identity)
            weights = weights - np.linalg.solve(curvature, gradient)
        return cls(max(float(weights[0]), 0.1), float(weights[1]))


def calibration_error(confidence: Array, correct: Array, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidence - correct)).sum() / len(correct))


def _log_odds(probability: Array | float) -> Array:
    clipped = np.clip(probability, 1e-30, 1 - 1e-7)
    return np.asarray(np.log(clipped) - np.log1p(-clipped))
