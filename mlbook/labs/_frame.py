"""One picture of a lab, and its encodings."""

import base64
import io
from dataclasses import dataclass

from PIL import Image

from mlbook.labs._canvas import Pixels


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """A lab at one setting: `pixels` (height × width × RGBA) and the `readout` under them."""

    pixels: Pixels
    readout: str

    def _image(self) -> Image.Image:
        height, width, _ = self.pixels.shape
        return Image.frombuffer("RGBX", (width, height), self.pixels, "raw", "RGBX", 0, 1)

    def _jpeg_url(self) -> str:
        """Ten times quicker to write than PNG. Full colour resolution keeps thin lines sharp."""
        file = io.BytesIO()
        self._image().save(file, "JPEG", quality=92, subsampling=0)
        return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"

    def _repr_png_(self) -> bytes:
        """With a palette, to keep notebooks small."""
        file = io.BytesIO()
        colours = self._image().convert("RGB")
        colours.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
            file, "PNG"
        )
        return file.getvalue()
