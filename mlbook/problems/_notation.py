"""Numbers as they are printed in a problem, and as a student would type them."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

FORMULA = re.compile(r"\$\$([^$]+)\$\$|\$([^$]+)\$")
_FIGURES = 4


def tex(value: Any, *, bracket: bool = False) -> str:
    """LaTeX, without dollar signs, for a number, a vector or a matrix.

    A `Fraction` is exact: a decimal if three places hold it, or else a fraction. A float gets four
    significant figures. With `bracket`, a negative number or a fraction is ready for a power.
    """
    if is_vector(value) and is_vector(value[0]):
        rows = r" \\ ".join(" & ".join(map(tex, row)) for row in value)
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    if is_vector(value):
        return f"({', '.join(map(tex, value))})"
    plain = typed(value)
    if "/" not in plain:
        return f"({plain})" if bracket and value < 0 else plain
    fraction = rf"{'-' if value < 0 else ''}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    return rf"\left({fraction}\right)" if bracket else fraction


def terms(coefficients: Iterable[Any], symbols: Sequence[str] | None = None) -> str:
    """LaTeX for a sum: `terms([1, -2])` is "1 - 2", and `terms([1, -2], ["x", ""])` is "x - 2".

    With `symbols`, a term whose coefficient is zero is left out.
    """
    if symbols is None:
        written = [tex(value) for value in coefficients]
    else:
        written = [
            (tex(value)[:-1] if symbol and abs(value) == 1 else tex(value)) + symbol
            for value, symbol in zip(coefficients, symbols, strict=True)
            if value
        ]
    return " + ".join(written).replace("+ -", "- ") or "0"


def table(*rows: Iterable[Any]) -> str:
    """A Markdown table, whose first row is its head. Strings stay as they are."""
    cells = [[cell if isinstance(cell, str) else f"${tex(cell)}$" for cell in row] for row in rows]
    lines = [cells[0], [":-:"] * len(cells[0]), *cells[1:]]
    return "\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n\n"


def typed(value: Any) -> str:
    if is_vector(value):
        return "; ".join(map(typed, value))
    if isinstance(value, Rational):
        exact = Fraction(int(value.numerator), int(value.denominator))
        is_decimal = exact.denominator > 1 and 1000 % exact.denominator == 0
        return str(float(exact)) if is_decimal else str(exact)
    # The first rounding removes the last bits, in which machines differ, and the sign of a zero.
    steady = round(float(f"{value:.11g}"), 12) + 0.0
    figures = max(_FIGURES, len(str(int(abs(steady)))))
    return np.format_float_positional(steady, figures, unique=True, fractional=False, trim="-")


def tidy(text: str) -> str:
    """Without the source's indentation and the line breaks in formulae, which Markdown misreads."""
    if "\n" not in text:
        return text
    text = "\n".join(line.strip() for line in text.strip().splitlines())
    return re.sub(r"\n{3,}", "\n\n", FORMULA.sub(lambda found: found[0].replace("\n", " "), text))


def is_vector(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)
