"""A grid of colours. `imshow` resamples with a care that costs ten times as long."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.transforms import Bbox
from PIL import Image


class Heatmap(Artist):
    def __init__(self, colours: Any, extent: tuple[float, ...], smooth: bool) -> None:
        """`colours` is RGBA bytes, top row first; `extent` is left, right, bottom, top."""
        super().__init__()
        self._colours, self._smooth = colours, smooth
        self._corners = np.reshape(extent, (2, 2)).T

    def draw(self, renderer: Any) -> None:
        box = Bbox(self.get_transform().transform(self._corners).round())
        clip = self.get_clip_box()
        shown = Bbox.intersection(box, Bbox(clip.get_points().round())) if clip else box
        if shown is None or min(shown.size) < 1:
            return
        # The renderer counts rows from the bottom.
        colours = self._colours[:: -1 if box.height > 0 else 1, :: 1 if box.width > 0 else -1]
        image = Image.fromarray(np.ascontiguousarray(colours))
        source = (shown.get_points() - box.min) / np.abs(box.size) * image.size
        resampling = Image.Resampling.BILINEAR if self._smooth else Image.Resampling.NEAREST
        image = image.resize((round(shown.width), round(shown.height)), resampling, (*source.flat,))
        renderer.draw_image(renderer.new_gc(), shown.x0, shown.y0, np.array(image))
