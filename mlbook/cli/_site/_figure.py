"""A lab as HTML: plain inputs, a picture and a read-out. web/labs.js joins them up."""

import json
from html import escape

from mlbook.cli._site._grid import Dial, Grid, Position
from mlbook.labs._controls import Choice, Player, Points, Toggle
from mlbook.labs._lab import Lab


def frame_name(position: Position) -> str:
    return f"at-{'-'.join(map(str, position))}.webp"


def figure(
    lab: Lab, grid: Grid, address: str, readouts: dict[Position, str], shape: tuple[int, ...]
) -> str:
    start = tuple(dial.start for dial in grid.dials)
    frames = {frame_name(position): readout for position, readout in readouts.items()}
    inputs = "".join(map(_input, grid.dials)) + '<button type="reset">Reset</button>'
    height, width = shape
    caption = _caption(lab, grid)
    return (
        f'<figure class="mlbook-lab" id="lab-{lab.function.__name__}" '
        f'data-folder="{escape(address)}" data-frames="{_as_attribute(frames)}">'
        + f'<form autocomplete="off">{inputs}</form>'
        * bool(grid.dials)
        + f'<div class="mlbook-picture"><img src="{escape(address + frame_name(start))}" '
        f'alt="{escape(lab.alt)}" width="{width}" height="{height}" loading="lazy"></div>'
        f'<p class="mlbook-readout" aria-live="polite">{escape(readouts[start])}</p>'
        + f"<figcaption>{escape(caption)}</figcaption>" * bool(caption)
        + "</figure>"
    )


def _input(dial: Dial) -> str:
    label = f"<span>{escape(dial.control.label)}</span>"
    texts = [dial.control._text(value) for value in dial.values]
    if isinstance(dial.control, Toggle):
        return f'<label><input type="checkbox"{" checked" * dial.start}>{label}</label>'
    if isinstance(dial.control, Choice):
        options = "".join(
            f'<option value="{index}"{" selected" * (index == dial.start)}>{escape(text)}</option>'
            for index, text in enumerate(texts)
        )
        return f"<label>{label}<select>{options}</select></label>"
    now = escape(texts[dial.start])
    return (
        f'<label class="mlbook-slider">{label}<input type="range" max="{len(texts) - 1}" '
        f'value="{dial.start}" aria-valuetext="{now}" data-texts="{_as_attribute(texts)}">'
        f'<span aria-hidden="true" style="min-width: {max(map(len, texts))}ch">{now}</span></label>'
    )


def _caption(lab: Lab, grid: Grid) -> str:
    sentences = []
    for name, control in lab.controls.items():
        if isinstance(control, Player):
            sentences.append("Live training needs the notebook; here a slider picks a few moments.")
        elif isinstance(control, Points):
            has_slider = any(dial.name == name for dial in grid.dials)
            here = "here you slide it instead" if has_slider else "here there are no handles"
            sentences.append(f"Dragging “{control.label}” needs the notebook; {here}.")
    if any(getattr(dial.control, "_drag", None) for dial in grid.dials):
        sentences.append("Dragging in the picture needs the notebook; here use the slider.")
    if grid.freedom < len(grid.dials):
        sentences.append(
            f"Only {grid.freedom} controls can leave their start at once, so moving one more "
            "sends another back. The notebook has no such limit."
        )
    return " ".join(sentences)


def _as_attribute(value: object) -> str:
    return escape(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
