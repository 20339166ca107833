"""A Gram matrix that computes only the rows that are asked for, and systems on parts of it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrs, dtrtrs

from mlbook._checks import Array, Indices
from mlbook._solvers.linear_algebra import shifted_factor

Mask = NDArray[np.bool_]

_ROWS_AT_A_TIME = 64  # few enough to stay in the processor's cache
_QUICK_TO_FACTORISE = 200  # points


class LazyGram:
    """The Gram matrix of `points`, with each row computed when it is first used.

    An SVM uses only the rows of points near or beyond its street. `entries(rows, columns)` gives
    the kernel's values for two lists of point numbers.
    """

    def __init__(self, entries: Callable[[Indices, Indices], Array], points: Indices) -> None:
        self.entries, self.points = entries, points
        self.store = np.empty((len(points), len(points)))  # memory is taken as rows are written
        self.stored = np.empty(0, dtype=np.intp)
        self.places = np.full(len(points), -1)

    def subset(self, chosen: Indices) -> "LazyGram":
        return LazyGram(self.entries, self.points[chosen])

    def typical_diagonal(self) -> float:
        sample = self.points[:: len(self.points) // 20 + 1]
        return float(self.entries(sample, sample).diagonal().mean())

    def __matmul__(self, vector: Array) -> Array:
        rows = vector.nonzero()[0]
        places = self._places_of(rows)
        if 3 * len(rows) < len(self.stored):  # so few that copying them out pays
            return vector[rows] @ self.store[places]
        return vector[self.stored] @ self.store[: len(self.stored)]

    def block(self, rows: Indices, columns: Indices) -> Array:
        places, block = self._places_of(rows), np.empty((len(rows), len(columns)))
        for start in range(0, len(rows), _ROWS_AT_A_TIME):
            part = slice(start, start + _ROWS_AT_A_TIME)
            self.store[places[part]].take(columns, axis=1, out=block[part], mode="clip")
        return block

    def _places_of(self, rows: Indices) -> Indices:
        missing = rows[self.places[rows] < 0]
        for start in range(0, len(missing), _ROWS_AT_A_TIME):
            new, used = missing[start : start + _ROWS_AT_A_TIME], len(self.stored)
            self.store[used : used + len(new)] = self.entries(self.points[new], self.points)
            self.places[new] = np.arange(used, used + len(new))
            self.stored = np.append(self.stored, new)
        return self.places[rows]


class SubsetSystems:
    """Solves (K + `shift`·I)x = b on one subset of the points after another.

    Consecutive subsets differ little, so one Cholesky factor serves several of them.
    """

    def __init__(self, K: LazyGram, shift: float) -> None:
        self.K, self.shift = K, shift
        self.base, self.factor = np.empty(0, dtype=np.intp), np.empty((0, 0))

    def solve(self, subset: Indices, right: Array) -> Array:
        """`subset` is sorted, and `right` has a row for each of its points."""
        if len(self.base) > _QUICK_TO_FACTORISE:
            is_old, stays = np.isin(subset, self.base), np.isin(self.base, subset)
            if np.count_nonzero(~is_old) + np.count_nonzero(~stays) < len(subset) / 8:
                return self._with_border(subset[~is_old], is_old, stays, right)
        self.base, self.factor = subset, shifted_factor(self.K.block(subset, subset), self.shift)
        return dpotrs(self.factor, right, lower=True)[0]

    def _with_border(self, new: Indices, is_old: Mask, stays: Mask, right: Array) -> Array:
        """Border the factorised system with an equation for each point that has come or gone.

        A new point brings its row of K, and one that has gone brings xᵢ = 0. Eliminating the
        factorised part leaves a small system, its Schur complement.
        """
        gone, count = np.flatnonzero(~stays), len(new)
        changes = count + len(gone)
        rows = np.zeros((changes + right.shape[1], len(self.base)))
        rows[:count] = self.K.block(new, self.base)
        rows[np.arange(count, changes), gone] = 1
        rows[changes:, stays] = right[is_old].T
        reduced = dtrtrs(self.factor, rows.T, lower=True, overwrite_b=True)[0]

        small = -reduced[:, :changes].T @ reduced
        small[:count, :count] += self.K.block(new, new) + self.shift * np.eye(count)
        small[:count, changes:] += right[~is_old]
        border = np.linalg.solve(small[:, :changes], small[:, changes:])

        rest = reduced[:, changes:] - reduced[:, :changes] @ border
        solution = np.empty_like(right)
        solution[is_old] = dtrtrs(self.factor, rest, lower=True, trans=1)[0][stays]
        solution[~is_old] = border[:count]
        return solution
