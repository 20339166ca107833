"""Live figures. Write a matplotlib function, name its controls in `@lab`, and it is interactive."""

from mlbook.labs import draw, theme
from mlbook.labs._controls import Choice, Player, Point, Points, Slider, Toggle
from mlbook.labs._frame import Frame
from mlbook.labs._lab import Lab, lab

__all__ = [
    "Choice",
    "Frame",
    "Lab",
    "Player",
    "Point",
    "Points",
    "Slider",
    "Toggle",
    "draw",
    "lab",
    "theme",
]
