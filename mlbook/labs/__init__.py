"""Live figures. Write a matplotlib function, name its controls in `@lab`, and it is interactive."""

from mlbook.labs import draw, theme
from mlbook.labs._controls import Choice, Player, Point, Points, Slider, Toggle
from mlbook.labs._frame import Frame
from mlbook.labs._lab import Lab, lab
from mlbook.labs._progress import progress
from mlbook.labs._table_form import TablePicker

__all__ = [
    "Choice",
    "Frame",
    "Lab",
    "Player",
    "Point",
    "Points",
    "Slider",
    "TablePicker",
    "Toggle",
    "draw",
    "lab",
    "progress",
    "theme",
]
