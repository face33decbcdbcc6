"""Images as plain arrays."""

import zlib
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.cache import memoized
from ...core.base.digest import digest, without_defaults
from ...core.base.errors import MusterError
from ...core.formats import exif
from ...core.formats.colors import srgb_to_linear
from ...core.model.sources import Picture

# Pictures are averaged down to about this many pixels a side.
PICTURE_SIZE = 768


def reading_of(image: Any) -> dict[str, Any]:
    """The settings by which Blender turns an image's file into pixels, unless at their default."""
    return without_defaults(
        colorspace=(image.colorspace_settings.name, "sRGB"),
        alpha_mode=(image.alpha_mode, "STRAIGHT"),
        source=(image.source, "FILE"),
    )


class _Packed:
    """An image that its packed file and its settings decide."""

    def __init__(self, image: Any) -> None:
        self.image = image
        self.key = digest("picture", zlib.crc32(image.packed_file.data), reading_of(image))


@memoized()
def _decoded(packed: _Packed) -> Picture:
    turn = exif.orientation(packed.image.packed_file.data)
    return Picture(exif.upright(pixels_of(packed.image), turn), packed.key)


def read_picture(image: Any) -> Picture:
    """An image's pixels, averaged down."""
    if image.packed_file and not image.is_dirty:
        return _decoded(_Packed(image))
    return Picture(pixels_of(image))


def pixels_of(image: Any, most: int = PICTURE_SIZE) -> Array:
    """(height, width, 4) linear RGBA, bottom row first."""
    width, height = image.size
    if not width * height:
        raise MusterError(f"the image {image.name!r} cannot be read")
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    block = min(-(-max(width, height) // most), width, height)
    pixels = pixels[: height // block * block, : width // block * block]
    pixels = pixels.reshape(height // block, block, width // block, block, -1).mean((1, 3))
    rgba = np.ones((*pixels.shape[:2], 4), np.float32)
    rgba[..., : 4 if image.channels == 4 else 3] = pixels
    if not image.is_float and image.colorspace_settings.name == "sRGB":
        rgba[..., :3] = srgb_to_linear(rgba[..., :3])
    return rgba
