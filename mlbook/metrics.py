"""How good a classifier is: confusion matrices, ROC curves and the cost of its errors.

Labels are any sortable values, and the greater of two is the positive class. An ordered
`Categorical` keeps its own order. To make another class the positive one, pass `y == label`.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlbook import _checks
from mlbook._checks import Array, Indices, Labels
from mlbook._frozen import FrozenArrays

__all__ = [
    "Confusion",
    "ConfusionMatrix",
    "RocCurve",
    "auroc",
    "confusion",
    "confusion_matrix",
    "roc_curve",
]

_MOST_CLASSES = 1000


@dataclass(frozen=True)
class Confusion:
    """The counts of true negatives, false positives, false negatives and true positives.

    A rate over no points, such as the precision of a rule that never says "positive", is NaN.
    """

    tn: int
    fp: int
    fn: int
    tp: int

    @property
    def accuracy(self) -> float:
        """The share of all points that are classified correctly."""
        return _share(self.tp + self.tn, self.fp + self.fn)

    @property
    def fpr(self) -> float:
        """False positive rate: the share of the negatives that are called positive."""
        return _share(self.fp, self.tn)

    @property
    def fnr(self) -> float:
        """False negative rate: the share of the positives that are called negative."""
        return _share(self.fn, self.tp)

    @property
    def recall(self) -> float:
        """True positive rate, or sensitivity: the share of the positives that are found."""
        return _share(self.tp, self.fn)

    @property
    def precision(self) -> float:
        """The share of the points called positive that are positive."""
        return _share(self.tp, self.fp)

    @property
    def f1(self) -> float:
        """2·TP / (2·TP + FP + FN): the harmonic mean of precision and recall."""
        return _share(2 * self.tp, self.fp + self.fn)


@dataclass(frozen=True, eq=False)
class ConfusionMatrix(FrozenArrays):
    """`counts[j, k]` points have the label `classes[j]` and the prediction `classes[k]`."""

    classes: Labels
    counts: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class RocCurve(FrozenArrays):
    """Point i holds the rates of the rule "positive where `scores > thresholds[i]`".

    The thresholds fall from the largest score (nothing is positive) to −∞ (everything is).
    """

    fpr: Array
    tpr: Array
    thresholds: Array

    def costs(self, *, fn_cost: float, fp_cost: float) -> Array:
        """c_FN·FNR + c_FP·FPR at each point, each rate taken over its own class.

        For costs per case, multiply each by its class's share of the points.
        """
        fn_cost = _checks.non_negative("fn_cost", fn_cost)
        fp_cost = _checks.non_negative("fp_cost", fp_cost)
        return fn_cost * (1 - self.tpr) + fp_cost * self.fpr

    def best_threshold(self, *, fn_cost: float, fp_cost: float) -> float:
        """The entry of `thresholds` of least cost, and the highest of them if several tie.

        It is −∞ when calling everything positive is cheapest.
        """
        costs = self.costs(fn_cost=fn_cost, fp_cost=fp_cost)
        cheapest = costs <= costs.min() * (1 + 1e-10)  # so that rounding does not settle a tie
        return float(self.thresholds[cheapest][0])


def confusion(y: ArrayLike, predicted: ArrayLike, *, classes: ArrayLike | None = None) -> Confusion:
    """Count the four outcomes of a two-class prediction.

    `y` and `predicted` use the same two labels, and either may hold only one of them. If just
    one label occurs at all, nothing says whether it is the positive one: pass
    `classes=(negative, positive)`.
    """
    matrix = confusion_matrix(y, predicted, classes=classes)
    if len(matrix.classes) != 2:
        source = "y and predicted hold" if classes is None else "classes holds"
        remedy = (
            "Name both with classes=(negative, positive)."
            if len(matrix.classes) == 1
            else "Use the same two in y and in predicted, or confusion_matrix for more classes."
        )
        raise ValueError(
            f"{source} {_listed(matrix.classes.tolist())}, but this needs two labels. {remedy}"
        )
    return Confusion(*matrix.counts.ravel().tolist())


def confusion_matrix(
    y: ArrayLike, predicted: ArrayLike, *, classes: ArrayLike | None = None
) -> ConfusionMatrix:
    """Count each pair of label (a row) and prediction (a column), for up to 1,000 classes.

    `classes` gives the rows and columns in order. Without it they are the labels that occur in
    `y` or in `predicted`, sorted.
    """
    given = y, predicted
    y = _checks.labels(y)
    predicted = _checks.labels(predicted, "predicted", rows=len(y))
    names = (
        _in_order(_labels_of_both(y, predicted), *given) if classes is None else _distinct(classes)
    )
    size = len(names)
    if size > _MOST_CLASSES:
        raise ValueError(
            f"There are {size} classes, and the limit is {_MOST_CLASSES}. "
            "y and predicted must hold class labels, not measurements or scores."
        )
    cells = size * _positions("y", y, names) + _positions("predicted", predicted, names)
    counts = np.bincount(cells, minlength=size * size).reshape(size, size)
    return ConfusionMatrix(np.array(names), counts)


def roc_curve(y: ArrayLike, scores: ArrayLike) -> RocCurve:
    """The false and true positive rates at every threshold. Tied scores make one step."""
    negatives, positives = _sorted_scores(y, scores)
    # Adding 0.0 turns −0.0 into 0.0, so that row order cannot decide which of them is kept.
    thresholds = np.append(np.union1d(negatives, positives)[::-1] + 0.0, -np.inf)
    return RocCurve(
        fpr=_share_above(negatives, thresholds),
        tpr=_share_above(positives, thresholds),
        thresholds=thresholds,
    )


def auroc(y: ArrayLike, scores: ArrayLike) -> float:
    """The area under the ROC curve: P(a positive outscores a negative) + ½P(they tie)."""
    negatives, positives = _sorted_scores(y, scores)
    wins = negatives.searchsorted(positives, side="left").sum()
    wins_and_ties = negatives.searchsorted(positives, side="right").sum()
    return float((wins + wins_and_ties) / (2 * len(positives) * len(negatives)))


def _share(part: int, rest: int) -> float:
    return part / (part + rest) if part + rest else math.nan


def _sorted_scores(y: ArrayLike, scores: ArrayLike) -> tuple[Array, Array]:
    """The scores of the negatives, and of the positives."""
    _, signs = _checks.two_classes(y)
    scores = _checks.vector(scores, "scores", rows=len(signs))
    return np.sort(scores[signs < 0]), np.sort(scores[signs > 0])


def _share_above(sorted_scores: Array, thresholds: Array) -> Array:
    n = len(sorted_scores)
    return (n - sorted_scores.searchsorted(thresholds, side="right")) / n


def _labels_of_both(y: Labels, predicted: Labels) -> list[Any]:
    # Python's sets keep 1 and "1" apart, where numpy would turn both into text.
    actual, guessed = set(y.tolist()), set(predicted.tolist())
    both = actual | guessed
    unrelated = len(both) > 2 and actual.isdisjoint(guessed)
    # True equals 1, which would pass `scores > T` off as a prediction of the label 1.
    misread_booleans = bool in (y.dtype, predicted.dtype) and not both <= {False, True}
    try:
        if not (unrelated or misread_booleans):
            return sorted(both)
    except TypeError:
        pass
    raise ValueError(
        f"y holds {_listed(y.tolist())} and predicted holds {_listed(predicted.tolist())}, but "
        "they must use the same labels, all numbers or all strings. To turn scores into labels, "
        "use np.where(scores > threshold, positive, negative)."
    )


def _in_order(names: list[Any], y: ArrayLike, predicted: ArrayLike) -> list[Any]:
    """`names` in the order of `y`, or else of `predicted`, if that is an ordered Categorical."""
    for ordered in map(_checks.as_ordered, (y, predicted)):
        if ordered is not None:
            rank = {label: k for k, label in enumerate(np.asarray(ordered.categories).tolist())}
            return sorted(names, key=lambda label: rank.get(label, len(rank)))
    return names


def _distinct(classes: ArrayLike) -> list[Any]:
    names: list[Any] = _checks.labels(classes, "classes").tolist()
    if len(set(names)) < len(names):
        raise ValueError(f"classes repeats one of {_listed(names)}. Name each class once.")
    return names


def _positions(name: str, labels: Labels, classes: list[Any]) -> Indices:
    position = {label: k for k, label in enumerate(classes)}
    try:
        return np.array([position[label] for label in labels.tolist()])
    except KeyError as stray:
        raise ValueError(
            f"{name} holds {stray}, but classes holds {_listed(classes)}. "
            "List every label in classes."
        ) from None


def _listed(labels: list[Any]) -> str:
    """The first few distinct labels, for a message."""
    distinct = list(dict.fromkeys(labels))
    return "[" + ", ".join(map(repr, distinct[:4])) + (", …]" if len(distinct) > 4 else "]")
