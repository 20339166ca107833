"""Compare an answer with the expected one, put it in words, and guess what went wrong."""

import re
import traceback
from typing import Any

import numpy as np

_MOST_ENTRIES_SHOWN = 16

_ADVICE_ON_ERRORS = {
    "truth value of an array": "`if`, `and`, `max` and `min` take one number at a time. For "
    "arrays, use np.where, np.maximum, np.minimum or a loop. Join tests as `(a > 0) & (b > 0)`.",
    "converted to a scalar index": "An index or an axis must be a whole number. If you wrote "
    "np.max(a, b), you want np.maximum(a, b), which compares entry by entry.",
    "can be converted to Python scalars": "`math` functions and `float` take one number. "
    "numpy's functions take arrays.",
    "could not be broadcast": "Print each array's `.shape`. `*` works entry by entry, and `@` is "
    "the matrix product.",
    "mismatch in its core dimension": "In A @ B, A needs as many columns as B has rows. Print "
    "both shapes: a `.T` may be missing.",
    "'ellipsis'": "A `...` is still waiting for your code.",
    "for ^": "In Python a power is written `**`, not `^`.",
    "bitwise_xor": "In Python a power is written `**`, not `^`.",
}


def same(answer: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(answer, Exception) or isinstance(expected, Exception):
        return type(answer) is type(expected) and _gist(answer) == _gist(expected)
    if isinstance(expected, tuple | list):
        return _length(answer) == len(expected) and all(
            same(part, wanted, tolerance) for part, wanted in zip(answer, expected, strict=True)
        )
    ours, theirs = _numbers(expected), _numbers(answer)
    if ours is None or theirs is None:
        return ours is theirs and show(answer) == show(expected)
    if ours.shape != theirs.shape and not (ours.ndim == 0 and theirs.size == 1):
        return False
    return np.allclose(theirs, ours, rtol=tolerance, atol=tolerance / 1000, equal_nan=True)


def show(value: Any, digits: int = 4) -> str:
    """A value on one line, short enough to check by hand."""
    if isinstance(value, np.ndarray | np.generic):
        if value.size > _MOST_ENTRIES_SHOWN:
            return f"<array of shape {value.shape}>"
        value = value.tolist()
    if isinstance(value, tuple | list):
        parts = [show(part, digits) for part in value[:_MOST_ENTRIES_SHOWN]]
        inside = ", ".join(parts + ["…"] * (len(value) > _MOST_ENTRIES_SHOWN))
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    return getattr(value, "__name__", repr(value)[:200])


def describe_error(error: Exception, student_file: str | None) -> str:
    calls = traceback.extract_tb(error.__traceback__)
    own = [call for call in calls if call.filename == student_file and call.line]
    lines = [f"{type(error).__name__}: {error}"]
    lines += [f"Line {call.lineno}: {call.line}" for call in own[-1:]]
    lines += [advice for sign, advice in _ADVICE_ON_ERRORS.items() if sign in str(error)][:1]
    return "\n".join(lines)


def diagnose(answers: list[Any], expected: list[Any], failed: int, tolerance: float) -> str | None:
    """A slip that could happen in any exercise. `failed` is the first case that went wrong."""
    answer, wanted = answers[failed], expected[failed]
    if isinstance(wanted, tuple):
        if _length(answer) != len(wanted):
            return f"Return {len(wanted)} things, separated by commas, as the docstring lists them."
        pairs = enumerate(zip(answer, wanted, strict=True), start=1)
        wrong = [str(place) for place, pair in pairs if not same(pair[0], pair[1], tolerance)]
        if len(wrong) < len(wanted):
            return f"Part of it is right. Look again at item {' and '.join(wrong)} of the result."
        return None
    ours, theirs = _numbers(wanted), _numbers(answer)
    if ours is None:
        return None
    if theirs is None:
        return f"That is a {type(answer).__name__}, and the result should be made of numbers."
    if ours.shape != theirs.shape and not (ours.ndim == 0 and theirs.size == 1):
        return (
            f"The result should be {_shape_in_words(ours)}, and yours is {_shape_in_words(theirs)}."
        )
    if not np.isfinite(theirs).all() and np.isfinite(ours).all():
        return "nan or inf means an overflow, a division by zero, or the logarithm of zero or less."
    return _constant_factor(answers, expected, tolerance)


def _constant_factor(answers: list[Any], expected: list[Any], tolerance: float) -> str | None:
    parts = [
        (_numbers(answer), _numbers(wanted))
        for answer, wanted in zip(answers, expected, strict=True)
    ]
    pairs = [(a, b) for a, b in parts if a is not None and b is not None and a.size == b.size]
    if len(pairs) < len(parts):
        return None
    theirs, ours = (np.concatenate(side, axis=None) for side in zip(*pairs, strict=True))
    # With one nonzero value, any wrong answer would be "a multiple" of it.
    if np.count_nonzero(ours) < 2 or not np.isfinite([theirs, ours]).all():
        return None
    factor = theirs @ ours / (ours @ ours)
    if factor == 0 or not same(theirs, factor * ours, tolerance):
        return None
    if np.isclose(factor, -1):
        return "The size is right and the sign is reversed. Check the order of a subtraction."
    return f"Every value is {factor:.4g} times what it should be. Check the constant in front."


def _numbers(value: Any) -> Any:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def _length(value: Any) -> int | None:
    is_sequence = isinstance(value, tuple | list) or np.ndim(value) > 0
    return len(value) if is_sequence else None


def _shape_in_words(array: Any) -> str:
    return "a single number" if array.ndim == 0 else f"an array of shape {array.shape}"


def _gist(error: Exception) -> list[str]:
    """Its message without shapes and numbers, which vary with how a slip is written."""
    return re.findall(r"[a-z]+", str(error).lower())
