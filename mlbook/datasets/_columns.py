"""What a column of text holds: numbers, categories, or nothing that a model can use."""

import re
from dataclasses import dataclass, field
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Array
from mlbook.datasets import _numbers
from mlbook.datasets._sheet import Sheet
from mlbook.datasets._table import counted, listed, quoted

MOST_CATEGORIES = 50
LONGEST_LABEL = 200
_MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}
# Among words, these could be categories.
_MISSING_NUMBER = _MISSING | {"-", "--", "–", "—", ".", "..", "na", "None", "none", "missing"}
_MISSING_NUMBER |= {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}
_CODE = re.compile(r"0\d{3,}")  # A postcode or a phone number, whose zero matters.
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"(\d{1,4}([-/.])\d\d?\2\d{1,4}|(19|20)\d\d[-/][01]\d|\d\d?:\d\d(:\d\d)?)([ T,].*)?"
    rf"|([a-z]+,? )?(\d\d?\.?[- ])?{_MONTH}[- ]\d{{1,4}}(,? .*)?|\d\d?[- ]{_MONTH}",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(r"(^|[ _.])(date|datum)$|^date[ _]of", re.IGNORECASE)
_ID_NAME = re.compile(r"(?i:(^|[ _.-])id$|^id[ _.-])|[a-z]I[dD]$")
_COUNTER_NAME = re.compile(
    r"index|row ?(names?|number)?|#|unnamed: 0|(.*[ _])?(no|nr)\.?"
    r"|((student|customer|account|serial|phone|case|order)[ _]?)?number",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Column:
    """`values` are floats or strings. `gaps` marks the rows that have no usable one."""

    name: str
    values: NDArray[np.float64 | np.object_]
    gaps: NDArray[np.bool_]
    notes: list[str] = field(default_factory=list)
    flaw: str = ""  # Why it cannot be used.
    doubt: str = ""  # Why it is used only if asked for by name.

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind == "f"


def read_column(sheet: Sheet, name: str, decimal: str | None, as_categories: bool) -> Column:
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal is {decimal!r}, but it must be '.' or ','.")
    cells = sheet.cells(name)
    given = [cell if cell not in _MISSING_NUMBER else "" for cell in cells]
    mark = decimal or _numbers.decimal_mark(given, sheet.separator)
    values = _numbers.numbers(given, mark or ".")
    numbers = int(np.isfinite(values).sum())
    others = len(given) - given.count("") - numbers
    few_others = others <= max(1, (numbers + others) // 20)
    if not numbers or numbers < others:
        return _words(sheet, name, cells, as_categories, mixed=numbers > 0)
    if any(map(_CODE.fullmatch, given[:1000])) or (as_categories and not few_others):
        return _words(sheet, name, cells, as_categories)

    gaps = np.isnan(values)
    typos = gaps.copy()
    typos[gaps] = [bool(given[row]) for row in np.flatnonzero(gaps)]
    if not few_others:
        flaw = (
            f"it mixes numbers with other text, in {_rows(sheet, typos, cells)}. Correct those "
            f"cells, or pass categories=[{name!r}] if its values name groups"
        )
        return Column(name, values, gaps, flaw=flaw)
    if mark is None and (cell := next(filter(_numbers.TWO_WAYS.fullmatch, given), None)):
        mark = _mark_of_other_columns(sheet, name, cell)
        values = _numbers.numbers(given, mark)
    notes = _notes_on_gaps(sheet, name, gaps & ~typos, cells)
    if typos.any():
        notes.append(f"Left out {_rows(sheet, typos, cells)}: {name!r} should be a number.")
    written = list(compress(cells, (~gaps).tolist())) if gaps.any() else cells
    notes += _notes_on_signs(name, written, values[~gaps], mark)
    doubt = _doubt_about_numbers(sheet, name, values[~gaps]) or _doubt_about_gaps(gaps)
    return Column(name, values, gaps, notes, _flaw_in_units(written), doubt)


def _flaw_in_units(written: list[str]) -> str:
    joined = "".join(written)
    units = [unit for unit in _numbers.UNITS if unit in joined]
    return f"it mixes the units {listed(units)}. Convert them to one" if len(units) > 1 else ""


def _notes_on_signs(name: str, written: list[str], values: Array, mark: str | None) -> list[str]:
    """Show how one cell was read, if the column has units, brackets or thousands marks."""
    thousands, joined = "." if mark == "," else ",", "".join(written)
    signs = {sign for sign in f"{_numbers.UNITS}({thousands}" if sign in joined}
    if not signs:
        return []
    at = next(at for at, cell in enumerate(written) if signs & set(cell))
    return [f"In {name!r}, {quoted(written[at])} is read as {values[at]:.15g}, and so on."]


def _mark_of_other_columns(sheet: Sheet, name: str, cell: str) -> str:
    others = chain.from_iterable(sheet.cells(other, most=1000) for other in sheet.names)
    if mark := _numbers.decimal_mark(others, sheet.separator):
        return mark
    raise ValueError(
        f"In row {sheet.rows[sheet.cells(name).index(cell)]} of {name!r}, {quoted(cell)} could be "
        f"{_numbers.number(cell, '.'):g} or {_numbers.number(cell, ','):g}, and no other number "
        "settles it. Pass decimal='.' for the first, or decimal=',' for the second."
    )


def _words(
    sheet: Sheet, name: str, cells: list[str], as_categories: bool, mixed: bool = False
) -> Column:
    missing = {""} if as_categories else _MISSING
    gaps = np.array([cell in missing for cell in cells])
    words = np.array([" ".join(cell.split()) for cell in cells], dtype=object)
    notes = _notes_on_gaps(sheet, name, gaps, cells)
    given = words[~gaps].tolist()
    if not given:
        return Column(name, words, gaps, flaw="it is empty")
    if (longest := max(map(len, given))) > LONGEST_LABEL:
        return Column(name, words, gaps, flaw=f"it holds free text, of up to {longest:,} letters")
    if as_categories:
        return Column(name, words, gaps, notes)
    distinct, flaw, first = len(set(given)), "", given[:200]
    doubt = "its name marks it as an id" if _ID_NAME.search(name) else _doubt_about_gaps(gaps)
    if 2 * sum(bool(_DATE.fullmatch(word)) for word in first) > len(first):
        flaw = f"it holds dates or times, such as {quoted(given[0])}. Turn them into numbers"
    elif distinct > MOST_CATEGORIES:
        flaw = (
            f"it holds {distinct:,} different texts, such as {quoted(given[0])}, like ids or free "
            f"text. If they name groups, pass categories=[{name!r}]"
        )
    elif distinct == 1:
        doubt = f"it never holds anything but {quoted(given[0])}"
    elif distinct > max(2, 0.8 * len(given)):
        doubt = f"its texts, such as {quoted(given[0])}, hardly repeat, like ids or free text"
    if mixed:
        notes.append(f"{name!r} holds some numbers but more text, so all of it counts as text.")
    return Column(name, words, gaps, notes, flaw, doubt)


def _doubt_about_numbers(sheet: Sheet, name: str, values: Array) -> str:
    if not (values == values.round()).all():
        return ""
    if _ID_NAME.search(name):
        return "its name marks it as an id"
    if _DATE_NAME.search(name):
        return "its name marks it as a date"
    lone_unnamed = name == "column 1" and "column 2" not in sheet.names
    if (lone_unnamed or _COUNTER_NAME.fullmatch(name)) and len(np.unique(values)) == len(values):
        return "it gives each row its own number, like an id"
    return ""


def _doubt_about_gaps(gaps: NDArray[np.bool_]) -> str:
    return f"{gaps.sum():,} of its {len(gaps):,} values are missing" if gaps.mean() > 0.5 else ""


def _notes_on_gaps(sheet: Sheet, name: str, gaps: NDArray[np.bool_], cells: list[str]) -> list[str]:
    return [f"Left out {_rows(sheet, gaps, cells)}: {name!r} is missing."] if gaps.any() else []


def _rows(sheet: Sheet, chosen: NDArray[np.bool_], cells: list[str], most: int = 8) -> str:
    """The first few rows by number, each with what its cell holds."""
    places = np.flatnonzero(chosen)
    shown = [f"{sheet.rows[at]} {quoted(cells[at]) if cells[at] else ''}" for at in places[:most]]
    rows = ", ".join(f"row {row}".strip() for row in shown)
    if len(places) <= most:
        return rows
    return f"{rows} and {counted(len(places) - most, 'more row')}"
