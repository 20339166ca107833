"""A lab on screen: its controls above, its picture and read-out below."""

import asyncio
import base64
import html
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import ipywidgets

from mlbook._display import display_with_still
from mlbook.labs import _widgets
from mlbook.labs._canvas import LOCK, PAGE_WIDTH, Canvas
from mlbook.labs._controls import Control
from mlbook.labs._dragging import Handle, handles_of
from mlbook.labs._frame import Frame

_STILL_WIDTH = PAGE_WIDTH * 3 // 2


class View:
    def __init__(
        self,
        controls: dict[str, Control],
        alt: str,
        render: Callable[[dict[str, Any], int], Frame],
        canvas: Canvas,
    ) -> None:
        self._controls, self._alt, self._render, self._canvas = controls, alt, render, canvas
        self._holding = False
        self._handles: list[Handle] = []
        self.inputs = {name: _widgets.input_for(control) for name, control in controls.items()}
        self._players = [w for w in self.inputs.values() if isinstance(w, _widgets.PlayerButtons)]
        self.picture = _widgets.Picture(alt=alt, device_width=_STILL_WIDTH)
        self.reset_button = ipywidgets.Button(description="Reset", tooltip="Back to the start")
        self.reset_button.add_class("mlbook-reset")
        bar = ipywidgets.HBox([*self.inputs.values(), self.reset_button]).add_class(
            "mlbook-controls"
        )
        self._box = ipywidgets.VBox([bar, self.picture]).add_class("mlbook-lab")

        for widget in self.inputs.values():
            widget.observe(self._on_input, "value")
        self.picture.observe(lambda _: self._redraw(), "device_width")
        self.picture.on_msg(self._on_drag)
        self.reset_button.on_click(self._reset)

    def display(self, name: str) -> None:
        frame = self._redraw()
        readout = self.picture.readout
        still = {"text/plain": f"{self._alt}\n{readout}", "text/html": ""}
        if frame is not None:
            still["image/png"] = png = base64.b64encode(frame._repr_png_()).decode()
            still["text/html"] = (
                f'<img src="data:image/png;base64,{png}" alt="{html.escape(self._alt)}" '
                f'width="{PAGE_WIDTH}" style="max-width: 100%">'
            )
        labels = ", ".join(control.label for control in self._controls.values())
        invitation = f"A still picture. Choose Run ▸ Run All Cells to move: {labels}." * bool(
            labels
        )
        # MathJax leaves <pre> alone, so dollar signs in a read-out stay dollar signs.
        still["text/html"] += (
            '<pre style="font-family: inherit; white-space: pre-wrap">'
            f"{html.escape(readout)}\n<i>{html.escape(invitation)}</i></pre>"
        )
        display_with_still(self._box, still, kind="lab", name=name)

    def close(self) -> None:
        for player in self._players:
            player.playing = False
        _widgets.close_with_parts(self._box)

    def _on_input(self, change: dict[str, Any]) -> None:
        if self._holding:
            return
        with self._one_redraw():
            if change["owner"] not in self._players:
                for player in self._players:
                    player.rewind()

    def _reset(self, _: object) -> None:
        with self._one_redraw():
            for player in self._players:
                player.stop()
            for name, widget in self.inputs.items():
                widget.value = self._controls[name].default

    @contextmanager
    def _one_redraw(self) -> Iterator[None]:
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        _after_replying(self._redraw)

    def _on_drag(self, _: object, move: dict[str, Any], __: object) -> None:
        # Answering first lets the browser have its next move ready when this frame is done.
        self.picture.send("ready")
        with LOCK:
            handle = self._handles[move["handle"]]
            widget = self.inputs[handle.name]
            widget.value = handle.moved(widget.value, move.get("to"), move.get("by"))

    def _redraw(self) -> Frame | None:
        settings = {name: widget.value for name, widget in self.inputs.items()}
        with LOCK, self.picture.hold_sync():
            try:
                frame = self._render(settings, self.picture.device_width)
            except Exception as error:
                self.picture.readout, self.picture.failed = _explain(error), True
                return None
            else:
                self._handles = handles_of(self._controls, self._canvas.panels)
                self.picture.source = frame._jpeg_url()
                self.picture.readout, self.picture.failed = frame.readout, False
                return frame
            finally:
                self.picture.handles = [h.place(settings[h.name]) for h in self._handles]


def _after_replying(work: Callable[[], object]) -> None:
    """A slider sends its next value only when the last was handled. If the kernel says so before
    it draws, that value travels meanwhile, and a drag shows a third more frames.
    """
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:  # no kernel, so nobody waits for a reply
        work()
    else:
        loop.call_soon(work)


def _explain(error: Exception) -> str:
    """The error, and the line of the lab's own function that led to it."""
    calls = traceback.extract_tb(error.__traceback__)
    inside = [after for call, after in pairwise(calls) if call.name == "drawing"]
    place = f"\nLine {inside[-1].lineno}: {inside[-1].line}" if inside else ""
    return f"{type(error).__name__}: {error}{place}"
