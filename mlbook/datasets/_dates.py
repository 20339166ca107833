"""Dates and times, which are known by their form."""

import re

_YEAR, _MONTH, _DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_MONTH_NAME = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
# These can be read as numbers too.
_IN_DIGITS = re.compile(
    rf"{_YEAR}{_MONTH}({_DAY}(\d{{4}}|\d{{6}})?)?|({_DAY}{_MONTH}|{_MONTH}{_DAY}){_YEAR}"
    rf"|{_MONTH}\.{_YEAR}"
)
_FORMS = [
    r"(\d{1,4}([-/.]) ?\d\d?\2 ?\d{1,4}\.?|\d\d?:\d\d(:\d\d)?|\d{8}(?=[ T]\d))([ T,].*)?",
    rf"{_YEAR}([-/]|[-/ ]?[QMW])\d\d?|Q?\d\d?[-/ ]{_YEAR}",
    rf"([a-z]+,? )?(\d\d?\.?[- ])?{_MONTH_NAME}[- ]\d{{1,4}}(,? .*)?|\d\d?[- ]{_MONTH_NAME}",
    rf"\d\d?\.?[- ]([^\W\d]+\.?[- ]){{1,3}}{_YEAR}",  # a day, a month in any language, and a year
]
_WRITTEN = re.compile("|".join(_FORMS), re.IGNORECASE)


def are_dates(cells: list[str]) -> bool:
    """Whether most cells are written as dates, or all are numbers that spell dates."""
    first = cells[:200]
    if 2 * sum(bool(_WRITTEN.fullmatch(cell)) for cell in first) > len(first):
        return True
    return bool(first) and all(map(_IN_DIGITS.fullmatch, first))
