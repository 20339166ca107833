"""Small pictures as SVG, made from numbers alone, so that they need no plotting library."""

import base64
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, pairwise
from typing import Any, Self

from mlbook.problems._notation import typed

# Colour-blind safe, and repeated by dash or shape for a page printed in grey.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#444"
_DASHES = "none", "6 3", "1.5 2.5", "7 2 1.5 2"
_MARKERS = (
    "m-2.6 0a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0",
    "m0-3.4l3.2 5.8h-6.4z",
    "m-2.3-2.3h4.6v4.6h-4.6z",
    "m0-3.2l3.2 3.2l-3.2 3.2l-3.2-3.2z",
)
_LEFT, _TOP, _RIGHT, _BOTTOM = 34, 16, 8, 28
_CELLS = 48

_Place = Callable[[Any, Any], tuple[str, str]]


@dataclass
class Plot:
    """Axes with a grid, at round numbers unless ticks are given. Calls can be chained.

    A `style` from 0 to 3 picks a colour together with a dash or a marker.
    """

    xlim: tuple[float, float]
    ylim: tuple[float, float]
    xlabel: str = "x"
    ylabel: str = "y"
    xticks: Sequence[float] | None = None
    yticks: Sequence[float] | None = None

    def __post_init__(self) -> None:
        self._layers: list[Callable[[_Place], str]] = []

    def line(self, x: Iterable[Any], y: Iterable[Any], style: int = 0) -> Self:
        """Join the points: solid, dashed, dotted, or dashed and dotted."""
        points = list(zip(x, y, strict=True))
        look = f'fill="none" stroke="{_COLOURS[style]}" stroke-dasharray="{_DASHES[style]}"'
        return self._path(f'{look} stroke-width="1.8"', [(point, "") for point in points], "L")

    def points(self, x: Iterable[Any], y: Iterable[Any], style: int = 0) -> Self:
        """Mark the points: discs, triangles, squares or diamonds."""
        marked = [(point, _MARKERS[style]) for point in zip(x, y, strict=True)]
        return self._path(f'fill="{_COLOURS[style]}"', marked, "M")

    def region(self, inside: Callable[[float, float], Any], style: int = 0) -> Self:
        """Shade where `inside(x, y)` holds, on a coarse grid."""
        xs, ys = (
            [low + (high - low) * i / _CELLS for i in range(_CELLS + 1)]
            for low, high in (self.xlim, self.ylim)
        )
        corners = []
        for below, above in pairwise(ys):
            row = [bool(inside((a + b) / 2, (below + above) / 2)) for a, b in pairwise(xs)]
            start = 0
            for is_inside, run in groupby(row):
                end = start + len(list(run))
                if is_inside:
                    left, right = xs[start], xs[end]
                    corners += [((left, below), "L"), ((right, below), "L")]
                    corners += [((right, above), "L"), ((left, above), "zM")]
                start = end
        corners.append(((xs[0], ys[0]), ""))
        return self._path(f'fill="{_COLOURS[style]}" fill-opacity="0.25"', corners, "")

    def label(self, x: Any, y: Any, text: str) -> Self:
        """Write plain text just above a point."""
        self._layers.append(lambda place: _text(*place(x, y), text, 'dy="-6"'))
        return self

    def markdown(self, alt: str, *, label: str = "", small: bool = False) -> str:
        """An image that holds its own data. Four `small` ones fit across a page."""
        data = base64.b64encode(self._svg(label, *((150, 140) if small else (300, 220))).encode())
        return f"![{alt}](data:image/svg+xml;base64,{data.decode()})"

    def _path(self, look: str, stops: Sequence[tuple[tuple[Any, Any], str]], joint: str) -> Self:
        def layer(place: _Place) -> str:
            steps = joint.join(" ".join(place(*point)) + after for point, after in stops)
            return f'<path {look} d="M{steps}"/>' if stops else ""

        self._layers.append(layer)
        return self

    def _svg(self, label: str, width: int, height: int) -> str:
        (x0, x1), (y0, y1) = map(float, self.xlim), map(float, self.ylim)
        wide, tall = width - _LEFT - _RIGHT, height - _TOP - _BOTTOM
        bottom = _TOP + tall

        def place(x: Any, y: Any) -> tuple[str, str]:
            across, up = (float(x) - x0) / (x1 - x0), (float(y) - y0) / (y1 - y0)
            # The small shift keeps a tie from being rounded two ways on two machines.
            return f"{_LEFT + wide * across + 1e-6:.1f}", f"{bottom - tall * up + 1e-6:.1f}"

        grid, words = "", ""
        for tick in _ticks(x0, x1, wide // 25) if self.xticks is None else self.xticks:
            at = place(tick, y0)[0]
            grid += f"M{at} {_TOP}v{tall}"
            words += _text(at, bottom + 12, _tick_label(tick))
        for tick in _ticks(y0, y1, tall // 17) if self.yticks is None else self.yticks:
            at = place(x0, tick)[1]
            grid += f"M{_LEFT} {at}h{wide}"
            words += _text(_LEFT - 3, at, _tick_label(tick), 'dy="3.5" text-anchor="end"')
        words += _text(_LEFT + wide // 2, height - 3, self.xlabel)
        words += _text(-_TOP - tall // 2, 9, self.ylabel, 'transform="rotate(-90)"')
        words += _text(_LEFT + wide // 2, 12, label, 'font-weight="bold" font-size="13"')
        box = f'x="{_LEFT}" y="{_TOP}" width="{wide}" height="{tall}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="10" '
            f'text-anchor="middle"><rect width="{width}" height="{height}" fill="#fff"/>'
            f'<path stroke="#ddd" d="{grid}"/><rect {box} fill="none" stroke="#777"/>{words}'
            f'<clipPath id="axes"><rect {box}/></clipPath><g clip-path="url(#axes)">'
            f"{''.join(layer(place) for layer in self._layers)}</g></svg>"
        )


def _ticks(low: float, high: float, most: int) -> list[float]:
    steps = (factor * 10.0**power for power in range(-6, 10) for factor in (1, 2, 5))
    step = next(step for step in steps if high - low <= most * step * 1.001)
    first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
    return [index * step for index in range(first, last + 1)]


def _tick_label(tick: float) -> str:
    return typed(tick).replace("-", "−")


def _text(x: object, y: object, text: str, look: str = "") -> str:
    return f'<text x="{x}" y="{y}" {look}>{escape(text)}</text>' if text else ""
