"""With few features, a k-d tree finds nearest neighbours without measuring every distance."""

from collections.abc import Callable

import numpy as np

from mlbook._batches import in_batches
from mlbook._checks import Array, Indices


def search(by_definition: Callable[[Array], Indices], X: Array, points: Array, k: int) -> Indices:
    """What `by_definition(X)` gives, which is called only where a tree is slower or meets a tie."""
    from scipy.spatial import KDTree  # slow to import

    n, d = points.shape
    if d > 10 or 8 * k > n:
        return in_batches(by_definition, X, n)
    distances, rows = KDTree(points).query(X, k + 1)
    found, tied = np.sort(rows[:, :-1]), distances[:, -2] == distances[:, -1]
    if tied.any():
        found[tied] = in_batches(by_definition, X[tied], n)
    return found
