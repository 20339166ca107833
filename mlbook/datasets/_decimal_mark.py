"""A file has one decimal mark, which its columns of numbers show."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from mlbook._wording import quoted
from mlbook.datasets._dates import are_dates
from mlbook.datasets._numbers import CURRENCIES, TWO_WAYS, is_number, number
from mlbook.datasets._sheet import Sheet

_SAMPLE = 50
_LIST = re.compile(r"\d\d?(,\d\d?){2,}")
_USUAL_MARK = {",": ".", ";": ","}  # by separator


class _Evidence(NamedTuple):
    name: str
    cell: str
    mark: str  # empty if the column can be read with either
    is_common: (
        bool  # whether at least half of the column's numbers have a mark, and it holds no lists
    )


def decimal_mark(sheet: Sheet, names: Iterable[str]) -> tuple[str, dict[str, str]]:
    """The mark, and a question for each column that cannot be read until the caller gives it."""
    evidence = [found for name in names if (found := _evidence(sheet, name))]
    clear = [found for found in evidence if found.mark]
    unclear = [found for found in evidence if not found.mark]
    votes = [found for found in clear if found.is_common] or clear
    if unclear:
        # A few commas may be lists of choices, such as 1,3, so they settle no other column.
        votes = [found for found in votes if found.is_common or found.mark == "."]
        guesses = (_by_convention(found, sheet.separator, bool(votes)) for found in unclear)
        votes += [found for found in guesses if found.mark]
    by_mark = {found.mark: found for found in reversed(votes)}
    if len(by_mark) == 2:
        point, comma = by_mark["."], by_mark[","]
        question = (
            f"A file has one decimal mark, but {quoted(point.cell)} in {point.name!r} suggests "
            f"the point, and {quoted(comma.cell)} in {comma.name!r} the comma. Pass decimal='.' "
            "or decimal=','."
        )
        return ".", {found.name: question for found in evidence}
    if votes:
        return votes[0].mark, {}
    return "," if clear else ".", {found.name: _question(sheet, found) for found in unclear}


def _evidence(sheet: Sheet, name: str) -> _Evidence | None:
    if not ("." in sheet.packed[name] or "," in sheet.packed[name]):
        return None
    cells = sheet.cells(name)
    first = list(islice(filter(None, cells), _SAMPLE))
    numbers = list(filter(is_number, first))
    if 2 * len(set(numbers)) <= len(set(first)) or are_dates(numbers):
        return None
    is_common = 2 * sum(map(_has_mark, numbers)) >= len(numbers)
    is_common &= not any(map(_LIST.fullmatch, first))
    telling = (cell for cell in cells if _has_mark(cell) and not TWO_WAYS.fullmatch(cell))
    marks = [
        (mark, cell)
        for cell in islice(telling, _SAMPLE)
        for mark in ".,"
        if not math.isnan(number(cell, mark))
    ]
    if marks:
        [(mark, _)] = Counter(mark for mark, _ in marks).most_common(1)
        return _Evidence(name, dict(reversed(marks))[mark], mark, is_common)
    unclear = next(filter(TWO_WAYS.fullmatch, cells), None)
    return _Evidence(name, unclear, "", is_common) if unclear else None


def _has_mark(cell: str) -> bool:
    return "." in cell or "," in cell


def _by_convention(found: _Evidence, separator: str, has_votes: bool) -> _Evidence:
    """What 1.234 or 1,234 suggests, given the separator and any currency sign."""
    written, other = (".", ",") if "." in found.cell else (",", ".")
    if separator == "," and (written == "." or has_votes):
        return found._replace(mark=".")
    is_money = bool(set(found.cell) & set(CURRENCIES))  # which seldom has three decimals
    if is_money and written != _USUAL_MARK.get(separator):
        return found._replace(mark=other)
    return found


def _question(sheet: Sheet, found: _Evidence) -> str:
    name, cell = found.name, found.cell
    return (
        f"In row {sheet.rows[sheet.cells(name).index(cell)]} of {name!r}, {quoted(cell)} could be "
        f"{number(cell, '.'):g} or {number(cell, ','):g}, and no other column settles it. "
        "Pass decimal='.' for the first, or decimal=',' for the second."
    )
