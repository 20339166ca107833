"""Axes that can be wiped for the next frame, and that know whether their backdrop has changed.

The backdrop is what is slow to draw and rarely moves: ticks, their labels, axis labels, the grid.
"""

import inspect
import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import flatten
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

# Fixed margins, in inches, keep the axes still where a layout engine would move them.
MARGINS = [[0.68, 0.5], [-0.16, -0.3]]
_MARGINS_WITHOUT_AXES = [[0.08, 0.08], [-0.08, -0.3]]

_AXIS_SETTINGS = """
    autoscale grid locator_params margins minorticks_off minorticks_on set_adjustable set_anchor
    set_aspect set_axis_off set_box_aspect set_facecolor set_frame_on set_position set_title
    set_xlabel set_xmargin set_xscale set_xticklabels set_xticks set_ylabel set_ymargin set_yscale
    set_yticklabels set_yticks tick_params ticklabel_format
"""
# These need no record, since the canvas compares the limits that result.
_LIMITS = "apply_aspect autoscale_view invert_xaxis invert_yaxis set_xlim set_ylim"
# A wipe undoes these, as it does every plotting method.
_FOREGROUND = """
    add_artist add_collection add_image add_line add_patch axis set_prop_cycle update_datalim
"""
_BOOKKEEPING = {"eventson", "needs_full_draw", "stale"}
# `set` and `update` only call the setters. The others are matplotlib's own business.
_UNWATCHED = {"get_data_ratio", "get_figure", "pchanged", "set", "update"}


class Panel(Axes):
    """One of a lab's axes, in its `cell` of the figure.

    A frame may plot, set limits, and make the calls that `axis_settings` records. Anything else
    sets `needs_full_draw`, so an edit that we did not foresee is slow and never wrong.
    """

    # Above 0 while matplotlib or the canvas is at work, and 0 while the lab's own code is.
    _depth = 1
    _in_axis_setting = False
    needs_full_draw = False

    def __init__(self, figure: Figure, cell: Bbox) -> None:
        self.cell = cell
        self.axis_settings: list[str] = []
        super().__init__(figure, self._inset(figure, MARGINS))
        figure.add_axes(self)
        self._permanent = set(self.get_children())
        for axis in (self.xaxis, self.yaxis):
            axis.set_zorder(-math.inf)
        self._watch([*self._permanent, figure.patch])
        self.axis_settings, self.needs_full_draw = [], False

    def wipe(self) -> None:
        """Behave as new axes would, apart from the axis settings."""
        for artist in self.get_children():
            if artist not in self._permanent:
                artist.remove()
            elif isinstance(artist, Text):
                artist.set_text("")
        self.containers.clear()
        self.set_prop_cycle(None)
        self.relim()
        self.viewLim.intervalx = _blank_limits(self.get_xscale())
        self.viewLim.intervaly = _blank_limits(self.get_yscale())
        self.set_autoscale_on(True)
        self.axis_settings, self.needs_full_draw = [], False

    def watch_calls(self, on: bool) -> None:
        """On while the lab's function runs."""
        self._depth = 0 if on else 1

    def foreground(self) -> list[Artist]:
        """Everything but the backdrop, in the order that matplotlib draws it."""
        hidden: set[Artist] = {self.patch, self.xaxis, self.yaxis}
        if not (self.axison and self.get_frame_on()):
            hidden.update(self.spines.values())
        shown = (a for a in self.get_children() if a not in hidden and not a.get_animated())
        return sorted(shown, key=lambda artist: artist.get_zorder())

    def set_axis_off(self) -> None:
        """As `Axes.set_axis_off`, and the picture takes the room that the ticks had."""
        super().set_axis_off()
        self.set_position(self._inset(self.figure, _MARGINS_WITHOUT_AXES))

    def __setattr__(self, name: str, value: object) -> None:
        if not self._depth and name[0] != "_" and name not in _BOOKKEEPING:
            self.needs_full_draw = True
        super().__setattr__(name, value)

    def _inset(self, figure: Any, margins: list[list[float]]) -> Bbox:
        return Bbox(self.cell.get_points() + margins / figure.get_size_inches())

    def _watch(self, artists: list[Artist]) -> None:
        for artist in artists:
            for part in artist.findobj():
                part.stale_callback = self._notice_change

    def _notice_change(self, *_: object) -> None:
        if not self._in_axis_setting:
            self.needs_full_draw = True

    def _record(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if name == "set_title":  # its words are foreground, but its style would outlive a wipe
            args, kwargs = args[1:], kwargs | {"label": ""}
        with np.printoptions(precision=17, threshold=2**31):
            self.axis_settings.append(f"{name} {args} {kwargs}")
        # An object that prints as its address may have changed, or be another at the same address.
        self.needs_full_draw |= " at 0x" in self.axis_settings[-1]


def _blank_limits(scale: str) -> tuple[float, float]:
    return (0, 1) if scale == "linear" else (0.1, 0.9)


def _watched(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    is_setting = name in _AXIS_SETTINGS.split()
    changes_axis = is_setting or name in _LIMITS.split()
    is_getter = name.startswith("get_")
    is_known = changes_axis or is_getter or name in vars(Axes) or name in _FOREGROUND.split()

    @wraps(method)
    def call(panel: Panel, *args: Any, **kwargs: Any) -> Any:
        depth, in_setting = panel._depth, panel._in_axis_setting
        if in_setting or (depth and not changes_axis):
            return method(panel, *args, **kwargs)
        if is_setting:
            panel._record(name, args, kwargs)
        panel._depth, panel._in_axis_setting = depth + 1, changes_axis
        try:
            result = method(panel, *args, **kwargs)
            if is_setting:
                panel._watch(_artists_in(result))
            elif not is_known or (is_getter and _artists_in(result)):
                panel.needs_full_draw = True
            return result
        finally:
            panel._depth, panel._in_axis_setting = depth, in_setting

    return call


def _artists_in(result: object) -> list[Artist]:
    items = flatten([result], lambda item: not isinstance(item, list | tuple))
    return [item for item in items if isinstance(item, Artist)]


def _watched_axis(name: str) -> property:
    """An axis has ticks, locators and formatters that can be edited without a sign."""

    def get(panel: Panel) -> Any:
        if not panel._depth:
            panel.needs_full_draw = True
        return vars(panel)[name]

    return property(get, lambda panel, axis: vars(panel).update({name: axis}))


for _name in ("xaxis", "yaxis"):
    setattr(Panel, _name, _watched_axis(_name))
for _name, _method in inspect.getmembers(Panel, inspect.isfunction):
    if hasattr(Axes, _name) and _name[0] != "_" and _name not in _UNWATCHED:
        setattr(Panel, _name, _watched(_name, _method))
