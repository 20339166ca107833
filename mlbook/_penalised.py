"""Ridge and lasso for many λ at once, from one factorisation of the data."""

import numpy as np
from scipy.linalg.lapack import dgejsv

from mlbook._checks import Array
from mlbook._scaling import ScaledProblem
from mlbook.models import ConvergenceError


def ridge_weights(problem: ScaledProblem, lams: Array) -> Array:
    """One row a λ: with X = U·diag(s)·Vᵀ, the weights are V·diag(s / (s² + nλ))·Uᵀy."""
    # The penalty is on the caller's weights, so the columns get their lengths back. Jacobi's SVD
    # stays accurate when those differ by many powers of ten, where the usual SVD does not.
    X = problem.singular[:, None] * problem.directions * problem.scale
    s, V, U, scaling, _, failed = dgejsv(X.T, joba=2, jobr=0, jobp=0)
    if failed:
        raise ConvergenceError("The ridge solver's SVD failed. Standardise the features.")
    s *= scaling[0] / scaling[1]
    with np.errstate(over="ignore", divide="ignore"):  # an infinite penalty gives weight 0
        gain = 1 / (s + len(problem.y) * lams[:, None] / s)
    return (gain * (problem.target @ U)) @ V.T * problem.y_scale


def lasso_weights(problem: ScaledProblem, lams: Array) -> Array:
    """One row a λ: the v that minimises ½‖t − Zv‖² + Σ priceⱼ·|vⱼ|, in the caller's units.

    The best residual is the point nearest to t at which no column's correlation with it passes
    that column's price. Lawson and Hanson solve such a problem by non-negative least squares. Its
    multipliers are the positive and negative parts of v, and those not needed are exactly zero.
    """
    from scipy.optimize import nnls  # slow to import, and only the lasso needs it here

    Z, t = problem.singular[:, None] * problem.directions, problem.target
    with np.errstate(over="ignore"):
        prices = lams[:, None] / problem.scale / problem.y_scale * (len(problem.y) / 2)
    prices = np.minimum(prices, 2)  # no correlation passes 1, so a higher price changes nothing
    p = Z.shape[1]
    system = np.vstack([np.hstack([Z, -Z]), np.empty(2 * p)])
    last = np.append(np.zeros(len(Z)), 1)
    v = np.empty_like(prices)
    for row, excess in enumerate(t @ system[:-1] - np.hstack([prices, prices])):
        system[-1] = excess
        try:
            parts, _ = nnls(system, last, maxiter=1000 + 100 * p)
        except RuntimeError:
            raise _lasso_failure(lams[row]) from None
        v[row] = (parts[:p] - parts[p:]) / (1 - excess @ parts)

    # At the optimum a correlation equals its price where the weight is not zero.
    correlation = (t - v @ Z.T) @ Z
    error = np.where(
        v == 0, np.abs(correlation) - prices, np.abs(correlation - np.sign(v) * prices)
    )
    optimal = error.max(axis=1) <= 1e-10 * (1 + np.abs(v).sum(axis=1))
    if not optimal.all():
        raise _lasso_failure(lams[~optimal][0])
    return v / problem.scale * problem.y_scale


def _lasso_failure(lam: float) -> ConvergenceError:
    return ConvergenceError(
        f"The lasso stopped short of the optimum at lam = {lam:g}. "
        "Standardise the features, or raise lam."
    )
