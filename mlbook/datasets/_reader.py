"""From a student's CSV file to a Table, with a note on everything left out or recoded."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Indices, Labels
from mlbook._wording import counted, listed
from mlbook.datasets._columns import Column, read_column
from mlbook.datasets._decimal_mark import decimal_mark
from mlbook.datasets._notes import MOST_NOTES_OF_A_KIND, Note, merged
from mlbook.datasets._numbers import numbers
from mlbook.datasets._sheet import named_rows, read_sheet
from mlbook.datasets._summary_rows import summary_rows
from mlbook.datasets._table import Table, position
from mlbook.datasets._text import MOST_BYTES, Source, refuse_large_file

MOST_ENTRIES = 20_000_000


def read_csv(
    path: Source,
    target: str,
    *,
    features: Sequence[str] | None = None,
    categories: Sequence[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a CSV file as features and the column `target`. Always read the result's `notes`.

    `path` is a path or a file opened with "rb". A target of numbers gives floats, and one of text
    gives class labels. Any other text column gives one 0/1 feature for each of its values. Rows
    with a missing or mistyped value are left out, and so are ids, dates and free text.

    `features` names the columns to use, in place of all that can be. `categories` names columns,
    the target too, whose values stand for groups even if they are numbers. `separator`, `decimal`
    ("." or ",") and `header_row` (from 1, or 0 for no names) are found from the file unless given.
    `encoding`, such as "cp1251", is for a file that is neither Unicode nor Windows-1252.

    The limits are 150 MB, 2,000 columns and 10 million cells, and 20 million entries in `X`.
    """
    file = CsvFile(
        path,
        categories=categories,
        separator=separator,
        decimal=decimal,
        header_row=header_row,
        encoding=encoding,
    )
    return file.table(target, features)


class CsvFile:
    """A CSV file before a target is chosen: `read_csv` in two steps, with the same arguments.

    `names` are its columns, `rows` the numbers that a spreadsheet gives its rows of data, and
    `notes` what was found in the file as a whole.
    """

    MOST_BYTES = MOST_BYTES

    def __init__(
        self,
        path: Source,
        *,
        categories: Sequence[str] = (),
        separator: str | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
        encoding: str | None = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal is {decimal!r}, but it must be '.' or ','.")
        sheet = read_sheet(path, separator, header_row, encoding)
        self.names = tuple(sheet.packed)
        self.categories = self.find("A name in categories", categories)
        others = [name for name in self.names if name not in self.categories]
        self._decimal, self._questions = (decimal, {}) if decimal else decimal_mark(sheet, others)
        values = {name: numbers(sheet.cells(name), self._decimal) for name in self.names}
        summaries, notes = summary_rows(sheet, values, self._decimal)
        if summaries.any():
            sheet = sheet.without(summaries)
            values = {name: column[~summaries] for name, column in values.items()}
        self._sheet, self._values = sheet, values
        self._columns: dict[str, Column] = {}
        self.rows, self.notes = sheet.rows, (*sheet.notes, *notes)

    @staticmethod
    def check_size(size: int) -> None:
        """Refuse a file of this many bytes if it passes `CsvFile.MOST_BYTES`."""
        refuse_large_file(size)

    def find(self, argument: str, names: Sequence[str]) -> list[str]:
        """These columns as the file spells them. `argument` is their name in an error."""
        names = [names] if isinstance(names, str) else names
        try:
            found = [self.names[position(argument, name, self.names)] for name in names]
        except ValueError as error:
            raise ValueError(
                f"{error} If those are not the file's column names, pass header_row= or separator=."
            ) from None
        return list(dict.fromkeys(found))

    def cells(self, name: str, most: int | None = None) -> list[str]:
        """The text of a column's first `most` cells."""
        return self._sheet.cells(name, most)

    def column(self, name: str) -> Column:
        """Its `values` and `gaps`, and any `flaw` that bars it or `doubt` that leaves it out."""
        if name in self._questions:
            raise ValueError(self._questions[name])
        if name not in self._columns:
            self._columns[name] = read_column(
                self._sheet, name, self._values[name], self._decimal, name in self.categories
            )
        return self._columns[name]

    def why_unused(self, names: Sequence[str], remedy: str) -> list[str]:
        """Notes on those of the columns that have a flaw, or a doubt that `remedy` overrules."""
        notes = []
        for column in map(self.column, names):
            if column.flaw or column.doubt:
                reason = column.flaw or f"{column.doubt}. To use it all the same, {remedy}"
                kind = re.sub(r"[\d,]|['\"].*", "", reason.partition(", ")[0])  # without examples
                text = f"Left out the column {column.name!r}: {reason}."
                notes.append(Note(kind, column.name, text))
        return merged(notes)

    def table(
        self, target: str, features: Sequence[str] | None = None, *, classes: bool = False
    ) -> Table:
        """What `read_csv` returns. With `classes`, a target of numbers gives class labels."""
        [target] = self.find("target", [target])
        others = [name for name in self.names if name != target]
        if features is None:
            names = [c.name for c in map(self.column, others) if not (c.flaw or c.doubt)]
            notes = [*self.notes, *self.why_unused(others, "name it in features")]
        else:
            names, notes = self.find("A name in features", features), [*self.notes]
        if target in names:
            raise ValueError(f"features holds the target, {target!r}. Take it out of features.")
        columns = [self.column(name) for name in [target, *names]]
        for column in columns:
            if column.flaw:
                role = "the target" if column.name == target else "a feature"
                raise ValueError(f"{column.name!r} cannot be {role}: {column.flaw}.")
        if not names:
            raise ValueError(" ".join(["No column is left to be a feature. Choose one.", *notes]))
        complete = _complete_rows(columns)
        table = _encoded(columns, complete, self.categories + ([target] if classes else []))
        notes = [*self.rows_kept(len(table.y)), *notes, *self._notes_on(columns), *table.notes]
        return replace(table, notes=tuple(notes))

    def rows_kept(self, count: int) -> list[str]:
        """The note that only `count` rows are used, unless that is all of them."""
        total = len(self.rows) + self._sheet.damaged_rows
        return [f"Kept {count:,} of {counted(total, 'row')}."] if count < total else []

    def _notes_on(self, columns: list[Column]) -> list[str]:
        notes = [note for column in columns for note in column.notes]
        with_gaps = [self.column(note.column) for note in notes if note.kind == "gaps"]
        if len(with_gaps) <= MOST_NOTES_OF_A_KIND:
            return merged(notes)
        with_gaps.sort(key=lambda column: -column.gaps.sum())
        rows = self.rows[np.any([column.gaps for column in with_gaps], axis=0)]
        missing = (
            f"Left out {named_rows(rows)}: a value is missing in "
            f"{listed([column.name for column in with_gaps], 8)}. The first of these costs the "
            f"most, {counted(int(with_gaps[0].gaps.sum()), 'row')}."
        )
        return [missing, *merged(note for note in notes if note.kind != "gaps")]


def _encoded(columns: list[Column], rows: NDArray[np.bool_], grouped: list[str]) -> Table:
    """The first column as the target and the rest as features, with notes on the categories."""
    target, *features = columns
    y: Labels = target.values[rows]
    notes, blocks, feature_names = [], [], []
    if not target.is_numeric or target.name in grouped:
        labels, positions = _groups(target, rows)
        y = labels[positions]
        text = f"The target {target.name!r} holds classes: {_described(labels)}"
        notes.append(Note("classes", target.name, text))
    for column in features:
        if column.is_numeric and column.name not in grouped:
            feature_names.append(column.name)
            blocks.append(column.values[rows])
            continue
        labels, positions = _groups(column, rows)
        feature_names += [f"{column.name} = {label}" for label in labels]
        _refuse_large_table(len(y), len(feature_names), column.name)
        blocks.append(positions[:, None] == np.arange(len(labels)))
        text = f"{column.name!r} became one 0/1 feature for each of {_described(labels)}"
        notes.append(Note("letter case" if _alike(labels) else "indicators", column.name, text))
    X = np.column_stack(blocks).astype(float, copy=False)
    return Table(X, y, tuple(feature_names), target.name, tuple(merged(notes)))


def _complete_rows(columns: list[Column]) -> NDArray[np.bool_]:
    complete = ~np.any([column.gaps for column in columns], axis=0)
    if not complete.any():
        worst = max(columns, key=lambda column: int(column.gaps.sum()))
        raise ValueError(
            f"Every row lacks a value, most often in {worst.name!r}. Choose fewer features."
        )
    return complete


def _groups(column: Column, rows: NDArray[np.bool_]) -> tuple[Labels, Indices]:
    """The sorted labels, and each row's position among them. Whole numbers stay numbers."""
    values = column.values[rows].tolist()
    labels = sorted(set(values))
    place = {label: at for at, label in enumerate(labels)}
    if column.is_numeric:
        whole = all(label.is_integer() and abs(label) < 2**53 for label in labels)
        labels = [int(label) if whole else str(label) for label in labels]
    return np.array(labels), np.array([place[value] for value in values])


def _described(labels: Labels) -> str:
    alike = _alike(labels)
    warning = f" {listed(alike, 6)} differ only in letter case, and are kept apart."
    return f"{listed(labels.tolist(), 12)}.{warning if alike else ''}"


def _alike(labels: Labels) -> list[object]:
    spellings = Counter(str(label).casefold() for label in labels.tolist())
    return [label for label in labels.tolist() if spellings[str(label).casefold()] > 1]


def _refuse_large_table(rows: int, features: int, name: str) -> None:
    if rows * features > MOST_ENTRIES:
        raise ValueError(
            f"With the categories of {name!r}, X would have {rows:,} rows of {features:,} columns, "
            f"past the limit of {MOST_ENTRIES:,} entries. Choose fewer columns with features=."
        )
