"""How the margins are found. Each solver takes the points and their signs, and returns w and w₀."""

import math
from collections.abc import Callable

import numpy as np

from mlbook._checks import Array
from mlbook._solvers import interior_point
from mlbook._solvers.linear_algebra import least_squares
from mlbook.models import ConvergenceError

Solver = Callable[[Array, Array], tuple[Array, float]]

_FIRST_SAMPLE = 400
_TOLERANCE = 2e-7  # on the margin, relative
_TOUCHING = 1e-9  # on the distance between the classes, in units of each feature's size
_BALANCE = 1e4  # how much more the classes' equal shares count than the distance between them


def on_working_set(solve: Solver, X: Array, signs: Array) -> tuple[Array, float, Array]:
    """Solve on as few points as will do, and return w, w₀ and every point's z.

    A point with z ≥ 1 has no say. So a solution for some points is the solution for all as soon
    as the rest lie beyond the street. Until they do, take in those with the lowest z.
    """
    chosen = np.zeros(len(X), dtype=bool)
    chosen[:: max(1, len(X) // _FIRST_SAMPLE)] = True
    chosen[[signs.argmin(), signs.argmax()]] = True
    while (size := int(np.count_nonzero(chosen))) < len(X) / 4:
        w, w0 = solve(X[chosen], signs[chosen])
        z = signs * (X @ w + w0)
        waiting = np.where(chosen, np.inf, z)
        intruders = int(np.count_nonzero(waiting < 1 - 1e-12))
        if not intruders:
            return w, w0, z
        # Growing by a quarter at least keeps the total work linear in n.
        newcomers = min(2 * intruders + size // 4, len(X) - 1)
        chosen[np.argpartition(waiting, newcomers)[:newcomers]] = True
    w, w0 = solve(X, signs)
    return w, w0, signs * (X @ w + w0)


def soft_margin(X: Array, signs: Array, intercept: bool, slack_cost: float) -> tuple[Array, float]:
    return soft_margin_and_pulls(X, signs, intercept, slack_cost)[:2]


def soft_margin_and_pulls(
    X: Array, signs: Array, intercept: bool, slack_cost: float
) -> tuple[Array, float, Array]:
    """Also each point's pull aᵢ, from 0 to `slack_cost`, with 2w = Σ aᵢyᵢxᵢ."""
    # Turning the axes leaves ‖w‖ as it is. These make the columns orthogonal, and at most n.
    axes = np.linalg.svd(X, full_matrices=False).Vh
    columns, penalty = axes @ X.T, np.full(len(axes), 2.0)
    if intercept:
        columns, penalty = np.vstack([columns, np.ones(len(X))]), np.append(penalty, 0)
    solution, pulls = interior_point.minimise(
        (signs * columns).T, np.ones(len(X)), lower=0, upper=slack_cost, penalty=penalty
    )
    return solution[: len(axes)] @ axes, solution[-1] if intercept else 0.0, pulls


def hard_margin(X: Array, signs: Array, intercept: bool) -> tuple[Array, float] | None:
    """None when the classes overlap or touch."""
    sizes = np.abs(X).max(axis=0)
    sizes[sizes == 0] = sizes.max() or 1.0
    w, half_gap = _closest_approach(X / sizes.max(), signs, intercept)
    half_gap *= sizes.max()
    if math.hypot(*half_gap / sizes) <= _TOUCHING:
        return None
    # No margin exceeds half the gap between two points of the hulls, so reaching it is a proof.
    solution = _touch_nearest_points(w, X, signs, intercept)
    if solution and math.hypot(*solution[0]) * math.hypot(*half_gap) <= 1 + _TOLERANCE:
        return solution

    # Rounding got in the way, as it does when features differ hugely in size. Whether the classes
    # separate does not depend on the units, so ask again in equal ones.
    w, half_gap = _closest_approach(X / sizes, signs, intercept)
    if math.hypot(*half_gap) <= _TOUCHING:
        return None
    if solution := _touch_nearest_points(w / sizes, X, signs, intercept):
        # The hard margin's pulls add up to 2‖w‖², so at a higher cost no slack is worth buying.
        w, _ = soft_margin(X, signs, intercept, slack_cost=4 * float(solution[0] @ solution[0]))
        solution = _touch_nearest_points(w, X, signs, intercept)
        if solution and math.hypot(*solution[0]) <= (1 + _TOLERANCE) * math.hypot(*w):
            return solution
    raise ConvergenceError(
        "The classes come too close for the hard margin to be found. Use fit_soft_margin."
    )


def _closest_approach(X: Array, signs: Array, intercept: bool) -> tuple[Array, Array]:
    """The dual: find where the convex hulls of the classes come closest.

    Each point gets a share sᵢ ≥ 0, half of the total going to each class, so that Σ sᵢyᵢxᵢ is half
    the way from one hull to the other. Making it short is non-negative least squares, and gives a
    share to support vectors only. Returns the least w that puts those at z = 1, and the half gap.
    """
    from scipy.optimize import nnls

    system = np.vstack([_BALANCE * intercept * signs, signs * X.T, np.ones(len(X))])
    target = np.zeros(len(system))
    target[-1] = 1
    shares, _ = nnls(system, target, maxiter=30 * sum(X.shape))
    support = np.flatnonzero(shares)
    X, signs, shares = X[support], signs[support], shares[support] / shares.sum()
    if not intercept:
        return least_squares(X, signs), (shares * signs) @ X
    shares /= 1 + signs * (signs @ shares)  # exactly half to each class
    # Subtracting one support vector's equation from the others removes w₀.
    return least_squares(X[1:] - X[0], signs[1:] - signs[0]), (shares * signs) @ X


def _touch_nearest_points(
    w: Array, X: Array, signs: Array, intercept: bool
) -> tuple[Array, float] | None:
    """The widest street in the direction `w`, or None if that direction mixes the classes."""
    scores = X @ w
    lowest_positive, highest_negative = scores[signs > 0].min(), scores[signs < 0].max()
    middle = (lowest_positive + highest_negative) / 2 if intercept else 0.0
    room = min(lowest_positive - middle, middle - highest_negative)
    return (w / room, -middle / room) if room > 0 else None
