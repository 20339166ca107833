"""A model that is fitted on a data frame remembers its column names, and matches them later."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar, cast

from numpy.typing import ArrayLike

from mlbook import _checks
from mlbook._checks import Array
from mlbook._frozen import FrozenArrays

Names = tuple[Hashable, ...] | None
_Fit = TypeVar("_Fit", bound=Callable[..., Any])


def names_of(X: Any) -> Names:
    """The names of a data frame's columns, or of a named series. Lists and arrays have none."""
    if hasattr(X, "columns"):
        return tuple(X.columns)
    return (X.name,) if isinstance(getattr(X, "name", None), str) else None


def matched(X: ArrayLike, names: Names, columns: int | None, name: str = "X") -> Array:
    """`X` as a checked matrix, with its columns in the order of `names` if it has those names."""
    table, given = _checks.matrix(X, name, columns), names_of(X)
    if names is None or given is None or given == names:
        return table
    position = {column: j for j, column in enumerate(given)}
    if position.keys() == set(names) and len(position) == len(given):
        return table[:, [position[column] for column in names]]
    found, expected = next(pair for pair in zip(given, names, strict=True) if pair[0] != pair[1])
    warnings.warn(
        f"{name} has the column {found!r} where {expected!r} was expected, so its columns are read "
        "by position. Give them the same names, or pass an array if the order is right.",
        stacklevel=4,
    )
    return table


@dataclass(frozen=True, eq=False)
class Fitted(FrozenArrays):
    """A model or a transform, which reads its input by the column names that it was fitted on."""

    _names: Names = field(default=None, kw_only=True, repr=False)

    def _inputs(self, X: ArrayLike, columns: int) -> Array:
        return matched(X, self._names, columns)


def remembers_columns(fit: _Fit) -> _Fit:
    """Gives the column names of `X` to the model, or each of the models, that `fit` returns."""

    @wraps(fit)
    def fit_with_names(X: ArrayLike, *arguments: Any, **settings: Any) -> Any:
        result, names = fit(X, *arguments, **settings), names_of(X)
        if names is None:
            return result
        if isinstance(result, tuple):
            return tuple(replace(model, _names=names) for model in result)
        return replace(result, _names=names)

    return cast(_Fit, fit_with_names)
