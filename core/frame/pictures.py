"""Look up an image at the units' places."""

from functools import partial

import numpy as np

from ..base.arrays import Array, lerp
from ..base.blocks import by_rows
from ..model.sources import Picture


def looked_up(picture: Picture, across: Array, up: Array) -> Array:
    """(n, 4) RGBA at (n,) places, where its longer side goes from -1 to 1. Beyond, it is clear."""
    height, width = picture.pixels.shape[:2]
    return np.asarray(by_rows(partial(_blended, picture.channels, height, width), across, up)[0])


def _blended(channels: Array, height: int, width: int, across: Array, up: Array) -> tuple[Array]:
    half, inside, cells = max(height, width) / 2, np.ones(len(across), bool), []
    for values, size in ((across, width), (up, height)):
        place = (values * half).astype(np.float32) + (size - 1) / 2
        inside &= np.abs(place - (size - 1) / 2) <= size / 2 + 1e-3
        place = place.clip(0, size - 1)
        low = np.minimum(place.astype(np.intp), max(size - 2, 0))
        cells.append((low, np.subtract(place, low, dtype=np.float32), int(size > 1)))
    (x, right, beside), (y, high, above) = cells
    first = y * width + x
    rows = [
        lerp(channels.take(at, axis=1).T, channels.take(at + beside, axis=1).T, right)
        for at in (first, first + above * width)
    ]
    colors = lerp(rows[0], rows[1], high)
    colors[:, 3] *= inside
    return (colors,)


def thrown(picture: Picture, projection: Array, positions: Array) -> Array:
    """(n, 4) RGBA at (n, 3) positions. `projection` is (4, 4), and leads into the picture."""
    across, up, _, depth = projection[:, :3] @ positions.T + projection[:, 3:]
    ahead = depth > 1e-9
    depth = np.where(ahead, depth, 1)
    return looked_up(picture, np.where(ahead, across / depth, 9), up / depth)
