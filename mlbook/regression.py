"""Linear regression: f(x) = wᵀx + w₀, under six training losses.

Every fit minimises a mean loss of the residuals r = y − f(x), plus any penalty. The intercept w₀
is never penalised, and `intercept=False` holds it at zero. Features may have any units and offset.
A column that the intercept makes redundant, because it is constant, gets weight 0. For n points
and p ≤ n columns, time grows like np² and memory like np. Values and weights may reach about 1e280.
"""

import numpy as np
from numpy.typing import ArrayLike

from mlbook import _checks
from mlbook._solvers import lasso, precision, ridge, robust
from mlbook._solvers.scaling import ScaledProblem, scaled_problem
from mlbook.models import LinearModel

__all__ = [
    "fit_absolute",
    "fit_huber",
    "fit_lasso",
    "fit_least_squares",
    "fit_quantile",
    "fit_ridge",
    "lasso_path",
    "ridge_path",
]


def fit_least_squares(X: ArrayLike, y: ArrayLike, *, intercept: bool = True) -> LinearModel:
    """Minimise the mean of r².

    Collinear columns have many minimisers. This returns the one whose weights have the least norm
    once each column is centred and scaled to length 1, so a change of units changes no prediction.
    Columns that differ from collinear only by rounding count as collinear.
    """
    return _least_squares(scaled_problem(X, y, intercept))


def fit_ridge(X: ArrayLike, y: ArrayLike, *, lam: float, intercept: bool = True) -> LinearModel:
    """Minimise the mean of r², plus `lam`·‖w‖². At `lam=0` this is `fit_least_squares`.

    The penalty depends on the units of the columns, so standardise them first. Huge, nearly
    dependent columns, such as high powers of a year, can put the optimum beyond what floats can
    express. The fit then comes with a `RuntimeWarning`.
    """
    lam = _checks.non_negative("lam", lam)
    return _path(scaled_problem(X, y, intercept), [lam], power=2)[0]


def fit_lasso(X: ArrayLike, y: ArrayLike, *, lam: float, intercept: bool = True) -> LinearModel:
    """Minimise the mean of r², plus `lam`·Σ|wⱼ|. At `lam=0` this is `fit_least_squares`.

    The weights that the lasso drops are exactly zero. Copies of one column may share their weight
    in any way. Standardise the columns first, for the reasons given under `fit_ridge`.
    """
    lam = _checks.non_negative("lam", lam)
    return _path(scaled_problem(X, y, intercept), [lam], power=1)[0]


def ridge_path(
    X: ArrayLike, y: ArrayLike, *, lams: ArrayLike, intercept: bool = True
) -> tuple[LinearModel, ...]:
    """`fit_ridge` at each value of `lams`, in their order, much faster than a loop."""
    return _path(scaled_problem(X, y, intercept), lams, power=2)


def lasso_path(
    X: ArrayLike, y: ArrayLike, *, lams: ArrayLike, intercept: bool = True
) -> tuple[LinearModel, ...]:
    """`fit_lasso` at each value of `lams`, in their order, much faster than a loop."""
    return _path(scaled_problem(X, y, intercept), lams, power=1)


def fit_absolute(X: ArrayLike, y: ArrayLike, *, intercept: bool = True) -> LinearModel:
    """Minimise the mean of |r|. This is `fit_quantile` at `tau=0.5`."""
    return fit_quantile(X, y, tau=0.5, intercept=intercept)


def fit_huber(X: ArrayLike, y: ArrayLike, *, delta: float, intercept: bool = True) -> LinearModel:
    """Minimise the mean Huber loss: ½r² within `delta` of zero, and δ(|r| − δ/2) beyond.

    `delta` has the units of y. A large one gives least squares, a small one the absolute fit.
    """
    delta = _checks.positive("delta", delta)
    return robust.fit(scaled_problem(X, y, intercept), delta=delta)


def fit_quantile(X: ArrayLike, y: ArrayLike, *, tau: float, intercept: bool = True) -> LinearModel:
    """Minimise the mean of τ·max(r, 0) + (1 − τ)·max(−r, 0), for `tau` between 0 and 1.

    With an intercept, at most τn points lie below the fit and at most (1 − τ)n above. The others
    lie on it, up to rounding, so count with a tolerance such as `r < -1e-9`. Where many fits tie,
    as for the median of an even number of points, this returns one from the midst of them.
    """
    tau = _checks.fraction("tau", tau)
    return robust.fit(scaled_problem(X, y, intercept), tau=tau)


def _least_squares(problem: ScaledProblem) -> LinearModel:
    scaled_weights = (problem.target / problem.singular) @ problem.directions
    return problem.model(scaled_weights / problem.scale * problem.y_scale, problem.y_mean)


def _path(problem: ScaledProblem, lams: ArrayLike, power: int) -> tuple[LinearModel, ...]:
    """One fit for each λ in the penalty λ·Σ|wⱼ|ᵖᵒʷᵉʳ."""
    lams = _checks.vector(lams, "lams")
    if lams.min() < 0:
        raise ValueError(f"lams holds {lams.min():g}, but every value must be 0 or more.")
    # With no column to weigh, the penalty has nothing to act on.
    penalised = (lams > 0) & (len(problem.singular) > 0)
    weights = np.zeros((len(lams), len(problem.used)))
    if np.any(penalised):
        solve = ridge.weights if power == 2 else lasso.weights
        weights[penalised] = solve(problem, lams[penalised])
        precision.warn_if_in_doubt(problem, lams[penalised], weights[penalised], power)
    return tuple(
        problem.model(w, problem.y_mean) if has_penalty else _least_squares(problem)
        for w, has_penalty in zip(weights, penalised, strict=True)
    )
