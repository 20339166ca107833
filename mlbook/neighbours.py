"""k nearest neighbours: predict by a vote, or a mean, of the k closest training points.

Distance is Euclidean, so the result depends on the units of the features: standardise them first.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlbook import _checks
from mlbook._averages import Averaging, target_rows
from mlbook._batches import in_batches
from mlbook._checks import Array, Indices
from mlbook._columns import remembers_columns
from mlbook._solvers.linear_algebra import squared_distances

__all__ = ["Neighbours", "fit_neighbours"]

_MOST_POINTS = 100_000


@dataclass(frozen=True, eq=False)
class Neighbours(Averaging):
    """The training `points` and their `targets`. Of equally distant points, the earlier counts."""

    points: Array
    targets: Array
    k: int

    def nearest(self, X: ArrayLike) -> Indices:
        """For each row of `X`, the row numbers of its k nearest `points`, in increasing order."""
        found = in_batches(lambda x: self._is_near(x).nonzero()[1], self._rows(X), len(self.points))
        return found.reshape(-1, self.k)

    def _means(self, X: ArrayLike) -> Array:
        sums = in_batches(
            lambda x: self._is_near(x) @ self.targets, self._rows(X), len(self.points)
        )
        return sums / self.k

    def _is_near(self, X: Array) -> NDArray[np.bool_]:
        """One row for each row of `X`, which is True at its k nearest training points."""
        distances = squared_distances(X, self.points)
        radius = np.partition(distances, self.k - 1, axis=1)[:, [self.k - 1]]
        near = distances <= radius
        if np.count_nonzero(near) > self.k * len(X):  # several points lie exactly at the radius
            tied = distances == radius
            places_left = self.k - (near & ~tied).sum(axis=1, keepdims=True)
            near &= ~tied | (tied.cumsum(axis=1) <= places_left)
        return near

    def _rows(self, X: ArrayLike) -> Array:
        return _checks.squarable(self._inputs(X, self.points.shape[1]), least=0)


@remembers_columns
def fit_neighbours(X: ArrayLike, y: ArrayLike, *, k: int, loss: str) -> Neighbours:
    """Store the training set. `loss` is "squared" for a mean, or "zero_one" for a vote.

    A prediction measures its distance to every training point. The limits are 100,000 training
    points and 50 classes.
    """
    X = _checks.squarable(_checks.matrix(X))
    _checks.at_most(_MOST_POINTS, "The number of rows in X", len(X), "Fit on a sample.")
    classes, targets = target_rows(y, loss, len(X))
    if _checks.count("k", k) > len(X):
        raise ValueError(f"k is {k}, but X has only {len(X)} row(s) to be neighbours.")
    return Neighbours(classes, X, targets, int(k))
