"""The lasso in scaled columns: minimise ½‖t − Zv‖² + Σ priceⱼ·|vⱼ|.

At the optimum no column's correlation with the residual passes its price, and the weights that are
not zero belong to columns whose correlation equals it.
"""

from contextlib import suppress

import numpy as np
from scipy.linalg import solve_triangular

from mlbook._checks import Array
from mlbook._solvers.scaling import ScaledProblem
from mlbook.models import ConvergenceError

_TOLERANCE = 1e-7  # a share of each price, and so at most about that share of the objective


def weights(problem: ScaledProblem, lams: Array) -> Array:
    """One row a λ, in the caller's units."""
    Z, t = problem.singular[:, None] * problem.directions, problem.target
    with np.errstate(over="ignore"):
        prices = lams[:, None] / problem.scale / problem.y_scale * (len(problem.y) / 2)
    prices = np.minimum(prices, 2)  # no correlation passes 1, so a higher price changes nothing
    v = _solve_dual(Z, t, prices)
    correlation = (t - v @ Z.T) @ Z
    error = np.abs(correlation - np.sign(v) * prices) - (v == 0) * prices
    for row in np.flatnonzero((error > _TOLERANCE * prices).any(axis=1)):
        v[row] = _finish(Z, t, prices[row], v[row])
    return v / problem.scale * problem.y_scale


def _solve_dual(Z: Array, t: Array, prices: Array) -> Array:
    """The best residual is the point nearest to t at which no correlation passes its price.

    Lawson and Hanson find such a point by non-negative least squares. The multipliers are the
    positive and negative parts of v, and those that are not needed are exactly zero.
    """
    from scipy.optimize import nnls  # slow to import

    rank, p = Z.shape
    system, goal = np.zeros((rank + 1, 2 * p)), np.zeros(rank + 1)
    system[:-1, :p], system[:-1, p:], goal[-1] = Z, -Z, 1
    v = np.zeros_like(prices)
    for row, excess in enumerate(t @ system[:-1] - np.hstack([prices, prices])):
        system[-1] = excess
        with suppress(RuntimeError):  # out of steps: the row stays zero, for `_finish` to solve
            parts, _ = nnls(system, goal, maxiter=30 * p)
            if np.count_nonzero(parts) <= rank and excess @ parts < 1:
                v[row] = (parts[:p] - parts[p:]) / (1 - excess @ parts)
    return v


def _finish(Z: Array, t: Array, price: Array, v: Array) -> Array:
    """Add and drop one column at a time until `v` is optimal.

    The dual subtracts prices from correlations, and so loses those as small as a high power's.
    This is slower, but builds the residual from the prices themselves.
    """
    visited = set()
    for _ in range(100 + 20 * len(Z)):
        active = np.flatnonzero(v)
        m = len(active)
        Q, R = np.linalg.qr(Z[:, active], mode="complete")
        shortfall = solve_triangular(R[:m], (price * np.sign(v))[active], trans="T")
        step = -v
        step[active] += solve_triangular(R[:m], t @ Q[:, :m] - shortfall)
        v = _advance(v, step, 1)
        if np.count_nonzero(v) < m:
            continue

        residual = Q @ np.append(shortfall, t @ Q[:, m:])
        correlation = np.where(v == 0, residual @ Z, 0)
        excess = np.abs(correlation) - (1 + _TOLERANCE) * price
        j = excess.argmax()
        # Every step lowers the objective, so only rounding can bring the same signs back.
        signs = np.sign(v).tobytes()
        if excess[j] <= 1e-14 * np.linalg.norm(residual) or signs in visited:
            return v
        visited.add(signs)

        # Column j enters, and the active columns give up whatever part of it they can express.
        step[active], step[j] = -solve_triangular(R[:m], Z[:, j] @ Q[:, :m]), 1
        new_part = np.maximum(np.linalg.norm(Z[:, j] @ Q[:, m:]), 1e-30)
        v = _advance(v, np.sign(correlation[j]) * step, excess[j] / new_part**2)

    raise ConvergenceError(
        "The lasso stopped short of the optimum. Standardise the features, or raise lam."
    )


def _advance(v: Array, step: Array, length: float) -> Array:
    """v + length·step, stopping early where a weight reaches zero."""
    shrinking = np.flatnonzero(v * step < 0)
    to_zero = -v[shrinking] / step[shrinking]
    length = to_zero.min(initial=length)
    moved = v + length * step
    moved[shrinking[to_zero == length]] = 0
    return moved
