"""Data that has been through float32 has 7 digits, and a fit must not take the rest for signal."""

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Array
from mlbook._solvers.linear_algebra import triangle

FLOAT32_ROUNDING = float(np.finfo(np.float32).eps)


def rounded_to_float32(X: Array) -> NDArray[np.bool_]:
    """Which columns use all the digits of a float32, and no more. Their type may be long lost."""
    bits = np.bitwise_or.reduce(X.view(np.uint64), axis=0)
    # A float64 has 29 binary digits that a float32 lacks. Above those lie a float32's last three.
    rounded = (bits % 2**29 == 0) & (bits % 2**32 != 0)
    if rounded.any():  # whole numbers up to 2²⁴ are exact
        rounded &= ((np.rint(X) != X) | (np.abs(X) > 2**24)).any(axis=0)
    return rounded


def restore_collinearity(X: Array) -> Array:
    """Make columns that are collinear up to float32's rounding exactly so, as °C and °F are.

    No value moves by more than a few times its rounding, and any other `X` comes back as it is.
    """
    rounded = rounded_to_float32(X)
    if not rounded.any():
        return X
    # The second pass keeps columns that are proportional from gaining a tiny offset in the first.
    affine = _replace_dependent(X, rounded, X.mean(axis=0))
    return X if affine is X else _replace_dependent(affine, rounded, np.zeros(X.shape[1]))


def _replace_dependent(X: Array, rounded: NDArray[np.bool_], centre: Array) -> Array:
    sizes = np.maximum(np.abs(X).max(axis=0), np.finfo(float).tiny)
    Z = (X - centre) / sizes
    # The most precise columns go first. R's diagonal is what each adds to those before it.
    order = np.lexsort((-np.abs(Z).max(axis=0), rounded))[: len(X)]
    added = np.abs(triangle(Z[:, order]).diagonal()) / np.sqrt(len(X))
    is_dependent = rounded[order] & (added < FLOAT32_ROUNDING)
    if not is_dependent.any():
        return X
    dependent, basis = order[is_dependent], Z[:, order[~is_dependent]]
    fitted = basis @ np.linalg.lstsq(basis, Z[:, dependent])[0]
    close = np.abs(fitted - Z[:, dependent]).max(axis=0) < 8 * FLOAT32_ROUNDING
    restored = X.copy()
    restored[:, dependent[close]] = (centre[dependent] + fitted * sizes[dependent])[:, close]
    return restored
