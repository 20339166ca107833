"""Handles over the picture. The browser speaks in shares of the figure, from its bottom left."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.transforms import Bbox

from mlbook.labs._controls import Control, Points, Slider
from mlbook.labs._panel import Panel

_KEY_STEP = 0.02  # of the panel's width or height


@dataclass(frozen=True)
class Handle:
    """One draggable thing: row `row` of some points, or the line of a slider."""

    name: str
    control: Points | Slider
    row: int
    box: Bbox
    to_figure: Any

    def place(self, setting: Any) -> dict[str, Any]:
        moves = self.control.drag
        if isinstance(self.control, Slider):
            x, y = self._clipped(self.to_figure.transform(self._on_axis(setting)))
            x0, y0, width, height = self.box.bounds
            bounds = [x, y0, 0, height] if moves == "x" else [x0, y, width, 0]
            return {"label": self.control.label, "kind": f"line-{moves}", "bounds": bounds}
        points = np.atleast_2d(setting)
        x, y = self._clipped(self.to_figure.transform(points[self.row]))
        label = self.control.label + f" {self.row + 1}" * (len(points) > 1)
        return {"label": label, "kind": f"point-{moves}", "bounds": [x, y, 0, 0]}

    def moved(self, setting: Any, to: list[float] | None, by: list[int] | None) -> Any:
        """The control's setting after a drag `to` a place, or `by` so many key presses."""
        control = self.control
        if isinstance(control, Slider):
            if by is None:
                index = control._nearest(self._data_at(to)["xy".index(str(control.drag))])
            else:
                index = control._nearest(setting) + sum(by)
            return control.values[np.clip(index, 0, len(control.values) - 1)]
        points = np.array(setting, ndmin=2)
        if by is not None:
            to = self.to_figure.transform(points[self.row]) + _KEY_STEP * np.multiply(
                by, self.box.size
            )
        free = ["x" in str(control.drag), "y" in str(control.drag)]
        points[self.row, free] = self._data_at(to)[free]
        return points.reshape(np.shape(setting))

    def _on_axis(self, value: float) -> list[float]:
        x, y = self._data_at(self.box.get_points().mean(axis=0))
        return [value, y] if self.control.drag == "x" else [x, value]

    def _data_at(self, place: Any) -> Any:
        return self.to_figure.inverted().transform(self._clipped(place))

    def _clipped(self, place: Any) -> list[float]:
        return np.clip(place, self.box.min, self.box.max).tolist()


def handles_of(controls: dict[str, Control], panels: list[Panel]) -> list[Handle]:
    handles = []
    for name, control in controls.items():
        if isinstance(control, Points | Slider) and control.drag:
            panel = panels[control.panel]
            from_pixels = panel.figure.transFigure.inverted()
            box = panel.bbox.transformed(from_pixels)
            to_figure = (panel.transData + from_pixels).frozen()
            rows = len(np.atleast_2d(control.default))
            handles += [Handle(name, control, row, box, to_figure) for row in range(rows)]
    return handles
