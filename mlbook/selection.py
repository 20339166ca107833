"""Holding rows back, so that a model is judged on points that it has not seen."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from mlbook import _checks, losses
from mlbook._checks import Array, Indices, Labels
from mlbook._columns import named, names_of
from mlbook._frozen import FrozenArrays

__all__ = ["CrossValidation", "cross_validate", "k_fold", "split"]


def split(
    X: ArrayLike,
    y: ArrayLike,
    *,
    test_fraction: float = 0.25,
    stratify: bool = False,
    seed: int = 0,
) -> tuple[Array, Array, Labels, Labels]:
    """Hold back a random share of the rows. Returns `X_train, X_test, y_train, y_test`.

    The share is rounded to whole rows, with at least one on each side. With `stratify`, that
    goes for each class separately. Rows keep their order, and a flat `X` stays flat. The parts
    are arrays, except that a `Categorical` with an order of its own stays one. Those of a data
    frame carry its column names, for a model to match.
    """
    X, y = _data(X, y)
    test_fraction = _checks.fraction("test_fraction", test_fraction)
    test = np.zeros(len(y), dtype=bool)
    for rows in _shuffled_groups(y, stratify, seed):
        size = min(max(round(test_fraction * len(rows)), 1), len(rows) - 1)
        test[rows[:size]] = True
    return X[~test], X[test], y[~test], y[test]


def k_fold(
    y: ArrayLike, *, folds: int = 5, stratify: bool = False, seed: int = 0
) -> Sequence[tuple[Indices, Indices]]:
    """One pair of row numbers, `(training, validation)`, for each fold.

    Every row is validated exactly once, and the folds differ in size by at most one row. With
    `stratify`, so do their counts of each class. Up to 100 folds come as a list. More come as a
    sequence that makes each pair when it is asked for, so that leave-one-out takes little memory.
    """
    y, folds = _labels(y), _checks.count("folds", folds, least=2)
    if folds > len(y):
        raise ValueError(f"folds is {folds}, but y has {len(y)} row(s). Each fold needs a row.")
    # Give the rows to the folds in turn, one class after another.
    order = np.concatenate(_shuffled_groups(y, stratify, seed))
    fold_of = np.empty(len(y), dtype=np.intp)
    fold_of[order] = np.arange(len(y)) % folds
    pairs = _Folds(fold_of, range(folds))
    return list(pairs) if folds <= 100 else pairs


@dataclass(frozen=True, eq=False)
class _Folds(Sequence[tuple[Indices, Indices]]):
    fold_of: Indices
    folds: range

    def __len__(self) -> int:
        return len(self.folds)

    def __getitem__(self, index: int | slice) -> Any:
        chosen = self.folds[index]
        if isinstance(chosen, range):
            return _Folds(self.fold_of, chosen)
        return np.flatnonzero(self.fold_of != chosen), np.flatnonzero(self.fold_of == chosen)


@dataclass(frozen=True, eq=False)
class CrossValidation(FrozenArrays):
    """The mean validation loss of each fold."""

    fold_losses: Array

    @property
    def mean(self) -> float:
        """The mean over the folds: the estimate of the risk."""
        return float(self.fold_losses.mean())

    @property
    def standard_error(self) -> float:
        """The folds' deviation over √k. Only a rough guide, since folds share training rows."""
        return float(self.fold_losses.std(ddof=1) / np.sqrt(len(self.fold_losses)))


class _Predictor(Protocol):
    def predict(self, X: ArrayLike) -> Labels: ...


def cross_validate(
    fit: Callable[[Array, Labels], _Predictor | Callable[[Array], ArrayLike]],
    X: ArrayLike,
    y: ArrayLike,
    *,
    loss: Callable[[Labels, Labels], ArrayLike],
    folds: int = 5,
    stratify: bool = False,
    seed: int = 0,
) -> CrossValidation:
    """Fit on all folds but one and take the mean loss on that one, for each fold in turn.

    `fit(X, y)` returns a model, or a plain function from rows to predictions. Whatever is learned
    from data, scaling included, belongs inside it. `loss(y, predicted)` returns one value a
    point: `(y - predicted) ** 2` for numbers, say, or `y != predicted` for class labels.
    """
    if not _takes_two_arguments(fit):
        raise ValueError(
            "fit must be a function of X and y alone. To set a hyperparameter, pass for example "
            "lambda X, y: fit_ridge(X, y, lam=0.1)."
        )
    if not _takes_two_arguments(loss) or inspect.getmodule(getattr(loss, "func", loss)) is losses:
        raise ValueError(
            "loss must be a function of y and predicted, and those in losses are not. "
            "Pass for example lambda y, predicted: losses.squared(y - predicted)."
        )
    X, y = _data(X, y)
    pairs, y = k_fold(y, folds=folds, stratify=stratify, seed=seed), _widened(y)
    fold_losses = []
    for training, validation in pairs:
        model = fit(X[training], y[training])
        predict = model.predict if hasattr(model, "predict") else model
        if not callable(predict):
            raise ValueError(f"fit returned {model!r}, but it must return a model or a function.")
        predicted = _checks.labels(predict(X[validation]), "predicted", len(validation))
        each = loss(_widened(np.asarray(y[validation])), _widened(predicted))
        fold_losses.append(_checks.vector(each, "loss(y, predicted)", len(validation)).mean())
    return CrossValidation(np.array(fold_losses))


def _data(X: ArrayLike, y: ArrayLike) -> tuple[Array, Labels]:
    X = named(_checks.numbers("X", X), names_of(X))
    return X, _labels(y, rows=len(_checks.matrix(X)))


def _labels(y: ArrayLike, rows: int | None = None) -> Labels:
    labels, ordered = _checks.labels(y, rows=rows), _checks.as_ordered(y)
    return labels if ordered is None else ordered


def _widened(y: Labels) -> Labels:
    """Numbers in a type whose differences and squares do not wrap round, as those of uint8 do."""
    if y.dtype.kind not in "iuf":
        return y
    is_small_integer = y.dtype.kind != "f" and np.abs(y.astype(float)).max() < 2**30
    return y.astype(np.int64 if is_small_integer else float)


def _takes_two_arguments(function: Callable[..., Any]) -> bool:
    if isinstance(function, np.ufunc):  # np.abs(y, predicted) would write its result to predicted
        return function.nin == 2
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    except ValueError:  # a built-in function with no known signature
        pass
    return True


def _shuffled_groups(y: Labels, stratify: bool, seed: int) -> list[Indices]:
    """The row numbers in random order: all in one group, or one group a class."""
    if len(y) < 2:
        raise ValueError("y has one row, but it needs two: one to train on and one to hold back.")
    rows = np.random.default_rng(_checks.count("seed", seed, least=0)).permutation(len(y))
    if not _checks.flag("stratify", stratify):
        return [rows]
    names, positions = _checks.classes(y)
    sizes = np.bincount(positions)
    if sizes.min() < 2:
        raise ValueError(
            f"y holds {names.tolist()[sizes.argmin()]!r} only once, but stratify needs two rows of "
            "every class. Drop that row, or pass stratify=False if y is a quantity."
        )
    by_class = rows[np.argsort(positions[rows], kind="stable")]
    return np.split(by_class, np.cumsum(sizes)[:-1])
