"""The Huber and quantile fits: pose the interior point problem, then polish its answer."""

import numpy as np

from mlbook._checks import Array
from mlbook._solvers.interior_point import minimise
from mlbook._solvers.linear_algebra import least_squares
from mlbook._solvers.scaling import ScaledProblem
from mlbook.models import LinearModel

_FAR = 1000  # typical deviations of y, beyond which a point is a gross outlier


def fit(problem: ScaledProblem, *, delta: float = 0.0, tau: float = 0.5) -> LinearModel:
    """The Huber fit if `delta` is above zero, and otherwise the fit of quantile `tau`."""
    n, rank = len(problem.y), len(problem.singular)
    to_scaled_weights = problem.directions.T / problem.singular
    basis = np.full((n, rank + problem.intercept), n**-0.5, order="F")  # orthonormal columns
    basis[:, :rank] = problem.Z @ to_scaled_weights
    centre = _middle(problem.y) if problem.intercept else 0.0
    y = problem.y - centre

    # An outlier pulls no harder for being further out. Moving it in, so long as it stays on its
    # side of the fit, leaves the fit as it is and stops its loss from drowning all the others.
    reach = _FAR * _middle(np.abs(y[y != 0])) if y.any() else 0.0
    near = y.clip(-reach - delta, reach + delta)
    w = _solve(basis, near, delta, tau)
    if (np.abs(basis[near != y] @ w) >= reach / 2).any():
        w = _solve(basis, y, delta, tau)

    at_mean = centre + w[rank:].sum() * n**-0.5
    return problem.model(to_scaled_weights @ w[:rank] / problem.scale, at_mean)


def _solve(basis: Array, y: Array, delta: float, tau: float) -> Array:
    """Start from least squares, and solve for the correction in units of its largest residual."""
    # The basis is only nearly orthonormal, so its normal equations are both needed and safe.
    start = np.asarray(np.linalg.solve(basis.T @ basis, y @ basis), dtype=float)
    r = y - basis @ start
    unit = np.abs(r).max()
    if unit <= max(delta, 1e-14 * np.abs(y).max()) or len(start) == 0:
        return start
    if delta > 0:
        # The Huber loss divided by δ, whose slopes lie within ±1 however small δ is.
        step, _ = minimise(basis, r / unit, lower=-1, upper=1, curvature=delta / unit)
        return start + unit * step
    step, pull = minimise(basis, r / unit, lower=tau - 1, upper=tau)
    return _through_points(basis, y, start + unit * step, pull, tau)


def _through_points(basis: Array, y: Array, w: Array, pull: Array, tau: float) -> Array:
    """The best quantile fit passes exactly through some points, which `w` only comes near."""

    def loss(r: Array) -> float:
        return float(r @ (tau - (r < 0)))

    r = y - basis @ w
    # Either a point's residual vanishes, or its pull's distance from a wall does.
    touching = np.abs(r) < np.minimum(tau - pull, pull - tau + 1) * np.abs(r).mean()
    exact = w + least_squares(basis[touching], r[touching])
    return exact if loss(y - basis @ exact) <= loss(r) * (1 + 1e-12) else w


def _middle(values: Array) -> float:
    """A median, for a fraction of what `np.median` costs on a small array."""
    half = (len(values) - 1) // 2
    return float(np.partition(values, half)[half])
