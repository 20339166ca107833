"""Linear support vector machines: the boundary with the widest street around it."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from mlbook import _checks
from mlbook._checks import Array, Indices
from mlbook._solvers import margins
from mlbook._solvers.margins import Solver
from mlbook.models import LinearClassifier

__all__ = ["NotSeparableError", "SupportVectorMachine", "fit_hard_margin", "fit_soft_margin"]

_ON_THE_EDGE = 1e-6
_NO_SLACK = 1e-8


class NotSeparableError(ValueError):
    """No linear boundary has each class strictly on its own side, so there is no hard margin."""


@dataclass(frozen=True, eq=False)
class SupportVectorMachine(LinearClassifier):
    """A linear classifier with a street, the band −1 < f(x) < 1, around its boundary.

    `slacks` holds ξᵢ = max(0, 1 − zᵢ) for each training point, with values below 1e-8 set to 0.
    `support` holds the row numbers of the points with zᵢ ≤ 1, to within 1e-6, and
    `support_vectors` those rows of `X`. Dropping any other point would leave w as it is.
    """

    slacks: Array
    support: Indices
    support_vectors: Array

    @property
    def margin(self) -> float:
        """1/‖w‖, the distance from the boundary to either edge of the street."""
        length = math.hypot(*self.weights)
        return 1 / length if length else math.inf


def fit_hard_margin(X: ArrayLike, y: ArrayLike, *, intercept: bool = True) -> SupportVectorMachine:
    """Minimise ‖w‖² subject to yᵢf(xᵢ) ≥ 1 at every point.

    Raises `NotSeparableError`, a `ValueError`, when no linear boundary separates the classes.
    Classes that come within about 1e-9 of each feature's range count as touching. Just
    above that, rounding can leave the answer unproved, which raises `ConvergenceError`.
    """

    def solve(X: Array, signs: Array) -> tuple[Array, float]:
        if solution := margins.hard_margin(X, signs, intercept):
            return solution
        boundary = "line or plane" if intercept else "line or plane through the origin"
        raise NotSeparableError(
            f"The classes in y overlap or touch: no {boundary} separates them, so there is no "
            "hard margin. Use fit_soft_margin, which lets points into the street at a price."
        )

    return _fit(solve, X, y, intercept)


def fit_soft_margin(
    X: ArrayLike, y: ArrayLike, *, slack_cost: float, intercept: bool = True
) -> SupportVectorMachine:
    """Minimise ‖w‖² + λₛ Σξᵢ subject to yᵢf(xᵢ) ≥ 1 − ξᵢ and ξᵢ ≥ 0, with λₛ = `slack_cost`.

    This is scikit-learn's `SVC(kernel="linear", C=slack_cost / 2)`. The best w is unique. When no
    point lies on an edge of the street, a range of w₀ can be equally good, and this returns one.
    """
    slack_cost = _checks.positive("slack_cost", slack_cost)
    solve = partial(margins.soft_margin, intercept=intercept, slack_cost=slack_cost)
    return _fit(solve, X, y, intercept)


def _fit(solve: Solver, X: ArrayLike, y: ArrayLike, intercept: bool) -> SupportVectorMachine:
    X = _checks.matrix(X)
    classes, signs = _checks.two_classes(y, rows=len(X))
    centre = X.mean(axis=0) if _checks.flag("intercept", intercept) else np.zeros(X.shape[1])
    w, w0, z = margins.on_working_set(solve, X - centre, signs)
    slacks = np.where(z < 1 - _NO_SLACK, 1 - z, 0.0)
    support = np.flatnonzero(z <= 1 + _ON_THE_EDGE)
    return SupportVectorMachine(w, float(w0 - centre @ w), classes, slacks, support, X[support])
