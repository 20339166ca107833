"""What a student has chosen from a file, and the table, report and code that follow from it."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import compress
from typing import Any

import numpy as np

from mlbook.datasets._columns import MOST_CATEGORIES, read_column
from mlbook.datasets._reader import assemble, columns_named
from mlbook.datasets._sheet import Sheet
from mlbook.datasets._table import Table, counted, listed

# Enough for a test set, and for five folds that each train on two rows of every class.
_FEWEST_ROWS, _FEWEST_OF_A_CLASS = 12, 4
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 4, 60


class TableChoice:
    def __init__(self, sheet: Sheet, categories: Sequence[str], decimal: str | None) -> None:
        self.sheet = sheet
        self._grouped = columns_named("A name in categories", categories, sheet)
        self._columns = {
            name: read_column(sheet, name, decimal, name in self._grouped) for name in sheet.names
        }
        self._sound = [name for name, c in self._columns.items() if not (c.flaw or c.doubt)]
        self.rare_classes: list[object] = []  # those that the latest table left out
        self.ticked = dict.fromkeys(self._sound, True)
        self.aim_at((self._sound or list(sheet.names))[-1])

    def aim_at(self, target: str) -> None:
        self.target, column = target, self._columns[target]
        self.only_classes = not column.is_numeric or target in self._grouped
        self.classes = self.only_classes or len(np.unique(column.values[~column.gaps])) == 2

    def copy_from(self, other: "TableChoice") -> None:
        """Keep what was chosen when the same columns are read again."""
        if other.sheet.names == self.sheet.names:
            self.aim_at(other.target)
            if self.only_classes == other.only_classes:
                self.classes = other.classes
            changed = [n for n, on in other.ticked.items() if on != (n in other._sound)]
            self.ticked |= {name: other.ticked[name] for name in changed}

    @property
    def usable(self) -> list[str]:
        return [name for name, c in self._columns.items() if not c.flaw and name != self.target]

    @property
    def features(self) -> list[str]:
        return [name for name in self.usable if self.ticked.get(name)]

    def arguments(self) -> dict[str, Any]:
        """What `read_csv` needs to give the same table."""
        usual = [name for name in self._sound if name != self.target]
        coded_classes = [self.target] if self.classes and not self.only_classes else []
        return {
            "target": self.target,
            "features": None if self.features == usual else self.features,
            "categories": self._grouped + coded_classes or None,
        }

    def table(self) -> Table:
        features = [self._columns[name] for name in self.features]
        grouped = self.arguments()["categories"] or []
        table = assemble(self.sheet, self._columns[self.target], features, grouped, by_name=True)
        self.rare_classes = _rare_classes(table) if self.classes else []
        if self.rare_classes:
            table = self._without_rare_classes(table)
        _refuse_too_little(table)
        return table

    def _without_rare_classes(self, table: Table) -> Table:
        gaps = [self._columns[name].gaps for name in [self.target, *self.features]]
        rare = np.isin(table.y, np.array(self.rare_classes))
        rows = self.sheet.rows[~np.any(gaps, axis=0)][rare].tolist()
        note = (
            f"Left out the classes with fewer than {_FEWEST_OF_A_CLASS} rows, which the models "
            f"will never predict: {listed(self.rare_classes, 8)}. That takes out "
            f"{counted(len(rows), 'row')}: {listed(rows, 8)}."
        )
        return replace(table, X=table.X[~rare], y=table.y[~rare], notes=(*table.notes, note))

    def notes(self, table: Table | None) -> list[str]:
        notes = list(table.notes if table else self.sheet.notes)
        used = {self.target, *self.features}
        for name, column in self._columns.items():
            if name not in used and (column.flaw or column.doubt):
                reason = column.flaw or f"{column.doubt}. Tick it to use it all the same"
                notes.append(f"Left out the column {name!r}: {reason}.")
        if table and (constant := _constant_features(table)):
            notes.append(
                f"These never change, so they tell a model nothing: {listed(constant, 8)}."
            )
        if table and not self.classes and (distinct := len(np.unique(table.y))) <= 10:
            notes.append(
                f"The target takes only {distinct} values. If they are codes for groups, tick "
                "“its values are classes”."
            )
        return notes

    def preview(self) -> str:
        """The first rows as HTML, with the target tinted and unused columns struck out."""
        names = self.sheet.names[:_PREVIEW_COLUMNS]
        looks = dict.fromkeys(names, "opacity: 0.6; text-decoration: line-through")
        looks |= dict.fromkeys(self.features, "") | {self.target: "background: #56b4e944"}
        columns = [[name, *self.sheet.cells(name, _PREVIEW_ROWS)] for name in names]
        rows: list[str] = []
        for number, cells in zip(
            ["row", *self.sheet.rows], zip(*columns, strict=True), strict=False
        ):
            tag, scope = ("td", "") if rows else ("th", ' scope="col"')
            row = "".join(
                f'<{tag}{scope} style="{looks[name]}">{as_text(cell[:60])}</{tag}>'
                for name, cell in zip(names, cells, strict=True)
            )
            rows.append(f"<tr><th>{number}</th>{row}</tr>")
        return f'<div style="overflow-x: auto"><table>{"".join(rows)}</table></div>'


def as_text(text: str) -> str:
    """HTML that shows `text` as typed. MathJax looks for pairs of dollar signs within one node."""
    return escape(text).replace("$", "<span>$</span>")


def _constant_features(table: Table) -> list[str]:
    return list(compress(table.feature_names, (table.X[0] == table.X).all(axis=0)))


def _rare_classes(table: Table) -> list[object]:
    labels, counts = np.unique(table.y, return_counts=True)
    rare: list[object] = labels[counts < _FEWEST_OF_A_CLASS].tolist()
    if len(labels) - len(rare) > MOST_CATEGORIES:
        raise ValueError(
            f"{table.target_name!r} has {len(labels):,} different values, and the limit is "
            f"{MOST_CATEGORIES} classes. Treat it as a number, or choose another target."
        )
    if rare and len(labels) - len(rare) < 2:
        raise ValueError(
            f"There must be two classes of at least {_FEWEST_OF_A_CLASS} rows, and these have "
            f"fewer: {listed(rare, 8)}. Collect more rows, or choose another target."
        )
    return rare


def _refuse_too_little(table: Table) -> None:
    if len(table.y) < _FEWEST_ROWS:
        raise ValueError(
            f"Only {counted(len(table.y), 'row')} can be used, but the split and the folds need "
            f"{_FEWEST_ROWS}. Untick features with missing values, or collect more rows."
        )
    if (table.y == table.y[0]).all():
        raise ValueError(f"{table.target_name!r} never changes. Choose another target.")
