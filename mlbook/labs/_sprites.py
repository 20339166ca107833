"""Legends, texts and spines are slow to draw and mostly repeat, so they are kept as pixels."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import Collection, PathCollection
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.spines import Spine
from matplotlib.text import Text

_MOST_LEGENDS, _MOST_SPRITES = 16, 200

_LOOKS = {
    Line2D: "color alpha linestyle linewidth marker markersize fillstyle markerfacecolor "
    "markeredgecolor markeredgewidth",
    Patch: "facecolor edgecolor alpha linestyle linewidth hatch",
    PathCollection: "facecolor edgecolor alpha linewidth hatch sizes paths array",
    Collection: "facecolor edgecolor alpha linestyle linewidth hatch array",
}

_Sprite = tuple[int, int, Any]


class Sprites:
    """The legends and the ready-drawn lettering of one panel."""

    def __init__(self) -> None:
        self._legends: dict[str, Legend] = {}
        self._drawn: dict[Hashable, _Sprite | None] = {}

    def legend(
        self, handles: Sequence[Any], wording: object, build: Callable[[], Legend]
    ) -> Legend:
        """The legend from an earlier frame if it would look the same, else a new one."""
        looks = [_look(handle) for handle in handles]
        if None in looks:
            return build()
        key = repr((looks, wording))
        if key not in self._legends:
            _remember(self._legends, key, build(), _MOST_LEGENDS)
        return self._legends[key]

    def draw(self, artist: Artist, renderer: RendererAgg) -> None:
        key = self._key(artist)
        if key is None or key not in self._drawn:
            # Lettering earns a sprite by turning up twice; a running number never does.
            artist.draw(renderer)
            if key is not None:
                _remember(self._drawn, key, None, _MOST_SPRITES)
            return
        sprite = self._drawn[key] = self._drawn[key] or _cut_out(artist, renderer)
        renderer.draw_image(renderer.new_gc(), *sprite)

    def forget_pixels(self) -> None:
        self._drawn.clear()

    def _key(self, artist: Artist) -> Hashable | None:
        if type(artist) is Text:
            return _text_key(artist)
        if isinstance(artist, Spine):
            return artist  # a change to one repaints the backdrop, which forgets these pixels
        if isinstance(artist, Legend):
            for key, legend in self._legends.items():
                if legend is artist:
                    lettering = (*legend.get_texts(), legend.get_title())
                    return key, *((text.get_text(), repr(text.get_color())) for text in lettering)
        return None


def _look(handle: object) -> list[object] | None:
    for kind, properties in _LOOKS.items():
        if isinstance(handle, kind):
            values = [getattr(handle, f"get_{name}")() for name in properties.split()]
            plain = [
                value.tobytes() if isinstance(value, np.ndarray) else value for value in values
            ]
            # Every custom dash pattern reports its line style as "--".
            return [kind, plain, getattr(handle, "_unscaled_dash_pattern", None)]
    return None


def _text_key(text: Text) -> Hashable | None:
    if not text.get_text() or text.get_bbox_patch() or text.get_path_effects() or text.get_wrap():
        return None
    place = text.get_transform().transform(text.get_unitless_position()).tobytes()
    placing = text.get_horizontalalignment(), text.get_verticalalignment(), text.get_rotation()
    ink = repr(text.get_color()), text.get_alpha(), text.get_clip_on()
    return text.get_text(), hash(text.get_fontproperties()), place, placing, ink


def _cut_out(artist: Artist, like: RendererAgg) -> _Sprite:
    """Draw on a clear sheet and crop. `draw_image` counts rows from the bottom."""
    sheet = RendererAgg(like.width, like.height, like.dpi)
    artist.draw(sheet)
    pixels = np.asarray(sheet.buffer_rgba())[::-1]
    rows = np.flatnonzero(pixels[..., 3].any(axis=1))
    if len(rows) == 0:
        return 0, 0, pixels[:1, :1].copy()
    band = pixels[rows[0] : rows[-1] + 1]
    columns = np.flatnonzero(band[..., 3].any(axis=0))
    return columns[0], rows[0], band[:, columns[0] : columns[-1] + 1].copy()


def _remember(store: dict[Any, Any], key: Hashable, value: object, most: int) -> None:
    if len(store) >= most:
        del store[next(iter(store))]
    store[key] = value
