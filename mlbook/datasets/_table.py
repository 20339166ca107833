"""Real data: numbers, their names, and what was done to get them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mlbook._checks import Array, Labels
from mlbook._frozen import FrozenArrays
from mlbook._wording import listed


@dataclass(frozen=True, eq=False)
class Table(FrozenArrays):
    """Features `X`, one row a point, and targets `y`: numbers, or strings for named classes.

    `notes` holds sentences on where the data comes from and on what was left out or recoded.
    The arrays are read-only: change a `.copy()`.
    """

    X: Array
    y: Labels
    feature_names: tuple[str, ...]
    target_name: str
    notes: tuple[str, ...] = ()

    def select(self, *names: str) -> "Table":
        """The same rows with only the named features, in the order given."""
        if not names:
            raise ValueError(f"select needs at least one of {listed(self.feature_names)}.")
        columns = [position("feature", name, self.feature_names) for name in names]
        chosen = tuple(self.feature_names[column] for column in columns)
        return replace(self, X=self.X[:, columns], feature_names=chosen)


def position(argument: str, name: str, names: Sequence[str]) -> int:
    """Where `name` stands in `names`. Letter case and spacing matter only to break a tie."""
    if name in names:
        return names.index(name)
    matches = [at for at, other in enumerate(names) if _plain(other) == _plain(name)]
    if len(matches) != 1:
        choices = [names[at] for at in matches] or names
        raise ValueError(f"{argument} is {name!r}, but it must be one of {listed(choices)}.")
    return matches[0]


def _plain(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())
