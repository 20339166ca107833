"""Can floats express the optimum of a ridge or lasso problem? If that is in doubt, warn.

Raw powers of x are huge and nearly dependent, and the penalty λ·Σ|wⱼ|ᵖᵒʷᵉʳ hardly restrains them.
A good fit gives them large terms that cancel, and the rounding of each term stays behind.
"""

import warnings

import numpy as np

from mlbook._checks import Array
from mlbook._solvers.linear_algebra import triangle
from mlbook._solvers.scaling import ScaledProblem


def warn_if_in_doubt(problem: ScaledProblem, lams: Array, weights: Array, power: int) -> None:
    """`weights` has one row for each of `lams`."""
    with np.errstate(over="ignore"):
        doubtful = [
            *_with_blurred_predictions(problem, lams, weights, power),
            *with_hidden_directions(problem, lams, power),
        ]
    if doubtful:
        warnings.warn(
            f"The columns of X are so large (up to {np.abs(problem.X).max():.0e}) and so nearly "
            f"dependent that rounding may keep the fit from its optimum at lam={max(doubtful):g}. "
            "Standardise them. For powers of x, standardise x before taking the powers.",
            RuntimeWarning,
            stacklevel=4,
        )


def _with_blurred_predictions(
    problem: ScaledProblem, lams: Array, weights: Array, power: int
) -> list[float]:
    """The λ at which rounding the predictions could add a millionth to the objective."""
    unit, found = problem.y_scale, []
    blurs = (np.abs(weights) @ (problem.rounding * problem.scale) / unit) ** 2
    for row in np.flatnonzero(blurs > 1e-12):
        r = problem.y - problem.model(weights[row], problem.y_mean).predict(problem.X)
        penalty = len(r) * lams[row] * np.sum(np.abs(weights[row]) ** power)
        if blurs[row] > 1e-6 * (np.sum((r / unit) ** 2) + penalty / unit / unit):
            found.append(lams[row])
    return found


def with_hidden_directions(problem: ScaledProblem, lams: Array, power: int) -> list[float]:
    """The λ too weak to rule out a combination of columns that is lost in their rounding."""
    noise = 1000 * problem.rounding
    # Below its limit, λ puts next to no price on a weight that makes a column's noise count.
    limits = (noise * problem.scale) ** power * problem.y_scale ** (2 - power) / len(problem.y)
    if lams.min() >= limits.max():
        return []
    # Exact copies of a point or a column hide nothing, nor do more columns than points can use.
    Z = np.unique(problem.Z, axis=0)
    _, distinct = np.unique(Z, axis=1, return_index=True)
    chosen = distinct[np.argsort(-limits[distinct])][: len(Z) - problem.intercept]
    columns, limits = triangle(Z[:, chosen] / noise[chosen]), limits[chosen]

    def hides_one(lam: float) -> bool:
        restraint = np.diag((lam / np.maximum(limits, 1e-6 * lam)) ** (1 / power))
        return bool(np.linalg.svd(np.vstack([columns, restraint]), compute_uv=False)[-1] < 1)

    return [lam for lam in lams[lams < limits[0]] if hides_one(lam)]
