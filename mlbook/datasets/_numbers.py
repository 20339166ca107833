"""Numbers as spreadsheets write them: 1,234.5 or 1.234,5, perhaps with a currency or a % sign."""

import math
import re
from contextlib import suppress

import numpy as np

from mlbook._checks import Array

CURRENCIES = "$€£¥₹"
UNITS = f"{CURRENCIES}%"
# These mean a gap in a column of any kind.
MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}
_PLAIN_MARKS = str.maketrans("−–－．，", "---.,", UNITS)
# With a thousands mark this is a whole number, and with a decimal mark it is not.
TWO_WAYS = re.compile(rf"[-+−({UNITS} ]*[1-9]\d{{0,2}}[.,]\d{{3}}[{UNITS}\s)]*")


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{3}})+"
    plain = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"([-+]?)\s*(?:({plain})|({grouped}(?:[{decimal}]\d*)?))")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def number(cell: str, decimal: str) -> float:
    """The cell's value, or NaN if it is no finite number with this decimal mark."""
    written, cell = cell, cell.translate(_PLAIN_MARKS).strip()
    if cell == "-" and set(written) & set(CURRENCIES):  # Excel's accounting format for zero.
        return 0.0
    if cell.startswith("(") and cell.endswith(")"):  # A negative number, to an accountant.
        cell = f"-{cell[1:-1].strip()}"
    match = _PATTERNS[decimal].fullmatch(cell)
    if not match:
        return math.nan
    sign, plain, grouped = match.groups()
    digits = plain or re.sub(rf"[^\d{decimal}]", "", grouped)
    value = float(sign + digits.replace(decimal, "."))
    return value if math.isfinite(value) else math.nan


def is_number(cell: str) -> bool:
    return not (math.isnan(number(cell, ".")) and math.isnan(number(cell, ",")))


def numbers(cells: list[str], decimal: str) -> Array:
    """`number` for a whole column."""
    cells = ["" if cell in MISSING else cell for cell in cells]
    joined = "\0".join(cells)
    # Most columns hold bare numbers, which float() reads several times faster.
    if not joined.encode().translate(None, f"\0-+0123456789eE{decimal}".encode()):
        bare = cells if decimal == "." else joined.replace(",", ".").split("\0")
        with suppress(ValueError):
            values = np.array([cell or "nan" for cell in bare], dtype=float)
            return np.where(np.isfinite(values), values, np.nan)
    value_of = {cell: number(cell, decimal) for cell in set(cells)}
    return np.array([value_of[cell] for cell in cells])
