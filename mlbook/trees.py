"""Decision trees, and two ways to combine many: random forests and gradient boosting.

`loss` is "squared" for numbers and "zero_one" for class labels. A tree's limits are 50 classes,
and 20 million for rows × features × classes. A forest or a boosted model may have 5 million for
rows × trees.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlbook import _checks
from mlbook._averages import MOST_ENTRIES, Averaging, target_rows
from mlbook._checks import Array, Indices, Labels
from mlbook._columns import Fitted, remembers_columns

__all__ = ["BoostedTrees", "Forest", "Node", "Tree", "fit_boosting", "fit_forest", "fit_tree"]

_MOST_ROWS_IN_ALL_TREES = 5_000_000


class Node(NamedTuple):
    """One box of a tree. `value` holds the mean target of its `size` points, or the class shares.

    A point goes on to `nodes[left]` if its `feature` is at most `threshold`, and otherwise to
    `nodes[right]`. A leaf has `feature` None.
    """

    value: tuple[float, ...]
    size: int
    depth: int
    feature: int | None = None
    threshold: float = np.nan
    left: int = -1
    right: int = -1


@dataclass(frozen=True, eq=False)
class Tree(Averaging):
    """A tree on `columns` features. Its `nodes` are listed level by level, from the root."""

    nodes: tuple[Node, ...]
    columns: int

    def _means(self, X: ArrayLike) -> Array:
        return self._leaf_values(self._inputs(X, self.columns))

    def _leaf_values(self, X: Array) -> Array:
        leaves = np.empty(len(X), dtype=np.intp)
        waiting = [(0, np.arange(len(X)))]
        while waiting:
            number, rows = waiting.pop()
            node = self.nodes[number]
            if node.feature is None:
                leaves[rows] = number
            elif len(rows):
                goes_left = X[:, node.feature][rows] <= node.threshold
                waiting += [(node.left, rows[goes_left]), (node.right, rows[~goes_left])]
        return np.array([node.value for node in self.nodes]).take(leaves, axis=0)


@remembers_columns
def fit_tree(
    X: ArrayLike, y: ArrayLike, *, loss: str, depth: int | None = None, impurity: str | None = None
) -> Tree:
    """Make the cut of least size-weighted impurity, and then do the same on each side of it.

    `impurity` is "variance" for numbers, and "gini" (the default) or "entropy" for classes. A cut
    lies midway between two values, and is made even if it gains nothing. Cutting stops at `depth`,
    or where the points all have one target or one x.
    """
    X, classes, targets = _data(X, y, loss)
    allowed = ["variance"] if classes is None else ["gini", "entropy"]
    name = _checks.choice("impurity", allowed[0] if impurity is None else impurity, allowed)
    return _grow(X, classes, targets, depth, partial(_best_cut, impurity=name))


_Cut = tuple[int, float] | None


def _grow(
    X: Array,
    classes: Labels | None,
    targets: Array,
    depth: int | None,
    choose_cut: Callable[[Array, Array], _Cut],
) -> Tree:
    """From here on each point is a column, of `x` and of `y`."""
    deepest = len(X) if depth is None else _checks.count("depth", depth, least=0)
    features, targets = X.T.copy(), targets.T.copy()
    nodes, boxes = [], [(np.arange(len(X)), 0)]
    for rows, level in boxes:  # each cut adds two boxes to the end of this list
        y = targets.take(rows, axis=1)
        value, cut = y[:, 0], None
        if len(rows) > 1 and np.count_nonzero(y != y[:, :1]):
            value, x = y.sum(axis=1) / len(rows), features.take(rows, axis=1)
            if level < deepest:
                cut = choose_cut(x, y - value[:, None])
        branches = () if cut is None else (*cut, len(boxes), len(boxes) + 1)
        nodes.append(Node(tuple(value.tolist()), len(rows), level, *branches))
        if cut is not None:
            goes_left = x[cut[0]] <= cut[1]
            boxes += [(rows[goes_left], level + 1), (rows[~goes_left], level + 1)]
    return Tree(classes, tuple(nodes), X.shape[1])


def _best_cut(x: Array, r: Array, impurity: str = "variance") -> _Cut:
    """The best feature and threshold, for targets that differ from their mean by `r`."""
    n = x.shape[1]
    if n == 2:  # the commonest case in a deep tree, and every cut is as good as any other
        feature = int((x[:, 0] != x[:, 1]).argmax())
        return _between(feature, *sorted(x[feature].tolist()))
    order = x.argsort(axis=1, kind="stable")
    gains = (_entropy_gains if impurity == "entropy" else _variance_gains)(r.take(order, axis=1))
    x = np.sort(x, axis=1)
    gains[x[:, :-1] == x[:, 1:]] = -np.inf  # no cut can part equal values
    feature, place = divmod(int(gains.argmax()), n - 1)
    return _between(feature, *x[feature, place : place + 2].tolist())


def _between(feature: int, below: float, above: float) -> _Cut:
    middle = below / 2 + above / 2  # between adjacent floats, this can round up to `above`
    return None if below == above else (feature, middle if middle < above else below)


def _variance_gains(r: Array) -> Array:
    """How far each cut lowers the size-weighted variance, with `r` sorted by each feature.

    Gini, 1 − Σ share², is the variance of the targets 0 and 1, added up over the classes.
    """
    left_sums, left_sizes = r[..., :-1].cumsum(axis=2), np.arange(1.0, r.shape[2])
    return (left_sums * left_sums).sum(axis=0) / (left_sizes * left_sizes[::-1])


def _entropy_gains(r: Array) -> Array:
    """The same for entropy, up to a constant. A point's own class is the one with r > 0."""
    counts, sizes = (r > 0).cumsum(axis=2), np.arange(1.0, r.shape[2])
    sides = (counts[..., :-1], sizes), (counts[..., -1:] - counts[..., :-1], sizes[::-1])
    left, right = ((count * np.log2(np.maximum(count, 1) / size)) for count, size in sides)
    return (left + right).sum(axis=0) / r.shape[2]


@dataclass(frozen=True, eq=False)
class Forest(Averaging):
    """The mean of `trees`. Tree b was fitted on the rows `samples[b]` of `points` and `targets`."""

    trees: tuple[Tree, ...]
    samples: Indices
    points: Array
    targets: Array

    def first(self, trees: int) -> "Forest":
        """The forest of the first so many trees, with no new fit."""
        _checks.at_most(len(self.trees), "trees", _checks.count("trees", trees), "Fit more trees.")
        return replace(self, trees=self.trees[:trees], samples=self.samples[:trees])

    @cached_property
    def out_of_bag(self) -> Array:
        """For each training point, the mean `value` from the trees that left it out, or NaN."""
        sums, counts = np.zeros(self.targets.shape), np.zeros((len(self.points), 1))
        for tree, sample in zip(self.trees, self.samples, strict=True):
            left_out = np.bincount(sample, minlength=len(sample)) == 0
            sums[left_out] += tree._leaf_values(self.points[left_out])
            counts[left_out] += 1
        means = sums / np.where(counts > 0, counts, np.nan)
        means.flags.writeable = False
        return means

    @property
    def out_of_bag_error(self) -> float:
        """The mean loss of those predictions, over the points that have one."""
        judged = ~np.isnan(self.out_of_bag[:, 0])
        y, f = self.targets[judged], self.out_of_bag[judged]
        each = (y - f) ** 2 if self.classes is None else y.argmax(axis=1) != f.argmax(axis=1)
        return float(each.mean()) if judged.any() else np.nan

    def _means(self, X: ArrayLike) -> Array:
        X = self._inputs(X, self.points.shape[1])
        return np.divide(sum(tree._leaf_values(X) for tree in self.trees), len(self.trees))


@remembers_columns
def fit_forest(
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: str,
    trees: int,
    features: int | None = None,
    depth: int | None = None,
    seed: int = 0,
) -> Forest:
    """Grow each tree on a bootstrap sample, and offer each cut `features` random features.

    They are drawn from those that still vary. `features=None` offers all, which is bagging.
    """
    X, classes, targets = _data(X, y, loss, _checks.count("trees", trees))
    offered = X.shape[1] if features is None else _checks.count("features", features)
    _checks.at_most(X.shape[1], "features", offered, "X has no more columns than that.")
    random = np.random.default_rng(_checks.count("seed", seed, least=0))

    def best_offered_cut(x: Array, r: Array) -> _Cut:
        chosen = (x != x[:, :1]).any(axis=1).nonzero()[0]
        random.shuffle(chosen)
        cut = _best_cut(x.take(chosen[:offered], axis=0), r) if len(chosen) else None
        return None if cut is None else (int(chosen[cut[0]]), cut[1])

    samples = random.integers(len(X), size=(trees, len(X)))
    grown = (_grow(X[rows], classes, targets[rows], depth, best_offered_cut) for rows in samples)
    return Forest(classes, tuple(grown), samples, X, targets)


@dataclass(frozen=True, eq=False)
class BoostedTrees(Fitted):
    """f(x) = `start` + `step_size` times the sum of the `trees`."""

    start: float
    step_size: float
    trees: tuple[Tree, ...]

    def predict(self, X: ArrayLike) -> Array:
        """f(x) for each row of `X`."""
        X = self._inputs(X, self.trees[0].columns)
        total = sum((tree._leaf_values(X)[:, 0] for tree in self.trees), np.zeros(len(X)))
        return self.start + self.step_size * total

    def staged_predict(self, X: ArrayLike) -> Array:
        """Row t holds the predictions after t rounds, so row 0 is the constant `start`."""
        X = self._inputs(X, self.trees[0].columns)
        steps = [self.step_size * tree._leaf_values(X)[:, 0] for tree in self.trees]
        return np.cumsum([np.full(len(X), self.start), *steps], axis=0)


@remembers_columns
def fit_boosting(
    X: ArrayLike, y: ArrayLike, *, rounds: int, step_size: float, depth: int
) -> BoostedTrees:
    """From the mean of y, each round fits a tree to the residuals and adds `step_size` of it.

    The residual r is the negative gradient of ½r². Past a `step_size` of 2 the loss would grow.
    """
    X, _, targets = _data(X, y, "squared", _checks.count("rounds", rounds))
    if _checks.positive("step_size", step_size) > 2:
        raise ValueError(f"step_size is {step_size!r}, but above 2 every round raises the loss.")
    start, trees = float(targets.mean()), []
    r = targets - start
    for _ in range(rounds):
        trees.append(_grow(X, None, r, depth, _best_cut))
        r = r - step_size * trees[-1]._leaf_values(X)
    return BoostedTrees(start, float(step_size), tuple(trees))


def _data(
    X: ArrayLike, y: ArrayLike, loss: str, trees: int = 1
) -> tuple[Array, Labels | None, Array]:
    X = _checks.matrix(X)
    _checks.at_most(_MOST_ROWS_IN_ALL_TREES, "rows × trees", len(X) * trees, "Use fewer of either.")
    classes, targets = target_rows(y, loss, len(X))
    entries = X.size * targets.shape[1]
    _checks.at_most(MOST_ENTRIES, "rows × features × classes", entries, "Fit on a sample.")
    return X, classes, targets
