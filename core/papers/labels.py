"""Put a label beside each dot, clear of all other labels and dots."""

import math
from functools import cache

import numpy as np

from ..base.arrays import Array

# Cells to a point, and the points that a label may be from its dot.
_FINE, _FARTHEST = 2, 70
# Of more dots than this, a label that is not right beside its dot names nobody.
MOST_DOTS = 1500


@cache
def _offsets() -> Array:
    """(k, 2) from a dot to the nearest point of its label, nearest first, and then to the right."""
    radii = [*np.arange(1.0, 12, 1.5), *range(12, _FARTHEST, 3)]
    turns = [0, 4, -2, 2, -1, -3, 1, 3]
    rings = [
        (radius, turn * math.pi / 4 + late * math.pi / 8)
        for radius in radii
        for late in range(1 + (radius > 5))
        for turn in turns
    ]
    return np.array([(r * math.cos(angle), r * math.sin(angle)) for r, angle in rings])


def placed(dots: Array, radius: float, sizes: Array, box: Array, near: bool = False) -> Array:
    """The (n, 2) top left corners of labels of (n, 2) sizes, within a (2, 2) box of two corners.

    NaN where there is no room, or if they must be `near`, none right beside the dot.
    """
    taken = np.zeros(np.ceil((box[1] - box[0]) * _FINE).astype(int) + 1, bool)

    def cells(low: Array, high: Array) -> Array:
        edges = np.c_[np.floor((low - box[0]) * _FINE), np.ceil((high - box[0]) * _FINE)]
        return np.asarray(edges.astype(int))

    for left, top, right, bottom in cells(dots - radius, dots + radius).clip(0).tolist():
        taken[left:right, top:bottom] = True
    corners, reach = np.full((len(dots), 2), np.nan), np.linalg.norm(_offsets(), axis=1)[:, None]
    ways, waiting = _offsets() / reach, list(range(len(dots)))
    # All try the near places before any takes a far one.
    for tried in np.split(np.arange(len(ways)), [8, 40])[: 1 if near else None]:
        away = ways[tried] * (reach[tried] + radius)
        for at in waiting:
            lows = dots[at] + away + ((2 * ways[tried]).clip(-1, 1) - 1) / 2 * sizes[at]
            lows = lows[((lows >= box[0]) & (lows + sizes[at] <= box[1])).all(1)]
            for low, edges in zip(lows, cells(lows, lows + sizes[at]).tolist(), strict=True):
                if not (spot := taken[edges[0] : edges[2], edges[1] : edges[3]]).any():
                    spot[:], corners[at] = True, low
                    break
        waiting = [at for at in waiting if np.isnan(corners[at, 0])]
    return corners
