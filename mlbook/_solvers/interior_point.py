"""One solver for the Huber, quantile and absolute fits and for the soft-margin SVM.

Each of these losses of a residual r is a maximum over one number, the point's pull a:

    loss(r) = max of a·r − ½·curvature·a² over lower ≤ a ≤ upper.

    Huber       −δ ≤ a ≤ δ       curvature 1
    quantile    τ − 1 ≤ a ≤ τ    curvature 0
    λₛ·hinge    0 ≤ a ≤ λₛ       curvature 0, with r = 1 − z

At the optimum each pull is the slope of the loss at its point's residual, and together the pulls
balance the penalty. The kinks make these conditions hard to solve, so an interior point method
keeps every pull strictly inside its box, and takes Newton steps while it lets them approach the
walls. This is Mehrotra's predictor-corrector version. A step costs O(np²) time and O(np) memory.
"""

from contextlib import suppress

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from mlbook._checks import Array
from mlbook._solvers.linear_algebra import batches, triangle, weighted_gram
from mlbook.models import ConvergenceError

_TOLERANCE = 1e-10  # a share of the objective
_MOST_STEPS = 500
_MANY_ROWS = 5000
_SAMPLE = 1 / 8
_INWARD = np.array([[1.0], [-1.0]])  # how the room to each wall changes as a pull grows


def minimise(
    A: Array,
    b: Array,
    *,
    lower: float,
    upper: float,
    curvature: float = 0.0,
    penalty: Array | float = 0.0,
) -> tuple[Array, Array]:
    """Minimise Σ loss(bᵢ − Aᵢ·w) + ½ Σ penaltyⱼ·wⱼ², and return w and the pulls.

    The soft-margin SVM has rows Aᵢ = yᵢ·(xᵢ, 1), b = 1 and penalty = (2, …, 2, 0). Columns with
    no penalty must be independent, the minimum must be above zero, and centred, orthogonal
    columns of any length keep rounding smallest.
    """
    if curvature == 0 and len(b) > max(_MANY_ROWS, 100 * A.shape[1]):
        # A sample can miss a rare class, and then poses a problem with no proper answer.
        with suppress(ConvergenceError):
            return _solve_near_the_kink(A, b, lower, upper, penalty)
    return _solve(A, b, lower, upper, curvature, penalty)


def _solve_near_the_kink(
    A: Array, b: Array, lower: float, upper: float, penalty: Array | float
) -> tuple[Array, Array]:
    """The same answer from far fewer rows, after Portnoy and Koenker.

    The loss is linear on each side of its kink, so rows that are known to lie on one side can be
    added up into one row. A fit to a sample guesses the sides, and wrong guesses are taken back.
    """
    size = int(_SAMPLE * len(b))
    sample = np.random.default_rng(0).choice(len(b), size, replace=False)
    w, _ = minimise(A[sample], b[sample], lower=lower, upper=upper, penalty=_SAMPLE * penalty)
    guess = b - A @ w
    near = np.abs(guess) <= np.quantile(np.abs(guess), _SAMPLE)
    while near.mean() < 0.5:
        sides = np.array([guess > 0, guess < 0]) & ~near
        rows, targets = np.vstack([A[near], sides @ A]), np.append(b[near], sides @ b)
        w, pulls = _solve(rows, targets, lower, upper, 0, penalty)
        wrong = ~near & (np.sign(guess) * (b - A @ w) < 0)
        if not wrong.any():
            pull = pulls[-2:] @ sides
            pull[near] = pulls[:-2]
            return w, pull
        near |= wrong
    return _solve(A, b, lower, upper, 0, penalty)


def _solve(
    A: Array, b: Array, lower: float, upper: float, curvature: float, penalty: Array | float
) -> tuple[Array, Array]:
    columns = np.ascontiguousarray(A.T)
    w = np.zeros(len(columns))
    penalties = np.diag(penalty + w)
    pull = np.full(len(b), (lower + upper) / 2)
    # One row a wall: how far each pull is from it, and how hard it pushes back.
    room = np.full((2, len(b)), (upper - lower) / 2)
    force = np.maximum(-_INWARD * b, 0) + 10 * np.abs(b).mean()

    for _ in range(_MOST_STEPS):
        slope = b - w @ columns - curvature * pull
        imbalance = columns @ pull - penalty * w
        objective = pull @ slope + (curvature * pull @ pull + penalty * w @ w) / 2
        gap = np.vdot(room, force)
        if not gap > 1e-60 * (upper - lower):  # rounding has taken over
            break
        stiffness = force / room
        give = 1 / (curvature + stiffness[0] + stiffness[1])
        factor = _hessian_factor(columns, give, penalties)
        allowed = _TOLERANCE * objective
        if gap <= allowed and imbalance @ dpotrs(factor, imbalance)[0] <= allowed:
            return w, pull

        # Predict: the Newton step that aims to close the gap at once.
        w_step, _ = dpotrs(factor, imbalance + columns @ (give * slope))
        room_step = _INWARD * (give * (slope - w_step @ columns))
        force_step = -force - stiffness * room_step
        length = _longest_step(room, room_step, force, force_step)
        gap_left = np.vdot(room + length * room_step, force + length * force_step)

        # Correct: aim less far where that step was cut short, and allow for its second-order term.
        aim = ((gap_left / gap) ** 3 * gap / room.size - room_step * force_step) / room
        slope += aim[0] - aim[1]
        w_step, _ = dpotrs(factor, imbalance + columns @ (give * slope))
        room_step = _INWARD * (give * (slope - w_step @ columns))
        force_step = aim - force - stiffness * room_step
        length = 0.995 * _longest_step(room, room_step, force, force_step)

        w += length * w_step
        pull += length * room_step[0]
        room += length * room_step
        force += length * force_step

    raise ConvergenceError(
        "The interior point method stopped short of the optimum. Standardise the features, "
        "or choose a less extreme hyperparameter."
    )


def _hessian_factor(columns: Array, give: Array, penalties: Array) -> Array:
    """The triangle R with RᵀR = Aᵀ·diag(give)·A + penalties."""
    grams = (weighted_gram(columns[:, batch], give[batch]) for batch in batches(len(give)))
    hessian = sum(grams, penalties)
    factor, failed = dpotrf(hessian)
    if not failed and (factor.diagonal() ** 2 > 1e-11 * hessian.diagonal()).all():
        return factor
    # Squaring has rounded away the directions that are held only weakly. QR does not square.
    floor = np.diag(1e-28 * hessian.diagonal())
    return triangle(np.hstack([columns * np.sqrt(give), np.sqrt(penalties + floor)]).T)


def _longest_step(room: Array, room_step: Array, force: Array, force_step: Array) -> float:
    """The largest share of a step, up to all of it, that leaves nothing negative."""
    return -1 / min((room_step / room).min(), (force_step / force).min(), -1)
