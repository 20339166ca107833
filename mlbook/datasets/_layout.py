"""Which mark divides the cells, and which row holds the names, judged from the first rows.

pandas has to be told both, and cannot show rows of unequal length. The csv module can.
"""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from mlbook import _checks
from mlbook.datasets._numbers import is_number

_FIRST_ROWS, _FIRST_LETTERS = 200, 2_000_000


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int  # of the widest of the first rows
    above: list[list[str]]  # the rows above the names
    header: list[str]
    header_row: int  # counted from 1, with 0 for no names


def find_layout(text: str, separator: str | None, header_row: int | None) -> Layout:
    """Check what the caller has given, and find the rest."""
    if separator is None:
        separator = _separator(text)
    elif not (isinstance(separator, str) and re.fullmatch(r'(?![\w"])[\t -~]', separator)):
        raise ValueError(f"separator is {separator!r}, but it must be one mark, such as ';'.")
    rows = _first_rows(text, separator)
    if not any(map(any, rows)):
        raise ValueError("The file has no cells with anything in them. Save or export it again.")
    header_row = _header_row(rows) if header_row is None else header_row
    if _checks.count("header_row", header_row, least=0) > len(rows):
        raise ValueError(f"header_row is {header_row}, but it can be at most {len(rows)} here.")
    width = max(map(len, rows))
    *above, header = rows[:header_row] or [[""] * width]
    return Layout(separator, width, above, header, header_row)


def _first_rows(text: str, separator: str) -> list[list[str]]:
    start = io.StringIO(text[:_FIRST_LETTERS])
    reader = csv.reader(start, delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    with suppress(csv.Error):  # A quote that never closes is reported later, with its row.
        for row in islice(reader, _FIRST_ROWS):
            rows.append([" ".join(cell.split()) for cell in row])
    return rows


def _separator(text: str) -> str:
    """The mark that splits most rows, and most evenly. Commas come last: numbers hold them too."""

    def merit(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in _first_rows(text, separator) if len(row) > 1)
        return widths.total(), max(widths.values(), default=0)

    return max("\t;,", key=merit)


def _header_row(rows: list[list[str]]) -> int:
    """The first row that is as full as most rows are. Titles above it are shorter."""
    sizes = [sum(map(bool, row)) for row in rows]
    usual = Counter(size for size in sizes if size > 1).most_common(1)
    if not usual:
        raise ValueError(
            "The file has one column, but it needs a target and a feature. If something other "
            "than commas, semicolons or tabs divides its cells, name it, as in separator='|'."
        )
    # A first column of row labels often has no name.
    at = next(
        at
        for at, (row, size) in enumerate(zip(rows, sizes, strict=True))
        if size >= usual[0][0] or (size and not row[0] and size + 1 == usual[0][0] == len(row))
    )
    if not _is_like_data(rows[at], rows[at + 1 :]):
        return at + 1
    for above in reversed(range(at)):
        if sizes[above] > 1 and not _is_like_data(rows[above], rows[at:]):
            return above + 1
    raise ValueError(
        f"Row {at + 1} has numbers where the column names should be. Pass header_row=0 if the "
        f"file has no names, or header_row={at + 1} if these are the names."
    )


def _is_like_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether it holds numbers, and no word that stands over a column of numbers."""
    if not any(map(is_number, row)):
        return False
    following = next(filter(any, below), [])
    return not any(
        len(cell) > 0 and cell not in ("?", "NA") and not is_number(cell) and is_number(under)
        for cell, under in zip(row, following, strict=False)
    )
