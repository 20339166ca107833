"""From a file to named columns of text. Rows are numbered as a spreadsheet shows them."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, compress, islice, repeat

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Indices
from mlbook._wording import counted, quoted
from mlbook.datasets._layout import find_layout, rows_of
from mlbook.datasets._text import SAVE_AS, Source, read_text

MOST_CELLS = 10_000_000
MOST_COLUMNS = 2_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """The cells under each name, still as text, and the row of the file that each came from."""

    # A column is one string, its cells joined by "\0": far smaller than a list of strings.
    packed: dict[str, str]
    rows: Indices
    separator: str
    notes: tuple[str, ...]
    damaged_rows: int = 0  # left out because they have too few cells

    def cells(self, name: str, most: int | None = None) -> list[str]:
        return self.packed[name].split("\0", most or -1)[:most]

    def without(self, left_out: NDArray[np.bool_]) -> "Sheet":
        kept = (~left_out).tolist()
        packed = {name: "\0".join(compress(self.cells(name), kept)) for name in self.packed}
        return replace(self, packed=packed, rows=self.rows[~left_out])


def read_sheet(
    path: Source, separator: str | None, header_row: int | None, encoding: str | None
) -> Sheet:
    text, notes = read_text(path, encoding)
    layout = find_layout(text, separator, header_row)
    packed, filled = _all_cells(text, layout.separator, layout.width)
    filled[: layout.header.rows] = False
    if (long := filled[:, len(layout.header.names) :].any(axis=1)).any():
        raise ValueError(_long_row(int(long.argmax()) + 1, layout.separator))
    if not filled.any():
        raise ValueError("The file has column names but no rows below them. Export it again.")
    notes += layout.header.notes + _notes_on_line_breaks(packed)

    names, kept = _names(layout.header.names, filled), np.asarray(filled.any(axis=1))
    short = _short_rows(text, layout.separator, filled)
    # If most rows are short, the program that wrote them omits empty cells at a row's end.
    are_damaged = len(short) <= kept.sum() // 2
    if len(short):
        result = "were left out" if are_damaged else "are taken to end in empty cells"
        notes.append(
            f"Rows with too few cells, whose values may stand under the wrong names, {result}: "
            f"{named_rows(short + 1)}."
        )
    if are_damaged:
        kept[short] = False
    flags = kept.tolist()
    for at in names:  # in place, so that only one column is held twice
        packed[at] = "\0".join(compress(packed[at].split("\0"), flags))
    columns = {name: packed[at] for at, name in names.items()}
    damaged = len(short) if are_damaged else 0
    return Sheet(columns, np.flatnonzero(kept) + 1, layout.separator, tuple(notes), damaged)


def named_rows(rows: Indices, cells: Iterable[str] = (), most: int = 8) -> str:
    """The first few rows by number, each with what its cell holds."""
    pairs = zip(rows[:most], chain(cells, repeat("")), strict=False)
    shown = ", ".join(f"row {row} {quoted(cell)}" if cell else f"row {row}" for row, cell in pairs)
    return shown if len(rows) <= most else f"{shown} and {counted(len(rows) - most, 'more row')}"


def _short_rows(text: str, separator: str, filled: NDArray[np.bool_]) -> Indices:
    """The rows that end before the last column in use. pandas pads them in silence."""
    last = np.flatnonzero(filled.any(axis=0))[-1]
    suspects = filled.any(axis=1) & ~filled[:, last]
    if not suspects.any():
        return np.flatnonzero(suspects)
    lengths = np.fromiter(map(len, islice(rows_of(text, separator), len(filled))), int)
    return np.flatnonzero(suspects[: len(lengths)] & (lengths <= last))


def _all_cells(text: str, separator: str, width: int) -> tuple[list[str], NDArray[np.bool_]]:
    """Each column's cells, packed, and which cells are not empty."""
    import pandas as pd

    text = text.rstrip(f"\n {separator}")  # Excel can save a million empty rows.
    lines = text.count("\n") + 1
    if width > MOST_COLUMNS or lines * width > MOST_CELLS:
        raise ValueError(
            f"The file has {lines:,} lines of {width:,} cells, which passes the limit of "
            f"{MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells. Save a part of it."
        )
    # pandas can cut a long row short in silence, so a spare column catches what spills over.
    numbered = separator.join(map(str, range(width + 1)))
    pieces: list[list[str]] = [[] for _ in range(width + 1)]
    filled = []
    try:
        with pd.read_csv(
            io.BytesIO(f"{numbered}\n".encode() + text.encode()),
            sep=separator,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=250_000 // width,
        ) as blocks:
            for block in blocks:
                columns = [list(map(str.strip, cells)) for cells in block.to_numpy().T.tolist()]
                filled.append(np.array([np.fromiter(map(bool, c), bool) for c in columns]).T)
                for piece, cells in zip(pieces, columns, strict=True):
                    piece.append("\0".join(cells))
    except pd.errors.ParserError as error:
        raise ValueError(_explain(str(error), separator)) from None
    return ["\0".join(pieces.pop(0)) for _ in range(width + 1)], np.concatenate(filled)


def _explain(complaint: str, separator: str) -> str:
    # pandas counts the numbered line as well, but quotes from 0 and long rows from 1.
    if unclosed := re.search(r"inside string starting at row (\d+)", complaint):
        return f'Row {unclosed[1]} opens a quote (") that never closes. Delete or close it.'
    if long := re.search(r"fields in line (\d+)", complaint):
        return _long_row(int(long[1]) - 1, separator)
    return f"The file cannot be read as CSV ({complaint.strip()}). {SAVE_AS}"


def _long_row(row: int, separator: str) -> str:
    return (
        f"Row {row} has more cells than there are column names. A cell that holds {separator!r} "
        "needs double quotes round it. If the layout was misjudged, pass separator= or header_row=."
    )


def _names(header: list[str], filled: NDArray[np.bool_]) -> dict[int, str]:
    """By position, without empty columns. A name that is missing or used twice gets a number."""
    uses = Counter(header)
    names: dict[int, str] = {}
    for at, name in enumerate(header):
        if not (name or filled[:, at].any()):
            continue
        if not name or uses[name] > 1:
            name = f"{name} (column {at + 1})" if name else f"column {at + 1}"
            while name in uses:
                name += "′"
        names[at] = name
    return names


def _notes_on_line_breaks(packed: list[str]) -> list[str]:
    """Two stray quotes make one cell of all the rows between them."""
    rows = [cells.count("\0", 0, cells.index("\n")) + 1 for cells in packed if "\n" in cells]
    if not rows:
        return []
    return [
        f"A quoted cell in row {min(rows)} runs over several lines, which count as one row. "
        'If they should not, delete the stray quote (").'
    ]
