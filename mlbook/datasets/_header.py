"""Which row holds the column names. Names differ from the cells below them, and data does not."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from mlbook._wording import counted, listed, quoted
from mlbook.datasets._numbers import MISSING, is_number

Row = list[str]

_ONE_COLUMN = (
    "The file has one column, but it needs a target and a feature. If something other than "
    "commas, semicolons or tabs divides its cells, name it, as in separator='|'."
)
_YEAR = re.compile(r"(1[89]|20)\d\d")
_MOST_TITLE_ROWS, _MOST_EXTRA_NAME_ROWS = 30, 3


@dataclass(frozen=True)
class Header:
    names: Row
    rows: int  # above the data: titles, the names and any further rows of names
    notes: list[str]


class _Likeness(NamedTuple):
    """How many cells of a row are of each kind, judged by the columns below."""

    alike: int = 0  # a number over numbers, or a word that recurs
    over_numbers: int = 0  # a word over numbers
    over_categories: int = 0  # a new word over words that repeat

    @property
    def is_data(self) -> bool:
        return not self.over_numbers and self.alike >= max(1, self.over_categories)


def find_header(rows: list[Row], separator: str, header_row: int | None) -> Header:
    """`header_row` counts from 1, with 0 for no names. None has it found."""
    lines = [",".join(row) for row in rows if any(row)]
    with_commas = [line for line in lines if "," in line]
    commas_are_in_numbers = (
        separator == "," and "," not in lines[0] and all(map(is_number, with_commas))
    )
    if commas_are_in_numbers or max(map(len, rows)) == 1:
        raise ValueError(_ONE_COLUMN)
    if header_row == 0:
        return Header([""] * max(map(len, rows)), 0, [])
    at = _names_row(rows) if header_row is None else header_row - 1
    notes = []
    if titles := [" ".join(filter(None, row)) for row in rows[:at] if any(row)]:
        count = counted(len(titles), "row")
        notes.append(f"Left out {count} above the names, from {quoted(titles[0])}.")
    blanks = [c for c, name in enumerate(rows[at]) if not name and _cells_below(rows, at, c)]
    if (
        _likeness(rows, at).alike or max(blanks, default=0) > 0
    ):  # a first column of labels needs no name
        notes.append(
            f"Row {at + 1} is taken for the names, although some are blank or like data: "
            f"{listed(rows[at], 6)}. If that is wrong, correct header_row=, with 0 for no names."
        )
    end = at + 1
    while end < min(len(rows), at + 1 + _MOST_EXTRA_NAME_ROWS) and _continues_names(rows, end):
        notes.append(
            f"Left out row {end + 1}, which looks like more names or units: "
            f"{listed(rows[end], 6)}. To use it as the names, pass header_row={end + 1}."
        )
        end += 1
    return Header(rows[at], end, notes)


def _names_row(rows: list[Row]) -> int:
    sizes = [sum(map(bool, row)) for row in rows]
    widths = Counter(size for size in sizes if size > 1)
    if not widths:
        raise ValueError(_ONE_COLUMN)
    [(usual, _)] = widths.most_common(1)
    # Titles are shorter than most rows. So are names, if a first column of labels has none.
    at, *later = [
        at
        for at, (row, size) in enumerate(zip(rows, sizes, strict=True))
        if size >= usual or (size and not row[0] and size + 1 == usual == len(row))
    ]
    # A title can be as wide as a narrow table. The names then follow a gap, or are wider.
    for row in later[:_MOST_TITLE_ROWS]:
        follows_gap = not sizes[row - 1] and all(sizes[row : row + 3])
        if (follows_gap or sizes[row] > sizes[at]) and _starts_table(rows, row):
            at = row
    if _holds_years(rows, at) or not _likeness(rows, at).is_data:
        return at
    # Names that have blanks among them, or are too few, are shorter than the data, like a title.
    above = max(at - 1, 0)
    is_wide = 2 * sizes[above] > usual or 1 < sizes[above] == len(rows[above])
    if is_wide and not _likeness(rows, above).is_data:
        return above
    raise ValueError(
        f"Row {at + 1} looks like data, where the column names should be: {listed(rows[at], 6)}. "
        f"Pass header_row=0 if the file has no names, or header_row={at + 1} if it holds them."
    )


def _starts_table(rows: list[Row], at: int) -> bool:
    """Whether this row names the rows below, and those above are too few to be the table."""
    if sum(map(any, rows[:at])) > sum(map(any, rows[at:])):
        return False
    alike, over_numbers, over_categories = _likeness(rows, at)
    return _holds_years(rows, at) or (not alike and over_numbers + over_categories > 1)


def _continues_names(rows: list[Row], at: int) -> bool:
    alike, over_numbers, over_categories = _likeness(rows, at)
    unlike = over_numbers + over_categories
    return not alike and (unlike > 1 or 0 < unlike == sum(map(bool, rows[at])))


def _holds_years(rows: list[Row], at: int) -> bool:
    """Whether the row's numbers are several years, over columns that hold something else."""
    numbers = {column: cell for column, cell in enumerate(rows[at]) if is_number(cell)}
    if len(set(numbers.values())) < 2 or not all(map(_YEAR.fullmatch, numbers.values())):
        return False
    below = [cell for column in numbers for cell in _cells_below(rows, at, column)]
    return 2 * sum(bool(_YEAR.fullmatch(cell)) for cell in below) < len(below)


def _likeness(rows: list[Row], at: int) -> _Likeness:
    kinds: Counter[str] = Counter()
    for column, cell in enumerate(rows[at]):
        below = _cells_below(rows, at, column)
        if cell in MISSING or not below:
            continue
        distinct = set(below)
        sample = list(dict.fromkeys(below))[:20]
        if 2 * sum(map(is_number, sample)) > len(sample):
            kinds["alike" if is_number(cell) or cell in distinct else "over_numbers"] += 1
        elif _without_digits(cell) in map(_without_digits, distinct):
            # A survey's tick-box column holds nothing but its own name.
            kinds["alike"] += distinct != {cell}
        elif len(below) >= max(4, 2 * len(distinct)):
            kinds["over_categories"] += 1
    return _Likeness(**kinds)


def _cells_below(rows: list[Row], at: int, column: int) -> list[str]:
    """Without gaps, and without copies of the row, which files that were joined repeat."""
    cells = (row[column] for row in rows[at + 1 :] if column < len(row) and row != rows[at])
    return [cell for cell in cells if cell not in MISSING]


def _without_digits(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)
