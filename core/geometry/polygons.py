"""Which points a closed line in the plane goes round."""

import numpy as np

from ..base.arrays import Array


def within(loop: Array, points: Array) -> Array:
    """An (m,) mask of the (m, 2) points inside a (k, 2) outline, by counting crossings."""
    inside, (x, y) = np.zeros(len(points), bool), points.T
    for (ax, ay), (bx, by) in zip(loop.tolist(), np.roll(loop, 1, axis=0).tolist(), strict=True):
        if ay != by:
            inside ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
    return inside
