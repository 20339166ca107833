"""Damped Newton: jump to the bottom of the local parabola, and pull back if that overshoots."""

from collections.abc import Callable

from mlbook._checks import Array
from mlbook.models import ConvergenceError

_MOST_STEPS = 500
_MOST_HALVINGS = 60


def minimise(
    objective: Callable[[Array], float],
    gradient_and_step: Callable[[Array], tuple[Array, Array]],
    start: Array,
    good_enough: float = 0.0,
) -> Array:
    """The minimiser of a smooth, convex, positive `objective` that is about 1 at `start`.

    `gradient_and_step` returns the gradient g and the Newton step −H⁻¹g, as flat arrays. The search
    ends early at a point whose objective is below `good_enough`.
    """
    point, value = start, objective(start)
    for _ in range(_MOST_STEPS):
        if value < good_enough:
            return point
        gradient, step = gradient_and_step(point)
        decrement = -float(gradient @ step)  # near the optimum, twice the distance to its value
        if abs(decrement) <= 1e-12 * value + 1e-30:
            # A last step doubles the correct digits, unless it is only rounding noise.
            return point + step if objective(point + step) <= value * (1 + 1e-12) else point
        for halvings in range(_MOST_HALVINGS):
            length = 0.5**halvings
            trial = point + length * step
            trial_value = objective(trial)
            if trial_value < value - 0.1 * length * abs(decrement):
                point, value = trial, trial_value
                break
        else:
            if abs(decrement) <= 1e-7 * value + 1e-13:  # rounding hides what little is left
                return point
            break
    raise ConvergenceError(
        f"Newton's method stopped short of the optimum, at an objective of {value:.6g}. "
        "Raise lam, or standardise the features and remove extreme values."
    )
