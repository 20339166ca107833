"""What a column of text holds: numbers, categories, or nothing that a model can use."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Array
from mlbook._wording import listed, quoted
from mlbook.datasets._dates import are_dates
from mlbook.datasets._notes import Note
from mlbook.datasets._numbers import MISSING, TWO_WAYS, UNITS
from mlbook.datasets._sheet import Sheet, named_rows

MOST_CATEGORIES = 50
LONGEST_LABEL = 200
# Among numbers, these are gaps even if they occur once: a dash, say, or a spreadsheet's error.
_GAP = re.compile(r"\W*|#[^\W\d].*|na|none|missing", re.IGNORECASE)
_CODE = re.compile(r"0\d{3,}")  # A postcode or a phone number, whose zero matters.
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
    notes: list[Note] = field(default_factory=list)
    flaw: str = ""  # Why it cannot be used.
    doubt: str = ""  # Why it is used only if asked for by name.

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind == "f"


def read_column(
    sheet: Sheet, name: str, values: Array, decimal: str, as_categories: bool
) -> Column:
    """`values` holds the column's cells read as numbers, with NaN for any that is none."""
    cells, gaps = sheet.cells(name), np.isnan(values)
    texts = Counter(compress(cells, gaps.tolist()))
    words = {text: n for text, n in texts.items() if not (text in MISSING or _GAP.fullmatch(text))}
    if not as_categories and len(words) < len(set(values[~gaps][:1000].tolist())):
        words = _without_gap_marks(words)
    numbers, others = int((~gaps).sum()), sum(words.values())
    most_typos = max(1, (numbers + others) // 20)
    if not numbers or numbers < others:
        return _words(sheet, name, cells, as_categories, mixed=numbers > 0)
    if any(map(_CODE.fullmatch, cells[:1000])) or (as_categories and others > most_typos):
        return _words(sheet, name, cells, as_categories)

    typos = gaps.copy()
    typos[gaps] = [cells[row] in words for row in np.flatnonzero(gaps)]
    if others > most_typos:
        flaw = (
            f"it mixes numbers with other text, in {_rows(sheet, typos, cells)}. Correct those "
            f"cells, or pass categories=[{name!r}] if its values name groups"
        )
        return Column(name, values, gaps, flaw=flaw)
    notes = _notes_on_gaps(sheet, name, gaps & ~typos, cells)
    if typos.any():
        text = f"Left out {_rows(sheet, typos, cells)}: {name!r} should be a number."
        notes.append(Note("typos", name, text))
    if "%" in sheet.packed[name] and (odd := _on_another_scale(cells, values)).any():
        mixture, rows = "mixes percentages with plain numbers", _rows(sheet, odd, cells)
        if odd.sum() > most_typos:
            return Column(name, values, gaps, flaw=f"it {mixture}, in {rows}. Write all one way")
        notes.append(Note("percentages", name, f"Left out {rows}: {name!r} {mixture}."))
        gaps |= odd
    written = list(compress(cells, (~gaps).tolist())) if gaps.any() else cells
    notes += _notes_on_signs(name, written, values[~gaps], decimal, sheet.separator)
    doubt = _doubt_about_numbers(sheet, name, written, values[~gaps]) or _doubt_about_gaps(gaps)
    return Column(name, values, gaps, notes, _flaw_in_units(written), doubt)


def _without_gap_marks(words: dict[str, int]) -> dict[str, int]:
    """A word that recurs among numbers marks a gap, in any language. One with a digit does not."""
    spellings = {word: re.sub(r"\W", "", word).casefold() for word in words}
    uses: Counter[str] = Counter()
    for word, count in words.items():
        uses[spellings[word]] += count
    return {w: n for w, n in words.items() if uses[spellings[w]] == 1 or re.search(r"\d", w)}


def _on_another_scale(cells: list[str], values: Array) -> NDArray[np.bool_]:
    """The numbers with a % sign or those without, whichever are fewer. Zero is zero on both."""
    has_sign, nonzero = np.array(["%" in cell for cell in cells]), np.abs(values) > 0
    return min(nonzero & has_sign, nonzero & ~has_sign, key=np.count_nonzero)


def _flaw_in_units(written: list[str]) -> str:
    joined = "".join(written)
    units = [unit for unit in UNITS if unit in joined]
    return f"it mixes the units {listed(units)}. Convert them to one" if len(units) > 1 else ""


def _notes_on_signs(
    name: str, written: list[str], values: Array, decimal: str, separator: str
) -> list[Note]:
    """Show how one cell was read, if the column has signs or could be read in another way."""
    thousands, joined = "." if decimal == "," else ",", "".join(written)
    signs = {sign for sign in f"{UNITS}({thousands}" if sign in joined}
    examples = [next(at for at, cell in enumerate(written) if signs & set(cell))] if signs else []
    if not signs and (decimal, separator) != (".", ","):
        marked = [at for at, cell in enumerate(written[:200]) if decimal in cell]
        unclear = [at for at in marked if TWO_WAYS.fullmatch(written[at])]
        examples = unclear[:1] if 2 * len(unclear) > len(marked) else []
    readings = [f"{quoted(written[at])} is read as {values[at]:.15g}" for at in examples]
    return [Note("signs", name, f"In {name!r}, {reading}, and so on.") for reading in readings]


def _words(
    sheet: Sheet, name: str, cells: list[str], as_categories: bool, mixed: bool = False
) -> Column:
    missing = {""} if as_categories else MISSING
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
    distinct, flaw = len(set(given)), ""
    doubt = "its name marks it as an id" if _ID_NAME.search(name) else _doubt_about_gaps(gaps)
    if are_dates(given):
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
        text = f"{name!r} holds some numbers but more text, so all of it counts as text."
        notes.append(Note("mixed", name, text))
    return Column(name, words, gaps, notes, flaw, doubt)


def _doubt_about_numbers(sheet: Sheet, name: str, written: list[str], values: Array) -> str:
    if are_dates(written):
        return f"it holds dates, such as {quoted(written[0])}"
    if not (values == values.round()).all():
        return ""
    if _ID_NAME.search(name):
        return "its name marks it as an id"
    if _DATE_NAME.search(name):
        return "its name marks it as a date"
    lone_unnamed = name == "column 1" and "column 2" not in sheet.packed
    if (lone_unnamed or _COUNTER_NAME.fullmatch(name)) and len(np.unique(values)) == len(values):
        return "it gives each row its own number, like an id"
    return ""


def _doubt_about_gaps(gaps: NDArray[np.bool_]) -> str:
    return f"{gaps.sum():,} of its {len(gaps):,} values are missing" if gaps.mean() > 0.5 else ""


def _notes_on_gaps(
    sheet: Sheet, name: str, gaps: NDArray[np.bool_], cells: list[str]
) -> list[Note]:
    text = f"Left out {_rows(sheet, gaps, cells)}: {name!r} is missing."
    return [Note("gaps", name, text)] if gaps.any() else []


def _rows(sheet: Sheet, chosen: NDArray[np.bool_], cells: list[str]) -> str:
    return named_rows(sheet.rows[chosen], (cells[at] for at in np.flatnonzero(chosen)))
