"""Linear classifiers that minimise a smooth loss: logistic, softmax and one-vs-rest.

Labels may be any sortable values, and `predict` returns them. Of two labels, the greater is the
positive class. Features need no scaling for the solver's sake, but the penalty depends on their
units.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from mlbook import _checks
from mlbook._checks import Array, Indices, Labels
from mlbook._frozen import FrozenArrays
from mlbook._solvers import newton, separation, surrogates
from mlbook._solvers.linear_risk import LinearRisk, whiten
from mlbook.models import LinearClassifier

__all__ = [
    "LogisticClassifier",
    "OneVsRestClassifier",
    "SoftmaxClassifier",
    "fit_exponential",
    "fit_logistic",
    "fit_one_vs_rest",
    "fit_softmax",
    "sigmoid",
    "softmax",
]

_MOST_CLASSES = 50
_MOST_WEIGHTS = 2_500  # the Hessian has this many rows and columns


def sigmoid(z: ArrayLike) -> Array:
    """1 / (1 + e⁻ᶻ), with no overflow at any z."""
    z = _checks.numbers("z", z)
    return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))


def softmax(scores: ArrayLike) -> Array:
    """Probabilities in proportion to exp(score), with no overflow.

    `scores` holds one number a class, or one such row a point.
    """
    scores = _checks.numbers("scores", scores)
    if scores.ndim == 0 or scores.shape[-1] == 0:
        raise ValueError(f"scores has shape {scores.shape}, but it must hold one score a class.")
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class LogisticClassifier(LinearClassifier):
    """A linear classifier whose score is the log-odds of `classes[1]`."""

    def predict_proba(self, X: ArrayLike) -> Array:
        """One row a point and one column a class: sigmoid(−f(x)), then sigmoid(f(x))."""
        return sigmoid(np.outer(self.decision_function(X), [-1, 1]))


@dataclass(frozen=True, eq=False)
class SoftmaxClassifier(FrozenArrays):
    """K linear scores. `weights` is d × K, and its column k belongs to `classes[k]`."""

    weights: Array
    intercept: Array
    classes: Labels

    def decision_function(self, X: ArrayLike) -> Array:
        """The scores: one row a point and one column a class."""
        return _checks.matrix(X, columns=len(self.weights)) @ self.weights + self.intercept

    def predict_proba(self, X: ArrayLike) -> Array:
        """The softmax of each row of scores."""
        return softmax(self.decision_function(X))

    def predict(self, X: ArrayLike) -> Labels:
        """The label with the highest score, for each row of `X`."""
        return self.classes[self.decision_function(X).argmax(axis=1)]


class _Scorer(Protocol):
    def decision_function(self, X: ArrayLike) -> Array: ...


@dataclass(frozen=True, eq=False)
class OneVsRestClassifier(FrozenArrays):
    """K two-class models: `models[k]` tells `classes[k]` from the rest.

    They were fitted apart, so they give no joint probabilities.
    """

    models: tuple[_Scorer, ...]
    classes: Labels

    def decision_function(self, X: ArrayLike) -> Array:
        """The scores: one row a point and one column a class."""
        return np.column_stack([model.decision_function(X) for model in self.models])

    def predict(self, X: ArrayLike) -> Labels:
        """The label with the highest score, for each row of `X`."""
        return self.classes[self.decision_function(X).argmax(axis=1)]


def fit_logistic(
    X: ArrayLike, y: ArrayLike, *, lam: float = 0.0, intercept: bool = True
) -> LogisticClassifier:
    """Minimise the mean of log(1 + e⁻ᶻ), plus λ‖w‖², where z = y·f(x) and y = ±1.

    With `lam=0`, separable classes have no best fit and raise ValueError, also when some points
    lie on the boundary. The limit is 2,500 features, or any number on 2,500 points or fewer.
    """
    return LogisticClassifier(*_fit_two_classes(X, y, surrogates.Logistic, lam, intercept))


def fit_exponential(
    X: ArrayLike, y: ArrayLike, *, lam: float = 0.0, intercept: bool = True
) -> LinearClassifier:
    """Minimise the mean of e⁻ᶻ, plus λ‖w‖². Limits and refusals are those of `fit_logistic`."""
    return LinearClassifier(*_fit_two_classes(X, y, surrogates.Exponential, lam, intercept))


def fit_softmax(
    X: ArrayLike, y: ArrayLike, *, lam: float = 0.0, intercept: bool = True
) -> SoftmaxClassifier:
    """Minimise the mean cross-entropy, plus λ times the sum of all squared weights.

    The K scores of the result sum to zero. With `lam=0` there is no best fit if the classes are
    separable, or just one of them is, and that raises ValueError. The limits are 50 classes, and
    2,500 for (K − 1) times the number of features (or of points, if that is smaller).
    """
    X = _checks.matrix(X)
    names, positions = _few_classes(y, len(X))
    loss = surrogates.CrossEntropy(positions, len(names))
    weights, intercepts = _fit(X, names, positions, loss, lam, intercept)
    return SoftmaxClassifier(weights.T @ loss.contrasts, intercepts @ loss.contrasts, names)


def fit_one_vs_rest(
    X: ArrayLike, y: ArrayLike, *, fit: Callable[[Array, Array], _Scorer] = fit_logistic
) -> OneVsRestClassifier:
    """Call `fit(X, signs)` once a class, with +1 for that class and −1 for the rest.

    `fit` returns a model with `decision_function`. To set its hyperparameters, pass for example
    `lambda X, y: fit_logistic(X, y, lam=0.01)`. The limit is 50 classes.
    """
    X = _checks.matrix(X)
    names, positions = _few_classes(y, len(X))
    if not callable(fit):
        raise ValueError(f"fit is {fit!r}, but it must be a function such as fit_logistic.")
    models = []
    for position, name in enumerate(names.tolist()):
        try:
            model = fit(X, np.where(positions == position, 1, -1))
        except ValueError as error:
            raise ValueError(f"In fit, for class {name!r} against the rest: {error}") from error
        if not hasattr(model, "decision_function"):
            raise ValueError(
                f"fit returned a {type(model).__name__}, which has no decision_function. "
                "Pass a function that fits a two-class classifier, such as fit_logistic."
            )
        models.append(model)
    return OneVsRestClassifier(tuple(models), names)


def _few_classes(y: ArrayLike, rows: int) -> tuple[Labels, Indices]:
    names, positions = _checks.classes(y, rows)
    if len(names) > _MOST_CLASSES:
        raise ValueError(
            f"y holds {len(names):,} different labels, and the limit is {_MOST_CLASSES} classes. "
            "Merge the rare ones or, if y is a quantity, use regression."
        )
    return names, positions


def _fit_two_classes(
    X: ArrayLike,
    y: ArrayLike,
    loss: Callable[[Array], surrogates.Surrogate],
    lam: float,
    intercept: bool,
) -> tuple[Array, float, Labels]:
    X = _checks.matrix(X)
    names, signs = _checks.two_classes(y, len(X))
    weights, intercepts = _fit(X, names, (signs > 0).astype(np.intp), loss(signs), lam, intercept)
    return weights[0], float(intercepts[0]), names


def _fit(
    X: Array,
    names: Labels,
    positions: Indices,
    loss: surrogates.Surrogate,
    lam: float,
    intercept: bool,
) -> tuple[Array, Array]:
    """A row of weights and an intercept for each of the K − 1 free scores."""
    lam, rows = _checks.non_negative("lam", lam), len(names) - 1
    if rows * min(X.shape) > _MOST_WEIGHTS:
        raise ValueError(
            f"X has shape {X.shape}, which with {len(names)} classes passes the limit of "
            f"{_MOST_WEIGHTS:,} free weights. Use at most {_MOST_WEIGHTS // rows:,} features."
        )
    basis = whiten(X, lam, _checks.flag("intercept", intercept))
    theta = np.zeros(rows * len(basis.features))
    if len(theta):  # with no intercept and only zeros in X, there is nothing to choose
        risk = LinearRisk(basis, loss, lam)
        if lam > 0:
            theta = newton.minimise(risk, risk.gradient_and_step, theta)
        else:
            separation.refuse_if_one_column_separates(X, names, positions, intercept)
            theta = separation.minimise_or_refuse(risk, theta, names, positions)
    table = theta.reshape(rows, len(basis.features))
    return table @ basis.to_weights, table @ basis.to_intercept
