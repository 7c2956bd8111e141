"""Make scores mean what they say: Platt scaling, and the error that is left."""

from typing import NamedTuple, Self

import numpy as np

from ansptr.store.files import Array

# Imagined questions whose raw probability was right, which matter when few were validated.
_PRIOR = np.tile([0.05, 0.25, 0.5, 0.75, 0.95], 2)


class Calibration(NamedTuple):
    """`sigmoid(slope * log odds + shift)`. The slope is positive, so answers keep their order."""

    slope: float = 1.0
    shift: float = 0.0

    def apply(self, probability: Array | float) -> Array:
        return np.asarray(0.5 + 0.5 * np.tanh((self.slope * _log_odds(probability) + self.shift) / 2))

    @classmethod
    def fit(cls, probability: Array, correct: Array) -> Self:
        """`correct` may give part credit, so each question counts once as right and once as wrong."""
        from sklearn.linear_model import LogisticRegression

        odds, credit = _log_odds(np.append(probability, _PRIOR)), np.append(correct, _PRIOR)
        labels, weights = np.repeat([1, 0], len(odds)), np.append(credit, 1 - credit)
        fitted = LogisticRegression(alpha=0).fit(np.tile(odds, 2)[:, None], labels, weights)
        return cls(max(fitted.coef_.item(), 0.1), fitted.intercept_.item())


def calibration_error(confidence: Array, correct: Array, bins: int = 10) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidence - correct)).sum() / len(correct))


def _log_odds(probability: Array | float) -> Array:
    clipped = np.clip(probability, 1e-30, 1 - 1e-7)
    return np.asarray(np.log(clipped) - np.log1p(-clipped))
