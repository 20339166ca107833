"""A Gram matrix that computes only the rows that are asked for."""

from collections.abc import Callable

import numpy as np

from mlbook._checks import Array, Indices

_ROWS_AT_A_TIME = 64  # few enough to stay in the processor's cache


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

    def block(self, chosen: Indices) -> Array:
        """The entries whose row and column are both among `chosen`."""
        places, block = self._places_of(chosen), np.empty((len(chosen), len(chosen)))
        for start in range(0, len(chosen), _ROWS_AT_A_TIME):
            part = slice(start, start + _ROWS_AT_A_TIME)
            self.store[places[part]].take(chosen, axis=1, out=block[part], mode="clip")
        return block

    def _places_of(self, rows: Indices) -> Indices:
        missing = rows[self.places[rows] < 0]
        for start in range(0, len(missing), _ROWS_AT_A_TIME):
            new, used = missing[start : start + _ROWS_AT_A_TIME], len(self.stored)
            self.store[used : used + len(new)] = self.entries(self.points[new], self.points)
            self.places[new] = np.arange(used, used + len(new))
            self.stored = np.append(self.stored, new)
        return self.places[rows]
