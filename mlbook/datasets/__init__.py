"""Data to learn from: generators, which return `(X, y)`, and real tables, which return a `Table`."""

from mlbook.datasets._bundled import breast_cancer, co2, digits, engel, penguins, stackloss
from mlbook.datasets._generators import (
    blobs,
    line_with_outliers,
    moons,
    rings,
    spirals,
    two_blobs,
    wave,
    wave_truth,
    xor,
)
from mlbook.datasets._table import Table

__all__ = [
    "Table",
    "blobs",
    "breast_cancer",
    "co2",
    "digits",
    "engel",
    "line_with_outliers",
    "moons",
    "penguins",
    "rings",
    "spirals",
    "stackloss",
    "two_blobs",
    "wave",
    "wave_truth",
    "xor",
]
