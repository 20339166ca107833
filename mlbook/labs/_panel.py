"""Axes that can be wiped for the next frame, and that know whether their backdrop has changed.

The backdrop is what is slow to draw and rarely moves: ticks, their labels, axis labels, the grid.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from mlbook.labs._sprites import Sprites

# Fixed margins, in inches, keep the axes still where a layout engine would move them.
_MARGINS = [[0.68, 0.5], [-0.16, -0.3]]
_MARGINS_WITHOUT_AXES = [[0.08, 0.08], [-0.08, -0.3]]


class Panel(Axes):
    """Records in `dressing` each call that shapes the backdrop. A change to the backdrop by any
    other route, such as `ax.xaxis.set_major_formatter`, sets `tampered`.
    """

    def __init__(self, figure: Figure, cell: Bbox) -> None:
        self.dressing: list[str] = []
        self.tampered = False
        self.sprites = Sprites()
        self._cell = cell
        self._inside_known_call = True
        super().__init__(figure, self._inset(figure, _MARGINS))
        self._furniture = set(self.get_children())
        self._titles = [part for part in self._furniture if isinstance(part, Text)]
        for axis in (self.xaxis, self.yaxis):
            axis.set_zorder(-100)
        backdrop = [self.patch, self.xaxis, self.yaxis, self.xaxis.label, self.yaxis.label]
        for part in [*backdrop, *self.spines.values()]:
            part.stale_callback = self._notice_change
        self._inside_known_call = False

    def wipe(self) -> None:
        """Behave as new axes would, apart from the dressing."""
        for artist in self.get_children():
            if artist not in self._furniture and artist is not self.legend_:
                artist.remove()
        self.legend_ = None
        self.containers.clear()
        for title in self._titles:
            title.set_text("")
        self.set_prop_cycle(None)
        self.relim()
        self.viewLim.intervalx = _blank_limits(self.get_xscale())
        self.viewLim.intervaly = _blank_limits(self.get_yscale())
        self.set_autoscale_on(True)
        self.dressing, self.tampered = [], False

    def foreground(self) -> list[Artist]:
        """Everything but the backdrop, in the order that matplotlib draws it."""
        hidden: set[Artist] = {self.patch, self.xaxis, self.yaxis}
        if not (self.axison and self.get_frame_on()):
            hidden.update(self.spines.values())
        shown = (part for part in self.get_children() if part not in hidden and part.get_visible())
        return sorted(shown, key=lambda artist: artist.get_zorder())

    def legend(self, *args: Any, **kwargs: Any) -> Legend:
        """As `Axes.legend`, but an unchanged legend is not built again."""
        if args or "handles" in kwargs or kwargs.get("loc") in ("best", 0):
            return super().legend(*args, **kwargs)
        handles, labels = self.get_legend_handles_labels()
        build = super().legend
        self.legend_ = self.sprites.legend(handles, (labels, kwargs), lambda: build(**kwargs))
        return self.legend_

    def set_title(self, label: str, *args: Any, **kwargs: Any) -> Text:
        # A title is foreground, but a style given to it in one frame would outlive a wipe.
        self.dressing.append(f"title {args} {sorted(kwargs)}")
        return super().set_title(label, *args, **kwargs)

    def set_axis_off(self) -> None:
        """As `Axes.set_axis_off`, and the picture takes the room that the ticks had."""
        super().set_axis_off()
        self.set_position(self._inset(self.figure, _MARGINS_WITHOUT_AXES))

    def _inset(self, figure: Any, margins: list[list[float]]) -> Bbox:
        return Bbox(self._cell.get_points() + margins / figure.get_size_inches())

    def _notice_change(self, *_: object) -> None:
        self.tampered |= not self._inside_known_call


def _blank_limits(scale: str) -> tuple[float, float]:
    return (0, 1) if scale == "linear" else (0.1, 0.9)


def _known_call(name: str, recorded: bool) -> Callable[..., Any]:
    method = getattr(Axes, name)

    @wraps(method)
    def call(panel: Panel, *args: Any, **kwargs: Any) -> Any:
        if panel._inside_known_call:
            return method(panel, *args, **kwargs)
        if recorded:
            panel.dressing.append(f"{name} {args} {kwargs}")
        panel._inside_known_call = True
        try:
            return method(panel, *args, **kwargs)
        finally:
            panel._inside_known_call = False

    return call


def _hands_out_backdrop(name: str) -> Callable[..., Any]:
    def call(panel: Panel, *args: Any, **kwargs: Any) -> Any:
        panel._notice_change()
        return getattr(Axes, name)(panel, *args, **kwargs)

    return call


_DRESSING = """
    grid locator_params margins minorticks_off minorticks_on set_adjustable set_anchor set_aspect
    set_box_aspect set_facecolor set_frame_on set_position set_xlabel set_xmargin set_xscale
    set_xticklabels set_xticks set_ylabel set_ymargin set_yscale set_yticklabels set_yticks
    tick_params ticklabel_format
"""
# These need no record, since the canvas compares the limits that result.
_LIMITS = "apply_aspect autoscale_view invert_xaxis invert_yaxis set_xlim set_ylim"

for _name in (_DRESSING + _LIMITS).split():
    setattr(Panel, _name, _known_call(_name, recorded=_name not in _LIMITS.split()))
for _part in ("gridlines", "majorticklabels", "minorticklabels", "ticklabels", "ticklines"):
    for _name in (f"get_x{_part}", f"get_y{_part}"):
        setattr(Panel, _name, _hands_out_backdrop(_name))
