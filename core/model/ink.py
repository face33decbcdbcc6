"""Flat art as the pixels that a renderer drew."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from ..base.arrays import Array
from ..base.cache import Identified
from ..base.errors import MusterError

MOST_PIXELS = 16_000_000


@dataclass(frozen=True)
class Ink(Identified):
    """(h, w) masks and their (h, w, 3) sRGB bytes, bottom row first."""

    colors: Array
    shown: Array
    # Where it is inked without its strokes, where strokes show, and a thin line along those.
    filled: Array
    stroked: Array
    middle: Array
    # In a text, a pixel's red and green are the number of its row in these `letter_numbers`.
    letters: Array | None = None

    def arrays(self) -> dict[str, Array]:
        """Few enough numbers to store in a preset."""
        masks = np.dstack([getattr(self, each.name) for each in fields(self)[1:5]])
        pixels = np.dstack((self.colors, np.packbits(masks, axis=2)))
        packed = np.frombuffer(zlib.compress(pixels.tobytes()), np.uint8)
        return {"pixels": packed, "shape": np.array(self.shown.shape, np.int64)}

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array]) -> "Ink":
        try:
            data = zlib.decompressobj().decompress(arrays["pixels"].tobytes(), 4 * MOST_PIXELS)
            height, width = arrays["shape"]
            pixels = np.frombuffer(data, np.uint8).reshape(height, width, 4)
        except (zlib.error, ValueError):
            raise MusterError("the stored picture is damaged") from None
        shown, filled, stroked, middle = (pixels[..., 3] & (128 >> bit) > 0 for bit in range(4))
        return Ink(pixels[..., :3], shown, filled, stroked, middle)
