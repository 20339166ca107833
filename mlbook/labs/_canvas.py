"""Turn a drawing function into pixels, painting the backdrop only when it has changed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from mlbook._threads import one_blas_thread
from mlbook.labs import theme
from mlbook.labs._panel import Panel

Pixels = NDArray[np.uint8]
Drawing = Callable[[list[Panel]], object]

WIDTH_INCHES = 8.4
PAGE_WIDTH = 840

# The kernel handles widgets in threads of their own, and matplotlib's fonts and rc are shared.
LOCK = threading.RLock()

_THEME = dict(matplotlib.RcParams(theme._RC))


@contextmanager
def _studio() -> Iterator[None]:
    """The lock, the book's theme and one BLAS thread."""
    # `rc_context` copies and checks every setting, a tenth of a frame. `_set` is stable API.
    settings: Any = matplotlib.rcParams
    with LOCK, one_blas_thread():
        before = {name: settings[name] for name in _THEME}
        try:
            for name, value in _THEME.items():
                settings._set(name, value)
            yield
        finally:
            for name, value in before.items():
                settings._set(name, value)


class Canvas:
    """One lab's figure, kept from frame to frame."""

    def __init__(self, layout: str, height: float) -> None:
        self._cells = _cells(layout)
        self._height = height
        self.panels: list[Panel] = []
        self.backdrops_painted = 0
        self._reusable = False

    def render(self, drawing: Drawing, width: int) -> tuple[Pixels, object]:
        """The picture, `width` pixels across, and whatever `drawing` returned."""
        with _studio():
            reusable, self._reusable = self._reusable and width == self._width, False
            if reusable:
                dressing = self._dressing()
                for panel in self.panels:
                    panel.wipe()
                result = drawing(self.panels)
            if not reusable or self._tampered() or self._dressing() != dressing:
                self._start_afresh(width)
                result = drawing(self.panels)
            if self._tampered():
                self.backdrops_painted += 1
                self._agg.draw()
            else:
                self._paint()
                self._reusable = True
            return np.array(self._agg.buffer_rgba()), result

    def render_plainly(self, drawing: Drawing, width: int) -> Pixels:
        """What `render` must match: a new figure, drawn by matplotlib alone."""
        with _studio():
            self._reusable = False
            self._start_afresh(width)
            drawing(self.panels)
            self._agg.draw()
            return np.array(self._agg.buffer_rgba())

    def _start_afresh(self, width: int) -> None:
        # The nudge stops Agg from rounding the width down to one pixel fewer.
        self.figure = Figure((WIDTH_INCHES, self._height), dpi=(width + 1e-6) / WIDTH_INCHES)
        self._agg = FigureCanvasAgg(self.figure)
        self._width = width
        self._backdrop_limits: list[Any] = []
        self.panels = [Panel(self.figure, cell) for cell in self._cells]
        for panel in self.panels:
            self.figure.add_axes(panel)

    def _dressing(self) -> list[list[str]]:
        return [panel.dressing for panel in self.panels]

    def _tampered(self) -> bool:
        has_extras = len(self.figure.get_children()) != 1 + len(self.panels)
        return has_extras or any(panel.tampered or panel.child_axes for panel in self.panels)

    def _paint(self) -> None:
        for panel in self.panels:
            panel.apply_aspect()
        foreground = [(panel, artist) for panel in self.panels for artist in panel.foreground()]
        limits = [panel.viewLim.bounds for panel in self.panels]
        if limits == self._backdrop_limits:
            self._agg.restore_region(self._backdrop)
        else:
            self._paint_backdrop()
            self._backdrop_limits = limits
        renderer = self._agg.get_renderer()
        for panel, artist in foreground:
            panel.sprites.draw(artist, renderer)

    def _paint_backdrop(self) -> None:
        renderer = self._agg.get_renderer()
        renderer.clear()
        self.figure.patch.draw(renderer)
        for panel in self.panels:
            panel.sprites.forget_pixels()
            if panel.axison:
                face = [panel.patch] if panel.get_frame_on() else []
                for part in (*face, panel.xaxis, panel.yaxis):
                    part.draw(renderer)
        self._backdrop = self._agg.copy_from_bbox(self.figure.bbox)
        self.backdrops_painted += 1


def _cells(layout: str) -> list[Bbox]:
    """Each letter's share of the figure, in alphabetical order: "AB;AC" gives three boxes."""
    rows = layout.split(";")
    if len({len(row) for row in rows}) > 1:
        raise ValueError(f'layout is {layout!r}, but its rows must be equally long, as in "AB;AC".')
    grid = np.array([list(row) for row in reversed(rows)])
    cells = []
    for letter in np.unique(grid):
        places = np.argwhere(letter == grid)
        first, last = places.min(axis=0), places.max(axis=0) + 1
        if np.prod(last - first) != len(places):
            raise ValueError(f"layout is {layout!r}, but panel {letter} must be a rectangle.")
        cells.append(Bbox((np.array([first, last]) / grid.shape)[:, ::-1]))
    return cells
