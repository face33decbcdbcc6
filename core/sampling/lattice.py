"""An exact number of points on a square grid that fills a flat shape."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Array, columns, lengths
from ..base.errors import MusterError

# Cells that may be looked at in one grid, and in all grids that are tried for a better fit.
_MOST_CELLS = 20_000_000
_TRIED_CELLS = 2_000_000

Covers = Callable[[Array], Array]


def _cells(covers: Covers, low: Array, high: Array, pitch: float) -> Array:
    """The (n, 3) middles of the cells that the shape covers, of a grid about the box's middle."""
    sizes = np.maximum(np.round((high - low)[:2] / pitch), 1)
    if sizes.prod() > _MOST_CELLS:
        raise MusterError("the shape is too thin for a grid of so many slots")
    x, y = (
        (low[axis] + high[axis]) / 2 + (np.arange(size) - (size - 1) / 2) * pitch
        for axis, size in enumerate(sizes)
    )
    points = columns(np.repeat(x, len(y)), np.tile(y, len(x)), 0)
    return np.asarray(points[covers(points)])


def on_grid(covers: Covers, low: Array, high: Array, area: float, count: int) -> Array:
    """(count, 3) points of one grid. `covers` masks the (n, 3) points that are on the shape."""
    pitch, (width, height) = np.sqrt(area / count), (high - low)[:2]
    tries = int(np.clip(_TRIED_CELLS * pitch**2 / (width * height), 4, 80))
    # A whole number of columns comes first, because pixel art fits one exactly.
    whole = width / np.maximum(np.round(width / pitch) + np.arange(-1, 3), 1)
    pitches = [*whole, *np.linspace(1.05, 0.9, tries) * pitch]
    best = None
    while best is None:
        for pitch in pitches:
            points = _cells(covers, low, high, pitch)
            if count <= len(points) < (np.inf if best is None else len(best[0])):
                best = points, pitch
        pitches = [min(pitches) * share for share in (0.97, 0.94, 0.9)]
    points, pitch = best
    # The cells that the shape covers least go, and of equal ones the outermost.
    steps = np.linspace(-0.4, 0.4, 3) * pitch
    cover = sum(covers(points + np.array([x, y, 0])).astype(np.int8) for x in steps for y in steps)
    order = np.lexsort((lengths(points - (low + high) / 2), -np.asarray(cover)))
    return np.asarray(points[np.sort(order[:count])])
