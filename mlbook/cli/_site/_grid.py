"""Which of a lab's settings get a picture."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from mlbook.labs._controls import Choice, Player, Point, Slider, Toggle
from mlbook.labs._lab import Lab

# A frame costs about 11 kB. These allowances are for one, two, and three or more controls.
_FRAMES = 61, 132, 180
_FEWEST_POSITIONS = 3
_PLAYER_POSITIONS = 5

Position = tuple[int, ...]


@dataclass(frozen=True)
class Dial:
    """A plain input that stands in for the control `name`, or for one `coordinate` of it."""

    name: str
    control: Slider | Choice | Toggle
    values: tuple[Any, ...]
    coordinate: int | None = None

    @property
    def start(self) -> int:
        return self.values.index(self.control.default)


@dataclass(frozen=True)
class Grid:
    """In each frame, at most `freedom` of the dials are away from their start."""

    dials: tuple[Dial, ...]
    freedom: int

    def positions(self) -> Iterator[Position]:
        for position in itertools.product(*(range(len(dial.values)) for dial in self.dials)):
            moved = sum(at != dial.start for at, dial in zip(position, self.dials, strict=True))
            if moved <= self.freedom:
                yield position

    def size(self) -> int:
        others = [len(dial.values) - 1 for dial in self.dials]
        groups = (itertools.combinations(others, moved) for moved in range(self.freedom + 1))
        return sum(map(math.prod, itertools.chain(*groups)))

    def settings(self, lab: Lab, position: Position) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for dial, at in zip(self.dials, position, strict=True):
            if dial.coordinate is None:
                settings[dial.name] = dial.values[at]
            else:
                point = settings.setdefault(dial.name, lab.controls[dial.name].default.copy())
                point[dial.coordinate] = dial.values[at]
        return settings


def grid_for(lab: Lab) -> Grid:
    """The finest grid that the allowance pays for. Every choice keeps all its options."""
    dials = list(_dials(lab))
    allowance = _FRAMES[min(len(dials), len(_FRAMES)) - 1]
    grid = Grid(tuple(_thinned(dial, _FEWEST_POSITIONS) for dial in dials), len(dials))
    while grid.freedom > 2 and grid.size() > allowance:
        grid = replace(grid, freedom=grid.freedom - 1)
    for count in range(_FEWEST_POSITIONS + 1, _FRAMES[0] + 1):
        for index, dial in enumerate(dials):
            finer = (*grid.dials[:index], _thinned(dial, count), *grid.dials[index + 1 :])
            if replace(grid, dials=finer).size() <= allowance:
                grid = replace(grid, dials=finer)
    return grid


def _dials(lab: Lab) -> Iterator[Dial]:
    has_slider = any(isinstance(control, Slider) for control in lab.controls.values())
    for name, control in lab.controls.items():
        if isinstance(control, Slider | Choice | Toggle):
            yield Dial(name, control, control.values)
        elif isinstance(control, Point) and not has_slider:
            yield from _point_dials(lab, name, control)
    # Ticks come last, so that they vary fastest and a run of training is never started twice.
    for name, control in lab.controls.items():
        if isinstance(control, Player):
            ticks = Slider(control.label, 0, control._last, control.default, integer=True)
            early = np.geomspace(1, control._last, _PLAYER_POSITIONS).round().astype(int)[1:]
            yield Dial(name, ticks, tuple(sorted({0, control.default, *early.tolist()})))


def _point_dials(lab: Lab, name: str, point: Point) -> Iterator[Dial]:
    """Where dragging is the whole lab, sliders take the point across its panel."""
    lab.frame()
    limits = lab._canvas.panels[point._panel].viewLim.get_points().T
    for axis in point._drag:
        coordinate = "xy".index(axis)
        start = float(f"{point.default[coordinate]:.6g}")
        low, high = sorted(limits[coordinate])
        inside = Slider(axis, low, high).values[5:-5]  # clear of the edges, and round numbers
        slider = Slider(
            f"{point.label}, {axis}", min(inside[0], start), max(inside[-1], start), start
        )
        yield Dial(name, slider, slider.values, coordinate)


def _thinned(dial: Dial, count: int) -> Dial:
    """`count` of a slider's values, about evenly spaced, with both ends and the default."""
    values, last = dial.values, len(dial.values) - 1
    if not isinstance(dial.control, Slider) or len(values) <= count:
        return dial
    if not 0 < dial.start < last:
        places = np.linspace(0, last, count)
    else:
        before = min(max(round((count - 1) * dial.start / last), 1), count - 2)
        up_to_start = np.linspace(0, dial.start, before, endpoint=False)
        places = np.r_[up_to_start, np.linspace(dial.start, last, count - before)]
    kept = {0, dial.start, last}
    for left, place, right in zip(places, places[1:], places[2:], strict=False):
        if place != dial.start:
            # The text asks for round settings, so one that is near enough wins.
            near = range(round(place - (place - left) / 3), round(place + (right - place) / 3) + 1)
            kept.add(min(near, key=lambda at: (_oddness(values[at]), abs(at - place))))
    return replace(dial, values=tuple(values[at] for at in sorted(kept)))


def _oddness(value: float) -> tuple[int, bool]:
    digits = Decimal(str(value)).normalize().as_tuple().digits
    return len(digits) * bool(value), digits[-1] not in (1, 5)
