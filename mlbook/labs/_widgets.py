"""The widgets behind a lab. Every input has a `value`, which is its control's setting."""

import html
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from mlbook.labs._controls import Choice, Control, Player, Points, Slider, Toggle

_WEB = Path(__file__).with_name("web")
_MOST_LETTERS_ON_BUTTONS = 32


def _source(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


class Picture(anywidget.AnyWidget):
    """An image with alt text, drag handles over it and a read-out under it."""

    _esm, _css = _source("picture.js"), _source("lab.css")

    source = traitlets.Unicode().tag(sync=True)
    alt = traitlets.Unicode().tag(sync=True)
    readout = traitlets.Unicode().tag(sync=True)
    failed = traitlets.Bool().tag(sync=True)
    handles = traitlets.List[Any]().tag(sync=True)
    device_width = traitlets.Int().tag(sync=True)


class PlayerButtons(anywidget.AnyWidget):
    """The browser asks for each tick, so nothing runs once these buttons have left the page."""

    _esm = _source("player.js")

    label = traitlets.Unicode().tag(sync=True)
    playing = traitlets.Bool().tag(sync=True)
    value = traitlets.Int()

    def __init__(self, control: Player) -> None:
        super().__init__(label=control.label, value=control.default)
        self._rest, self.last, self._resting = control.default, control.last, True
        self.on_msg(lambda _, command, __: self.press(command))

    def press(self, command: str) -> None:
        if command == "tick":
            self.send("ready")
            if self.playing:
                self._go_to(self.value + 1)
        elif command == "play":
            self.playing = True
            if self._resting or self.value == self.last:
                self._go_to(0)
        else:
            self.playing = False
            self._go_to({"pause": self.value, "step": self.value + 1, "restart": 0}[command])

    def rewind(self) -> None:
        self._resting = not self.playing
        self.value = self._rest if self._resting else 0

    def stop(self) -> None:
        self.playing = False
        self.rewind()

    def _go_to(self, tick: int) -> None:
        self._resting = False
        self.playing &= tick < self.last
        self.value = min(tick, self.last)


class DragHint(ipywidgets.Box):
    """Says what can be dragged, and holds where it is."""

    value = traitlets.Any()


def input_for(control: Control) -> ipywidgets.Widget:
    if isinstance(control, Player):
        return PlayerButtons(control)
    if isinstance(control, Points):
        hint = f"Drag <b>{html.escape(control.label)}</b>, or click a ring and use the arrow keys"
        return DragHint([ipywidgets.HTML(hint)], value=control.default).add_class("mlbook-hint")
    shared = {"description": control.label, "value": control.default}
    if isinstance(control, Toggle):
        return ipywidgets.Checkbox(indent=False, **shared)
    assert isinstance(control, Slider | Choice)
    options = [(control.text(value), value) for value in control.values]
    if isinstance(control, Slider):
        return ipywidgets.SelectionSlider(options=options, **shared)
    if sum(len(text) + 3 for text, _ in options) <= _MOST_LETTERS_ON_BUTTONS:
        return ipywidgets.ToggleButtons(options=options, **shared)
    return ipywidgets.Dropdown(options=options, **shared)


def close_with_parts(widget: ipywidgets.Widget) -> None:
    """ipywidgets keeps every widget alive until it is closed, layouts and styles included."""
    for child in getattr(widget, "children", ()):
        close_with_parts(child)
    for part in ("layout", "style"):
        if hasattr(widget, part):
            getattr(widget, part).close()
    widget.close()
