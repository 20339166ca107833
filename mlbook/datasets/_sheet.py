"""From a file to named columns of text. Rows are numbered as a spreadsheet shows them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, islice
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from mlbook import _checks
from mlbook._checks import Indices
from mlbook.datasets._numbers import is_number
from mlbook.datasets._table import counted, quoted

Source = str | PathLike[str] | BinaryIO

MOST_BYTES = 150_000_000
MOST_CELLS = 10_000_000
MOST_COLUMNS = 2_000
_FIRST_ROWS = 200  # The separator and the header are found from these.
_SAVE_AS = "Open it in a spreadsheet, choose Save As, then CSV UTF-8, and use that file."
_OTHER_FORMATS = {
    (b"PK\x03\x04",): "a workbook (.xlsx, .ods or .numbers) or a zip archive",
    (b"\xd0\xcf\x11\xe0",): "an Excel workbook (.xls)",
    (b"<?xml", b"<!doctype", b"<!DOCTYPE", b"<html"): "a web page or an XML workbook",
    (b'{"', b"[{", b"{\n", b"[\n", b"{\r", b"[\r"): "JSON",
}
_SUMMARY = re.compile(r"(grand )?totals?:?|(sum|summe|gesamt|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Sheet:
    """The cells under each name, still as text, and the row of the file that each came from."""

    names: tuple[str, ...]
    rows: Indices
    separator: str
    notes: tuple[str, ...]
    # One string a column takes a fraction of the memory of one string a cell.
    packed: tuple[str, ...]

    def cells(self, name: str, most: int | None = None) -> list[str]:
        return self.packed[self.names.index(name)].split("\0", most or -1)[:most]


def read_sheet(path: Source, separator: str | None = None, header_row: int | None = None) -> Sheet:
    text = _text(path)
    if separator is None:
        separator = _separator(text)
    elif not (isinstance(separator, str) and re.fullmatch(r'(?![\w"])[\t -~]', separator)):
        raise ValueError(f"separator is {separator!r}, but it must be one mark, such as ';'.")
    text = text.rstrip(f"\n {separator}")
    first = _first_rows(text, separator)
    if not any(map(any, first)):
        raise ValueError("The file has no cells with anything in them. Save or export it again.")
    header_row = _header_row(first) if header_row is None else header_row
    if _checks.count("header_row", header_row, least=0) > len(first):
        raise ValueError(f"header_row is {header_row}, but it can be at most {len(first)} here.")
    width = max(map(len, first))
    header = first[header_row - 1] if header_row else [""] * width
    packed, filled = _all_cells(text, separator, width)
    filled[:header_row] = False
    _refuse_long_rows(filled[:, len(header) :], separator)

    notes = _notes_on_title(first[: max(header_row - 1, 0)]) + _notes_on_line_breaks(packed)
    for row, label in _summary_rows(packed, filled):
        filled[row] = False
        notes.append(f"Left out row {row + 1}: {quoted(label)} marks it as a summary of the rest.")
    kept = np.asarray(filled.any(axis=1))
    if not kept.any():
        raise ValueError("The file has column names but no rows below them. Export it again.")
    names = _names({at: name for at, name in enumerate(header) if name or filled[:, at].any()})
    keep = kept.tolist()
    for at in names:
        packed[at] = "\0".join(compress(packed[at].split("\0"), keep))
    columns = tuple(packed[at] for at in names)
    return Sheet(tuple(names.values()), np.flatnonzero(kept) + 1, separator, tuple(notes), columns)


def _text(path: Source) -> str:
    from bs4 import UnicodeDammit

    data = _bytes(path)
    for starts, kind in _OTHER_FORMATS.items():
        if data.startswith(starts):
            raise ValueError(f"The file is {kind}, not CSV. {_SAVE_AS}")
    if not data:
        raise ValueError("The file is empty. Save or export it again.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise ValueError(f"The file holds zero bytes, so it is not plain CSV text. {_SAVE_AS}")
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def _bytes(path: Source) -> bytes:
    if isinstance(path, str | PathLike):
        try:
            with Path(path).expanduser().open("rb") as file:
                refuse_large_file(Path(file.name).stat().st_size)
                return _bytes(file)
        except OSError as error:
            raise ValueError(
                f"path is {str(path)!r}, which cannot be read: {error.strerror}. Give the path of "
                f"a CSV file on this computer, in full or starting from {Path.cwd()}."
            ) from None
    data = path.read(MOST_BYTES + 1) if hasattr(path, "read") else None
    if not isinstance(data, bytes):
        raise ValueError(
            f"path is a {type(path).__name__}, but it must be a path or a file opened with 'rb'."
        )
    refuse_large_file(len(data))
    return data


def refuse_large_file(size: int) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"The file passes the limit of {MOST_BYTES // 10**6} MB. Save a sample of its rows."
        )


def _first_rows(text: str, separator: str) -> list[list[str]]:
    """pandas needs to be told the widest row, and the csv module can measure it."""
    reader = csv.reader(io.StringIO(text[:2_000_000]), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    with suppress(csv.Error):  # A quote that never closes is reported with its row by _all_cells.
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


def _all_cells(text: str, separator: str, width: int) -> tuple[list[str], NDArray[np.bool_]]:
    """Each column's cells, packed, and which cells are not empty."""
    import pandas as pd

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
    return f"The file cannot be read as CSV ({complaint.strip()}). {_SAVE_AS}"


def _refuse_long_rows(beyond_header: NDArray[np.bool_], separator: str) -> None:
    if (long := beyond_header.any(axis=1)).any():
        raise ValueError(_long_row(int(long.argmax()) + 1, separator))


def _long_row(row: int, separator: str) -> str:
    return (
        f"Row {row} has more cells than there are column names. A cell that holds {separator!r} "
        "needs double quotes round it. If the layout was misjudged, pass separator= or header_row=."
    )


def _names(header: dict[int, str]) -> dict[int, str]:
    """A name that is missing or used twice gets its column's number."""
    uses = Counter(header.values())
    names: dict[int, str] = {}
    for at, name in header.items():
        if not name or uses[name] > 1:
            name = f"{name} (column {at + 1})" if name else f"column {at + 1}"
            while name in uses:
                name += "′"
        names[at] = name
    return names


def _summary_rows(packed: list[str], filled: NDArray[np.bool_]) -> list[tuple[int, str]]:
    """Rows among the last three that start with a word like "Total", found nowhere above."""
    found = []
    for row in np.flatnonzero(filled.any(axis=1))[-3:].tolist():
        cells = packed[filled[row].argmax()].split("\0")
        if _SUMMARY.fullmatch(cells[row]) and cells.count(cells[row]) == 1:
            found.append((row, cells[row]))
    return found


def _notes_on_title(rows: list[list[str]]) -> list[str]:
    titles = [" ".join(filter(None, row)) for row in rows if any(row)]
    if not titles:
        return []
    return [f"Left out {counted(len(titles), 'row')} above the names, from {quoted(titles[0])}."]


def _notes_on_line_breaks(packed: list[str]) -> list[str]:
    """Two stray quotes make one cell of all the rows between them."""
    rows = [cells.count("\0", 0, cells.index("\n")) + 1 for cells in packed if "\n" in cells]
    if not rows:
        return []
    return [
        f"A quoted cell in row {min(rows)} runs over several lines, which count as one row. "
        'If they should not, delete the stray quote (").'
    ]
