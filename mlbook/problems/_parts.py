"""The parts of a problem, each of which reads and marks one answer."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import combinations
from string import ascii_uppercase
from types import MappingProxyType
from typing import Any

import numpy as np

from mlbook.problems._notation import is_vector, tex, tidy, typed
from mlbook.problems._reading import Unreadable, read_numbers

TOLERANCE = 0.01
RIGHT, CARRIED, WRONG = "Right.", "Right, given your earlier answer.", "Not right."
_ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class _Part:
    prompt: str
    value: Any
    _: KW_ONLY
    slips: Mapping[str, Any] = field(default_factory=dict, hash=False)
    follow: Callable[..., Any] | None = field(default=None, compare=False)
    marks: int = 1
    section: str = ""

    def __post_init__(self) -> None:
        slips = {tidy(reply): _frozen(v) for reply, v in self.slips.items() if v is not None}
        object.__setattr__(self, "prompt", tidy(self.prompt))
        object.__setattr__(self, "slips", MappingProxyType(slips))
        object.__setattr__(self, "value", _frozen(self.value))

    def _matches(self, given: Any, value: Any) -> bool:
        return given == value

    def _is_right(self, given: Any) -> bool:
        return self._matches(given, self.value)

    def _judge(self, given: Any, earlier: Sequence[Any]) -> tuple[bool, str]:
        if self._is_right(given):
            return True, RIGHT
        if self._follows(given, earlier):
            return True, CARRIED
        named = (reply for reply, slip in self.slips.items() if self._matches(given, slip))
        return False, next(named, WRONG)

    def _follows(self, given: Any, earlier: Sequence[Any]) -> bool:
        if self.follow is None:
            return False
        try:
            with np.errstate(all="raise", under="ignore"):
                return self._matches(given, _frozen(self.follow(*earlier)))
        except (ArithmeticError, ValueError):  # the earlier answer is one that nothing follows from
            return False


@dataclass(frozen=True, kw_only=True)
class Number(_Part):
    """A part whose answer is a number, or a tuple of numbers, to within 1% unless `exact`.

    `slips` maps a reply to the wrong value that earns it, or to None where it does not apply.
    `follow` gets the student's answers to all earlier parts, and gives the value that they lead to.
    Where many answers are right, `value` is one of them and `accept(answer)` knows the rest.
    """

    exact: bool = False
    accept: Callable[[Any], Any] | None = field(default=None, compare=False)

    @property
    def choices(self) -> tuple[str, ...]:
        """Empty, since the answer is typed."""
        return ()

    @property
    def size(self) -> int:
        """How many numbers the answer has."""
        return len(_entries(self.value))

    @property
    def answer(self) -> str:
        """As a student would type it."""
        return typed(self.value)

    @property
    def key(self) -> str:
        """The answer, in Markdown."""
        return f"${tex(self.value)}$" + (", for example" if self.accept else "")

    @property
    def _assumed(self) -> Any:
        return self.value

    def _read(self, text: str) -> tuple[Any, str]:
        readings = read_numbers(text, self.size)
        values = tuple(reading.value for reading in readings)
        shown = "; ".join(reading.shown for reading in readings)
        return values if is_vector(self.value) else values[0], shown

    def _matches(self, given: Any, value: Any) -> bool:
        pairs = zip(_entries(given), _entries(value), strict=True)
        return all(self._is_close(float(a), float(b)) for a, b in pairs)

    def _is_close(self, given: float, value: float) -> bool:
        allowed = _ROUNDING_ERROR + (0 if self.exact else TOLERANCE * abs(value))
        # 0.17 is 2% away from 1/6, and is still a fair answer.
        is_rounded = not self.exact and abs(value) >= 0.1 and given == round(value, 2)
        return math.isfinite(value) and (abs(given - value) <= allowed or is_rounded)

    def _is_right(self, given: Any) -> bool:
        if self.accept is None or super()._is_right(given):
            return super()._is_right(given)
        try:
            with np.errstate(all="raise", under="ignore"):
                return bool(self.accept(given))
        except (ArithmeticError, ValueError):
            return False

    def _is_ambiguous(self) -> bool:
        slips = self.slips.values()
        return any(map(self._is_right, slips)) or any(
            self._matches(a, b) or self._matches(b, a) or self._nearly_meet(a, b)
            for a, b in combinations([self.value, *slips], 2)
        )

    def _nearly_meet(self, first: Any, second: Any) -> bool:
        """Whether one rounded answer could pass for both."""
        pairs = zip(_entries(first), _entries(second), strict=True)
        return not self.exact and all(math.isclose(a, b, rel_tol=3 * TOLERANCE) for a, b in pairs)


@dataclass(frozen=True, kw_only=True)
class Choice(_Part):
    """A part whose answer is one of `choices`, which are Markdown and are shown in this order.

    `value` is the right choice, or a tuple of them if several are. `slips` and `follow` are as for
    `Number`, with choices for values.
    """

    choices: Sequence[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "choices", tuple(self.choices))
        for value in (self.value, *self.slips.values()):
            if not set(_entries(value)) <= set(self.choices):
                raise ValueError(f"{value!r} is not among the choices {self.choices}.")

    @property
    def labels(self) -> tuple[str, ...]:
        """What to type for each choice: itself if all are single words, or else A, B, C."""
        are_words = all(choice.lstrip("+-−").isalnum() for choice in self.choices)
        return tuple(self.choices if are_words else ascii_uppercase[: len(self.choices)])

    @property
    def answer(self) -> str:
        """As a student would type it."""
        return self.labels[self.choices.index(_entries(self.value)[0])]

    @property
    def key(self) -> str:
        """The answer, in Markdown."""
        return " or ".join(self._labelled(choice) for choice in _entries(self.value))

    @property
    def _assumed(self) -> Any:
        return _entries(self.value)[0]

    def _labelled(self, choice: str) -> str:
        label = self.labels[self.choices.index(choice)]
        return choice if label == choice else f"**{label}.** {choice}"

    def _read(self, text: str) -> tuple[Any, str]:
        for label, choice in zip(self.labels, self.choices, strict=True):
            if _folded(text) in (_folded(label), _folded(choice)):
                return choice, label
        raise Unreadable(f"Answer with one of {', '.join(self.labels)}.")

    def _matches(self, given: Any, value: Any) -> bool:
        return given in _entries(value)

    def _is_ambiguous(self) -> bool:
        named = [
            choice for value in (self.value, *self.slips.values()) for choice in _entries(value)
        ]
        return len(set(self.choices)) < len(self.choices) or len(set(named)) < len(named)


Part = Number | Choice


def _frozen(value: Any) -> Any:
    return tuple(value) if is_vector(value) else value


def _entries(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _folded(text: str) -> str:
    return text.strip().casefold().replace("−", "-").removeprefix("+")
