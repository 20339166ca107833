"""Which mark divides the cells, and which row holds the names, judged from the first rows.

pandas has to be told both, and cannot show rows of unequal length. The csv module can.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from mlbook import _checks
from mlbook.datasets._header import Header, find_header

_FIRST_ROWS, _FIRST_LETTERS = 200, 2_000_000


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int  # of the widest of the first rows
    header: Header


def find_layout(text: str, separator: str | None, header_row: int | None) -> Layout:
    """Check what the caller has given, and find the rest."""
    if separator is None:
        separator = _separator(text)
    elif not (isinstance(separator, str) and re.fullmatch(r'(?![\w"])[\t -~]', separator)):
        raise ValueError(f"separator is {separator!r}, but it must be one mark, such as ';'.")
    rows = _first_rows(text, separator)
    if not any(map(any, rows)):
        raise ValueError("The file has no cells with anything in them. Save or export it again.")
    if header_row is not None and _checks.count("header_row", header_row, least=0) > len(rows):
        raise ValueError(f"header_row is {header_row}, but it can be at most {len(rows)} here.")
    return Layout(separator, max(map(len, rows)), find_header(rows, separator, header_row))


def rows_of(text: str, separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):  # A quote that never closes is reported later, with its row.
        yield from csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _first_rows(text: str, separator: str) -> list[list[str]]:
    rows = islice(rows_of(text[:_FIRST_LETTERS], separator), _FIRST_ROWS)
    return [[" ".join(cell.split()) for cell in row] for row in rows]


def _separator(text: str) -> str:
    """The mark that splits most rows, and most evenly. Commas come last: numbers hold them too."""

    def score(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in _first_rows(text, separator) if len(row) > 1)
        return widths.total(), max(widths.values(), default=0)

    return max("\t;,", key=score)
