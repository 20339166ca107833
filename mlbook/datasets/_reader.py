"""From a student's CSV file to a Table, with a note on everything left out or recoded."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Indices, Labels
from mlbook.datasets._columns import Column, read_column
from mlbook.datasets._sheet import Sheet, read_sheet
from mlbook.datasets._table import Table, counted, listed, position
from mlbook.datasets._text import Source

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
) -> Table:
    """Read a CSV file as features and the column `target`. Always read the result's `notes`.

    `path` is a path or a file opened with "rb". A target of numbers gives floats, and one of text
    gives class labels. Any other text column gives one 0/1 feature for each of its values. Rows
    with a missing or mistyped value are left out, and so are ids, dates and free text.

    `features` names the columns to use, in place of all that can be. `categories` names columns,
    the target too, whose values stand for groups even if they are numbers. `separator`, `decimal`
    ("." or ",") and `header_row` (from 1, or 0 for no names) are found from the file unless given.

    The limits are 150 MB, 2,000 columns and 10 million cells, and 20 million entries in `X`.
    """
    sheet = read_sheet(path, separator, header_row)
    [target] = columns_named("target", [target], sheet)
    grouped = columns_named("A name in categories", categories, sheet)
    names = [name for name in sheet.names if name != target]
    if features is not None:
        names = columns_named("A name in features", features, sheet)
    if target in names:
        raise ValueError(f"features holds the target, {target!r}. Take it out of features.")
    columns = [read_column(sheet, name, decimal, name in grouped) for name in [target, *names]]
    return assemble(sheet, columns[0], columns[1:], grouped, by_name=features is not None)


def assemble(
    sheet: Sheet, target: Column, candidates: list[Column], grouped: Sequence[str], by_name: bool
) -> Table:
    """Choose the usable columns, then the rows that are complete in them."""
    for column in [target, *candidates] if by_name else [target]:
        if column.flaw:
            role = "the target" if column is target else "a feature"
            raise ValueError(f"{column.name!r} cannot be {role}: {column.flaw}.")
    used = [column for column in candidates if by_name or not (column.flaw or column.doubt)]
    notes = [*sheet.notes, *(_left_out(column) for column in candidates if column not in used)]
    if not used:
        raise ValueError(" ".join(["No column is left to be a feature. Choose one.", *notes]))
    complete = _complete_rows([target, *used])
    notes += [note for column in [target, *used] for note in column.notes]
    if not complete.all():
        notes.append(f"Kept {complete.sum():,} of {counted(len(complete), 'row')}.")

    y: Labels = target.values[complete]
    if not target.is_numeric or target.name in grouped:
        labels, positions = _groups(target, complete)
        y = labels[positions]
        notes.append(f"The target {target.name!r} holds classes: {_described(labels)}")
    blocks, feature_names = [], []
    for column in used:
        if column.is_numeric and column.name not in grouped:
            feature_names.append(column.name)
            blocks.append(column.values[complete])
            continue
        labels, positions = _groups(column, complete)
        feature_names += [f"{column.name} = {label}" for label in labels]
        _refuse_large_table(len(y), len(feature_names), column.name)
        blocks.append(positions[:, None] == np.arange(len(labels)))
        notes.append(f"{column.name!r} became one 0/1 feature for each of {_described(labels)}")
    X = np.column_stack(blocks).astype(float, copy=False)
    return Table(X, y, tuple(feature_names), target.name, tuple(notes))


def _left_out(column: Column) -> str:
    reason = column.flaw or f"{column.doubt}. To use it all the same, name it in features"
    return f"Left out the column {column.name!r}: {reason}."


def columns_named(argument: str, names: Sequence[str], sheet: Sheet) -> list[str]:
    names = [names] if isinstance(names, str) else names
    try:
        found = [sheet.names[position(argument, name, sheet.names)] for name in names]
    except ValueError as error:
        raise ValueError(
            f"{error} If those are not the file's column names, pass header_row= or separator=."
        ) from None
    return list(dict.fromkeys(found))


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
    names = labels.tolist()
    spellings = Counter(str(name).casefold() for name in names)
    alike = [name for name in names if spellings[str(name).casefold()] > 1]
    warning = f" {listed(alike, 6)} differ only in letter case, and are kept apart."
    return f"{listed(names, 12)}.{warning if alike else ''}"


def _refuse_large_table(rows: int, features: int, name: str) -> None:
    if rows * features > MOST_ENTRIES:
        raise ValueError(
            f"With the categories of {name!r}, X would have {rows:,} rows of {features:,} columns, "
            f"past the limit of {MOST_ENTRIES:,} entries. Choose fewer columns with features=."
        )
