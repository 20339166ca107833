"""What a student has chosen from a file, and the table and notes that follow from it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from mlbook._wording import counted, listed
from mlbook.datasets import CsvFile, Table
from mlbook.labs._table_form.memory import Choices

# Enough for a test set, and for five folds that each train on two rows of every class.
_FEWEST_ROWS, _FEWEST_OF_A_CLASS = 12, 4
_MOST_CLASSES = 50


class TableChoice:
    """`target` and `features` are those written in the cell, which outrank `earlier` clicks."""

    def __init__(
        self,
        file: CsvFile,
        earlier: Choices | None,
        target: str | None,
        features: Sequence[str] | None,
    ) -> None:
        self.file = file
        self.rare_classes: list[object] = []  # those that the latest table left out
        self._columns = {name: file.column(name) for name in file.names}
        self._usual = [name for name, c in self._columns.items() if not (c.flaw or c.doubt)]
        self._written = None if features is None else file.find("A name in features", features)
        self._lost_target = ""
        if target is not None:
            [target] = file.find("target", [target])
        elif earlier and earlier.target in file.names:
            target = earlier.target
        else:
            self._lost_target = earlier.target if earlier else ""
            unused = [name for name in self._usual if name not in (self._written or ())]
            target = (unused or list(file.names))[-1]
        self.choices = Choices(target, self._looks_like_classes(target))
        if earlier:
            self.choices.ticks = earlier.ticks
            if earlier.target == target:
                self.choices.classes = earlier.classes

    def set_target(self, name: str) -> None:
        self.choices.target, self.choices.classes = name, self._looks_like_classes(name)
        self._lost_target = ""

    def _looks_like_classes(self, name: str) -> bool:
        column = self._columns[name]
        return column.is_numeric and len(np.unique(column.values[~column.gaps])) == 2

    @property
    def target(self) -> str:
        return self.choices.target

    @property
    def only_classes(self) -> bool:
        return not self._columns[self.target].is_numeric or self.target in self.file.categories

    @property
    def classes(self) -> bool:
        return self.only_classes or self.choices.classes

    @property
    def usable(self) -> list[str]:
        return [name for name, c in self._columns.items() if not c.flaw and name != self.target]

    @property
    def features(self) -> list[str]:
        if self._written is not None:
            return [name for name in self._written if name != self.target]
        ticks = dict.fromkeys(self._usual, True) | self.choices.ticks
        return [name for name in self.usable if ticks.get(name)]

    def arguments(self) -> dict[str, Any]:
        """What `read_csv` needs to give the same table."""
        usual = [name for name in self._usual if name != self.target]
        coded_classes = [self.target] if self.classes and not self.only_classes else []
        return {
            "target": self.target,
            "features": None if self.features == usual else self.features,
            "categories": self.file.categories + coded_classes or None,
        }

    def table(self) -> Table:
        table = self.file.table(self.target, self.features, classes=self.classes)
        self.rare_classes = _rare_classes(table) if self.classes else []
        if self.rare_classes:
            table = self._without_rare_classes(table)
        _refuse_too_little(table)
        return table

    def _without_rare_classes(self, table: Table) -> Table:
        gaps = [self._columns[name].gaps for name in [self.target, *self.features]]
        rare = np.isin(table.y, np.array(self.rare_classes))
        rows = self.file.rows[~np.any(gaps, axis=0)][rare].tolist()
        notes = (
            *self.file.rows_kept(len(table.y) - len(rows)),
            *(note for note in table.notes if note not in self.file.rows_kept(len(table.y))),
            f"Left out the classes with fewer than {_FEWEST_OF_A_CLASS} rows, which the models "
            f"will never predict: {listed(self.rare_classes, 8)}. That takes out "
            f"{counted(len(rows), 'row')}: {listed(rows, 8)}.",
        )
        return replace(table, X=table.X[~rare], y=table.y[~rare], notes=notes)

    def notes(self, table: Table | None) -> list[str]:
        notes = list(table.notes if table else self.file.notes)
        if self._lost_target:
            notes.append(f"Check the target: you chose {self._lost_target!r}, which is not here.")
        used = {self.target, *self.features}
        remedy = "tick it" if self._written is None else "name it in features"
        notes += self.file.why_unused([n for n in self.file.names if n not in used], remedy)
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


def _constant_features(table: Table) -> list[str]:
    return list(compress(table.feature_names, (table.X[0] == table.X).all(axis=0)))


def _rare_classes(table: Table) -> list[object]:
    labels, counts = np.unique(table.y, return_counts=True)
    rare: list[object] = labels[counts < _FEWEST_OF_A_CLASS].tolist()
    if len(labels) - len(rare) > _MOST_CLASSES:
        raise ValueError(
            f"{table.target_name!r} has {len(labels):,} different values, and the limit is "
            f"{_MOST_CLASSES} classes. Treat it as a number, or choose another target."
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
