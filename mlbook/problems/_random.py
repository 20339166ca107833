"""Random draws that are the same on every machine."""

import math
import random
from collections.abc import Iterable
from typing import TypeVar

_T = TypeVar("_T")


class RejectedDraw(Exception):
    """The numbers that were drawn make a poor problem."""


class Random:
    """A kind's only source of chance.

    All of it comes from `random.Random.random`, the one stream that Python promises to keep.
    numpy makes no such promise for its generators.
    """

    def __init__(self, seed: str) -> None:
        self._uniform = random.Random(seed).random

    def integer(self, low: int, high: int) -> int:
        """One of `low` to `high`, both included."""
        return low + int(self._uniform() * (high - low + 1))

    def integers(self, low: int, high: int, n: int) -> list[int]:
        """`n` of them, which may repeat."""
        return [self.integer(low, high) for _ in range(n)]

    def choice(self, options: Iterable[_T]) -> _T:
        """One of the options."""
        return self.sample(options, 1)[0]

    def sample(self, options: Iterable[_T], n: int) -> list[_T]:
        """`n` of the options, none of them twice, in random order."""
        left = _listed(options)
        return [left.pop(self.integer(0, len(left) - 1)) for _ in range(n)]

    def shuffled(self, options: Iterable[_T]) -> list[_T]:
        """All the options, in random order."""
        listed = _listed(options)
        return self.sample(listed, len(listed))

    def noise(self, n: int) -> list[float]:
        """`n` nearly Gaussian numbers of mean 0 and variance 1, for a picture."""
        return [math.fsum(self._uniform() for _ in range(12)) - 6 for _ in range(n)]

    def require(self, condition: object) -> None:
        """Unless `condition` holds, start the kind again with other numbers."""
        if not condition:
            raise RejectedDraw


def _listed(options: Iterable[_T]) -> list[_T]:
    if isinstance(options, set | frozenset):
        raise TypeError("A set's order can differ from run to run. Sort it first.")
    return list(options)
