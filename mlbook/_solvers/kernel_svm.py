"""The kernel SVM's solver: Newton's method on a rounded hinge, which each round sharpens.

With C = λₛ/2 and residuals r = y − Kα − w₀, the optimum has Σαᵢ = 0, yᵢαᵢ between 0 and C, and
rᵢ = 0 wherever αᵢ is strictly between its bounds. For any stiffness σ > 0 that reads

    α = clip(α + σr).

A round freezes the α on the right as an anchor, and solves α = clip(anchor + σr). That minimises
½αᵀKα plus a hinge whose corner is rounded over a width of C/σ. Each Newton step solves a linear
system on the points at the corner only, and these grow few as σ grows. (This is the method of
multipliers.) A fit on a quarter of the points gives the start, so that most rows of K are never
needed.
"""

from dataclasses import dataclass

import numpy as np

from mlbook._checks import Array, Indices
from mlbook._solvers.lazy_gram import LazyGram, SubsetSystems
from mlbook.models import ConvergenceError

_FEW_POINTS = 300
_MOST_ROUNDS = 40
_MOST_STEPS = 200  # in a round


@dataclass
class _Fit:
    alpha: Array
    bumps: Array  # Kα, kept up to date because computing it is the costly part
    intercept: float


def solve(K: LazyGram, y: Array, cost: float, rough: bool = False) -> tuple[Array, float]:
    """The α and w₀ that minimise ½αᵀKα + `cost`·Σ hinge. A `rough` answer is only a start."""
    n, scale = len(y), K.typical_diagonal() or 1.0
    alpha, intercept, stiffness = np.zeros(n), 0.0, min(4 * cost, 10 / scale)
    if n > _FEW_POINTS:
        sample = np.concatenate([np.flatnonzero(y == sign)[::4] for sign in (-1, 1)])
        alpha[sample], intercept = solve(K.subset(sample), y[sample], 4 * cost, rough=True)
        stiffness = max(stiffness, np.abs(alpha).max())

    problem = _Problem(K, y, cost)
    fit, anchor, corner = _Fit(alpha, K @ alpha, intercept), np.zeros(n), None
    for done in range(_MOST_ROUNDS):
        stiffness = min(stiffness, 1e12 / scale)  # beyond this, 1/σ is lost in the rounding of K
        fit, corner = problem.round(fit, anchor, stiffness, corner, looseness=0.3 * 0.8**done)
        if problem.is_optimal(fit):
            return problem.tidied(fit)
        moved = problem.clip(anchor + stiffness * problem.residuals(fit))
        if rough and np.abs(moved - anchor).max() < 0.1 * stiffness:
            return fit.alpha, fit.intercept
        anchor, stiffness = moved, 5 * stiffness
    raise ConvergenceError(
        f"The kernel SVM stopped short of the optimum: slack_cost times the kernel's values (near "
        f"{scale:.1g}) is too large to compute with. Standardise X, or lower slack_cost."
    )


class _Problem:
    def __init__(self, K: LazyGram, y: Array, cost: float) -> None:
        self.K, self.y, self.cost = K, y, cost
        self.low, self.high = np.minimum(0, cost * y), np.maximum(0, cost * y)

    def clip(self, alpha: Array) -> Array:
        return np.minimum(np.maximum(alpha, self.low), self.high)

    def residuals(self, fit: _Fit) -> Array:
        return self.y - fit.bumps - fit.intercept

    def round(
        self, fit: _Fit, anchor: Array, stiffness: float, corner: Indices | None, looseness: float
    ) -> tuple[_Fit, Indices]:
        """Solve α = clip(anchor + σr), with an error of `looseness` times the distance moved.

        `corner` lists the points whose α ended the last round between its bounds.
        """
        goal, systems = fit, SubsetSystems(self.K, 1 / stiffness)
        for step in range(_MOST_STEPS):
            wish = anchor + stiffness * self.residuals(fit)
            if step == 0 and corner is not None:  # the best guess is that no point changes side
                wanted = anchor.copy()
                wanted[corner] = wish[corner]
            else:
                wanted, corner = self.clip(wish), self._corner(wish)
            goal = self._newton(fit, goal, wanted, corner, systems)

            new_wish = anchor + stiffness * self.residuals(goal)
            granted = self.clip(new_wish)
            error, move = granted - goal.alpha, granted - anchor
            if error @ error <= looseness**2 * (move @ move):
                break
            length = self._line_search(fit, goal, wish, stiffness)
            if step and not length:  # only rounding errors are left
                break
            fit = _Fit(
                fit.alpha + length * (goal.alpha - fit.alpha),
                fit.bumps + length * (goal.bumps - fit.bumps),
                fit.intercept + length * (goal.intercept - fit.intercept),
            )
        return goal, self._corner(new_wish)

    def _corner(self, wish: Array) -> Indices:
        """The points whose wish is within bounds, or else the nearest: one must settle w₀."""
        excess = np.abs(wish - self.clip(wish))
        inside = (excess == 0).nonzero()[0]
        return inside if len(inside) else excess.argmin(axis=0, keepdims=True)

    def _newton(
        self, fit: _Fit, last: _Fit, wanted: Array, corner: Indices, systems: SubsetSystems
    ) -> _Fit:
        """The solution if no point changes side. Few αᵢ differ from `last`, so Kα is cheap."""
        alpha = wanted.copy()
        alpha[corner] = last.alpha[corner]
        bumps = last.bumps + self.K @ (alpha - last.alpha)
        # At the corner, (K + I/σ)·change + shift = shortfall. Then Σα = 0 settles w₀'s shift.
        score_gap = (fit.bumps - bumps) + (fit.intercept - last.intercept)
        shortfall = score_gap + (wanted - alpha) * systems.shift
        right = np.ones((2, len(corner)))
        right[0] = shortfall[corner]
        unshifted, per_shift = systems.solve(corner, right.T).T
        shift = float((alpha.sum() + unshifted.sum()) / per_shift.sum())
        change = np.zeros(len(alpha))
        change[corner] = unshifted - shift * per_shift
        return _Fit(alpha + change, bumps + self.K @ change, last.intercept + shift)

    def _line_search(self, fit: _Fit, goal: _Fit, wish: Array, stiffness: float) -> float:
        """How far towards `goal` the rounded objective falls, as a fraction of the way."""
        bump_change = goal.bumps - fit.bumps
        score_change = bump_change + (goal.intercept - fit.intercept)
        at_fit, at_goal = fit.alpha @ bump_change, goal.alpha @ bump_change

        def slope(t: float) -> float:
            hinges = self.clip(wish - t * stiffness * score_change) @ score_change
            return float(at_fit + t * (at_goal - at_fit) - hinges)

        near, far, falling, rising = 0.0, 1.0, slope(0), slope(1)
        if falling >= 0 or rising <= 0:
            return float(falling < 0)
        flat_enough = -0.1 * falling
        for _ in range(50):
            t = near + (far - near) * min(max(falling / (falling - rising), 0.1), 0.9)
            if abs(here := slope(t)) <= flat_enough:
                break
            if here < 0:
                near, falling = t, here
            else:
                far, rising = t, here
        return t

    def is_optimal(self, fit: _Fit) -> bool:
        """For an α that keeps its constraints, the duality gap bounds the objective's error."""
        alpha = self.clip(fit.alpha)
        if abs(alpha.sum()) + np.abs(alpha - fit.alpha).sum() > 1e-9 * np.abs(alpha).sum():
            return False
        fit.bumps = self.K @ fit.alpha  # afresh, without the rounding that updates gather
        r = self.residuals(fit)
        hinges = self.cost * np.maximum(0, self.y * r).sum()
        objective = fit.alpha @ fit.bumps / 2 + hinges
        return bool(hinges - fit.alpha @ r <= 2e-7 * objective + 2e-13 * self.cost * len(r))

    def tidied(self, fit: _Fit) -> tuple[Array, float]:
        """Exact zeros in α, and the middle w₀ when a whole range of them is optimal."""
        noise = 1e-14 * np.abs(fit.alpha).max()
        alpha, r = np.where(np.abs(fit.alpha) > noise, fit.alpha, 0), self.residuals(fit)
        least = r.max(where=alpha < self.high - noise, initial=-np.inf)
        most = r.min(where=alpha > self.low + noise, initial=np.inf)
        return alpha, fit.intercept + (float(least + most) / 2 if least < most else 0)
