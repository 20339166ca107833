"""Closing rows that sum up the rows above. Their arithmetic shows it, whatever their label."""

import math
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Array
from mlbook.datasets._sheet import Sheet, named_rows

_MOST_CLOSING_ROWS, _FEWEST_ABOVE = 12, 3
# A real case can equal a statistic by luck. Rows are left out if that is less likely than this.
_CHANCE_IF_LABELLED, _CHANCE_OTHERWISE, _CHANCE_WORTH_A_NOTE = 2e-3, 1e-5, 0.05
_USUAL_LABEL = re.compile(r"((grand )?totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)
_STATISTICS: dict[str, Callable[[Array], Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "count": len,
    "deviation": np.std,
    "sample deviation": partial(np.std, ddof=1),
    "sample variance": partial(np.var, ddof=1),
    "standard error": lambda above: above.std(ddof=1) / len(above) ** 0.5,
    **{f"{q}% quantile": partial(np.percentile, q=q) for q in (0, 25, 50, 75, 100)},
}


def summary_rows(
    sheet: Sheet, values: dict[str, Array], decimal: str
) -> tuple[NDArray[np.bool_], list[str]]:
    """Which rows to leave out, and the notes. `values` holds each column read as numbers."""
    closing, left_out = _ClosingRows(sheet, values, decimal), np.zeros(len(sheet.rows), bool)
    doubtful = [row for row in closing.rows[-3:] if closing.has_usual_label(row)]
    for start in closing.rows:
        if closing.chance(start, start) is None:
            continue
        below = [row for row in closing.rows if row >= start]
        chances = {row: c for row in below if (c := closing.chance(row, start)) is not None}
        chance = math.prod(chances[row] for row in takewhile(chances.__contains__, below))
        is_labelled = len(chances) == len(below) and all(map(closing.is_labelled, below))
        limit = _CHANCE_IF_LABELLED if is_labelled else _CHANCE_OTHERWISE
        if start in doubtful or (chance < limit and start >= _FEWEST_ABOVE):
            left_out[list(chances)] = True
            doubtful += filter(closing.is_labelled, below)
            break
        if is_labelled and chance < _CHANCE_WORTH_A_NOTE:
            doubtful += below
    notes = []
    if left_out.any():
        rows = closing.named(np.flatnonzero(left_out).tolist())
        notes.append(f"Left out {rows}: the numbers there sum up the rows above.")
    if kept := sorted(row for row in set(doubtful) if not left_out[row]):
        notes.append(
            f"Check {closing.named(kept)}, which may sum up the rows above. The numbers do not "
            "prove it, so it counts as data. If it is a summary, delete it from the file."
        )
    total = _earliest_total(values, len(left_out))
    if total is not None and not left_out[total] and total not in kept:
        notes.append(
            f"Row {sheet.rows[total]} is the sum of the rows {'above' if total else 'below'} it. "
            "It counts as data. If it is a total, delete it and any others from the file."
        )
    return left_out, notes


@np.errstate(all="ignore")
def _earliest_total(values: dict[str, Array], rows: int) -> int | None:
    """An opening total, or else the first subtotal, if two columns or more show one."""
    columns = [column for column in values.values() if np.isfinite(column).any()]
    matches = np.zeros(rows, int)
    for column in map(np.nan_to_num, columns):
        others = column.cumsum() - column
        others[:_FEWEST_ABOVE] = np.nan
        others[:1] = column[1:].sum() if rows > _FEWEST_ABOVE else np.nan
        # Small counts often add up by luck.
        matches += (np.abs(others - column) <= 0.002 * column) & (column >= 20)
    return next(iter(np.flatnonzero(matches >= max(2, len(columns) // 3)).tolist()), None)


class _ClosingRows:
    """The last rows that hold numbers. `rows` gives their positions in the sheet."""

    def __init__(self, sheet: Sheet, values: dict[str, Array], decimal: str) -> None:
        self._sheet, self._decimal = sheet, decimal
        self._numbers = {name: v for name, v in values.items() if np.isfinite(v).mean() > 0.5}
        self._words = {n: Counter(sheet.cells(n)) for n in values if n not in self._numbers}
        self._last_cells = {
            name: packed.rsplit("\0", _MOST_CLOSING_ROWS)[1:]
            for name, packed in sheet.packed.items()
        }
        last = range(len(sheet.rows))[2:][-_MOST_CLOSING_ROWS:]
        self.rows = [row for row in last if self._names_with_numbers(row)]

    def chance(self, row: int, start: int) -> float | None:
        """How likely a real case is to match a statistic of the rows before `start` as well as
        this row does, or None if it matches none."""
        kinds = _STATISTICS if self.is_labelled(row) else ["sum", "mean"]
        chances = (self._chance_of(kind, row, start) for kind in kinds)
        return min((chance for chance in chances if chance is not None), default=None)

    def is_labelled(self, row: int) -> bool:
        """Whether the row has a word of its own, or an empty cell."""
        cells = {name: self._cell(name, row) for name in self._words}
        is_new = any(not cell or self._words[name][cell] == 1 for name, cell in cells.items())
        return is_new or len(self._names_with_numbers(row)) < len(self._numbers)

    def has_usual_label(self, row: int) -> bool:
        return bool(_USUAL_LABEL.fullmatch(self._label(row))) and self.is_labelled(row)

    def named(self, rows: list[int]) -> str:
        return named_rows(self._sheet.rows[rows], map(self._label, rows), _MOST_CLOSING_ROWS)

    def _chance_of(self, kind: str, row: int, start: int) -> float | None:
        names = self._names_with_numbers(row)
        # A row of totals also holds rates and averages, so half of its numbers may differ.
        chance, misses_left = 1.0, len(names) // 2 if kind == "sum" else 0
        for name in names:
            decimals = re.search(rf"[{self._decimal}](\d*)", self._cell(name, row))
            step = 10.0 ** -len(decimals[1]) if decimals else 1.0
            cell = self._numbers[name], row, start, step
            match = _chance_of_match(kind, *cell)
            if match is not None:
                chance *= match
            elif (misses_left := misses_left - 1) < 0:
                return None
            else:
                # A column that may differ is one more try at a lucky match.
                chance *= _chance_of_match("mean", *cell) or 10
        return min(chance, 1.0)

    def _names_with_numbers(self, row: int) -> list[str]:
        return [name for name, column in self._numbers.items() if math.isfinite(column[row])]

    def _cell(self, name: str, row: int) -> str:
        return self._last_cells[name][row - len(self._sheet.rows)]

    def _label(self, row: int) -> str:
        numbers = self._names_with_numbers(row)
        cells = (self._cell(name, row) for name in self._last_cells if name not in numbers)
        return next(filter(None, cells), "")


@np.errstate(all="ignore")
def _chance_of_match(kind: str, column: Array, row: int, start: int, step: float) -> float | None:
    """None unless the number in `row` is this statistic of the rows before `start`, to `step`."""
    value, above = column[row], column[:start][np.isfinite(column[:start])]
    if len(above) < 2:
        return None
    # A published total is often the sum of the numbers before they were rounded.
    width = max(step, 0.004 * abs(value)) if kind == "sum" else step
    error = abs(_STATISTICS[kind](above) - value)
    if not error <= width / 2 + 1e-9 * abs(value):
        return None
    repeats, spread = np.sum(column == value) - 1, above.std(ddof=1)
    if repeats > 1 or kind == "count" or not spread:  # a common value, or a row's own number
        return 1.0
    if kind == "mean" and error <= 1e-9 * step:  # only one mean in n needs no rounding
        width /= len(above)
    n, z = len(above), (value - above.mean()) / spread
    density = (1 + z**2 / n) ** (-n / 2) / (2.5 * spread)  # about that of Student's t
    return min(1.0, max(repeats / n, width * density))
