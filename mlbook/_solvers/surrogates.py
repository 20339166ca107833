"""The smooth classification losses, with the derivatives that Newton's method needs.

Scores have one column a point. Two classes need one row of them, and K classes K − 1 rows. The
Hessian of a point's loss is a sum over pairs of classes, Σ curvature · aaᵀ, where a is the row of
`pairs` that turns the scores into the difference between those two classes.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import Protocol

import numpy as np
from scipy.linalg import helmert

from mlbook._checks import Array, Indices

_ALL = slice(None)


class Surrogate(Protocol):
    """Each method takes the scores of all the points, or of the given `part` of them."""

    pairs: Array

    def losses(self, scores: Array, part: slice = _ALL) -> Array:
        """One loss a point."""

    def derivatives(self, scores: Array, part: slice = _ALL) -> tuple[Array, Iterable[Array]]:
        """The slope for each score, and for each pair of classes one curvature a point."""


class _TwoClasses:
    pairs = np.ones((1, 1))

    def __init__(self, signs: Array) -> None:
        self.signs = signs


class Logistic(_TwoClasses):
    def losses(self, scores: Array, part: slice = _ALL) -> Array:
        z = self.signs[part] * scores[0]
        return np.log1p(np.exp(-np.abs(z))) - np.minimum(z, 0)

    def derivatives(self, scores: Array, part: slice = _ALL) -> tuple[Array, Iterable[Array]]:
        odds = np.exp(np.minimum(self.signs[part] * scores, 300))
        wrong = 1 / (1 + odds)  # the probability given to the wrong class
        return -self.signs[part] * wrong, odds * wrong * wrong


class Exponential(_TwoClasses):
    def losses(self, scores: Array, part: slice = _ALL) -> Array:
        return np.exp(np.minimum(-self.signs[part] * scores[0], 300))

    def derivatives(self, scores: Array, part: slice = _ALL) -> tuple[Array, Iterable[Array]]:
        losses = self.losses(scores, part)[None]
        return -self.signs[part] * losses, losses


class CrossEntropy:
    """A constant added to all K scores changes nothing, so only K − 1 of them are free.

    The rows of `contrasts` are an orthonormal basis of the score vectors that sum to zero.
    """

    def __init__(self, positions: Indices, class_count: int) -> None:
        self.contrasts = helmert(class_count)
        self.pairs = np.array([a - b for a, b in combinations(self.contrasts.T, 2)])
        self.is_true = (np.arange(class_count)[:, None] == positions).astype(float)
        self.is_rival = 1 - self.is_true

    def losses(self, scores: Array, part: slice = _ALL) -> Array:
        shifted = self._shifted(scores)
        true = (self.is_true[:, part] * shifted).sum(axis=0)
        rivals = (self.is_rival[:, part] * np.exp(shifted)).sum(axis=0)
        return np.log1p(np.expm1(true) + rivals) - true  # keeps its digits when it is tiny

    def derivatives(self, scores: Array, part: slice = _ALL) -> tuple[Array, Iterable[Array]]:
        probabilities = np.exp(self._shifted(scores))
        probabilities /= probabilities.sum(axis=0)
        rivals = self.is_rival[:, part] * probabilities
        slopes = self.contrasts @ (rivals - self.is_true[:, part] * rivals.sum(axis=0))
        return slopes, (p * q for p, q in combinations(probabilities, 2))

    def _shifted(self, scores: Array) -> Array:
        all_scores = self.contrasts.T @ scores
        return np.maximum(all_scores - all_scores.max(axis=0), -300)
