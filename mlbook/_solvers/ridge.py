"""Ridge for many λ at once, from one factorisation of the data."""

import numpy as np
from scipy.linalg.lapack import dgejsv

from mlbook._checks import Array
from mlbook._solvers.scaling import ScaledProblem
from mlbook.models import ConvergenceError


def weights(problem: ScaledProblem, lams: Array) -> Array:
    """One row a λ: with X = U·diag(s)·Vᵀ, the weights are V·diag(s / (s² + nλ))·Uᵀy."""
    # The penalty is on the caller's weights, so the columns get their lengths back. Jacobi's SVD
    # stays accurate when those differ by many powers of ten, where the usual SVD does not.
    X = problem.singular[:, None] * problem.directions * problem.scale
    # It needs the longest columns first. LAPACK could sort them, but would wake every BLAS thread.
    order = np.argsort(-problem.scale)
    s, V, U, scaling, _, failed = dgejsv(X.T[order], joba=0, jobr=0, jobp=0)
    if failed:
        raise ConvergenceError("The ridge solver's SVD failed. Standardise the features.")
    s, V = s * (scaling[0] / scaling[1]), V[np.argsort(order)]
    with np.errstate(over="ignore", divide="ignore"):  # an infinite penalty gives weight 0
        gain = 1 / (s + len(problem.y) * lams[:, None] / s)
    coordinates = gain * (problem.target @ U)
    w = coordinates @ V.T
    # Long columns magnify the rounding in V, so fit once more what the predictions still miss.
    w += (gain * (s * coordinates - w @ X.T @ U)) @ V.T
    return w * problem.y_scale
