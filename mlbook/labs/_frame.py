"""One picture of a lab, and its encodings."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """A lab at one setting: `pixels` (height × width × RGBA) and the `readout` under them.

    `axes_reused` is true if the axes of the frame before served again, which makes it quick.
    """

    pixels: NDArray[np.uint8]
    readout: str
    axes_reused: bool = False

    def image(self) -> Image.Image:
        """The pixels as a Pillow image."""
        height, width, _ = self.pixels.shape
        return Image.frombuffer("RGBX", (width, height), self.pixels, "raw", "RGBX", 0, 1)

    def _jpeg_url(self) -> str:
        """Ten times quicker to write than PNG. Full colour resolution keeps thin lines sharp."""
        file = io.BytesIO()
        self.image().save(file, "JPEG", quality=92, subsampling=0)
        return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"

    def _repr_png_(self) -> bytes:
        """With a palette, to keep notebooks small."""
        file = io.BytesIO()
        colours = self.image().convert("RGB")
        colours.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
            file, "PNG"
        )
        return file.getvalue()
