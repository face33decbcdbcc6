"""Keep flyers above a ground, by climbing early and gently."""

from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.cache import memoized
from .ground import Ground

_CELLS = 192
# The metres that the airway rises for each metre toward a cliff.
_CLIMB = 0.8


def at_least(values: Array, least: Any, softness: float) -> Array:
    """The larger of the two, without a kink. Values more than `softness` above stay as they are."""
    over = values - least
    return np.asarray(
        np.maximum(values, least) + np.maximum(softness - np.abs(over), 0) ** 2 / (4 * softness)
    )


class Airway:
    """A smooth field of heights just over a ground."""

    def __init__(self, ground: Ground) -> None:
        self._low, self._cell = (
            ground.low,
            np.maximum(ground.high - ground.low, 1e-6) / (_CELLS - 1),
        )
        places = self._low + np.indices((_CELLS, _CELLS)).reshape(2, -1).T * self._cell
        heights = ground.heights(places, -1e6).reshape(_CELLS, _CELLS)
        self._raise_to_thin_rises(heights, ground)
        for cell in self._cell.tolist():
            ramp = (_CLIMB * cell * np.arange(_CELLS))[:, None]
            ahead = np.maximum.accumulate((heights - ramp)[::-1])[::-1] + ramp
            heights = np.maximum(np.maximum.accumulate(heights + ramp) - ramp, ahead)
            for mix in (np.max, np.max, np.mean, np.mean):
                padded = np.pad(heights, ((1, 1), (0, 0)), "edge")
                heights = mix([padded[:-2], heights, padded[2:]], axis=0)
            heights = heights.T
        self._heights = heights

    def _raise_to_thin_rises(self, heights: Array, ground: Ground) -> None:
        """A wall or a mast may stand between the cells' points."""
        points = ground.edge_points(float(self._cell.max()))
        cells = np.rint((points[:, :2] - self._low) / self._cell).clip(0, _CELLS - 1).astype(int)
        around = np.lib.stride_tricks.sliding_window_view(np.pad(heights, 1, "edge"), (3, 3))
        is_missed = points[:, 2] > around.max((2, 3))[tuple(cells.T)]
        points, cells = points[is_missed], cells[is_missed]
        # The side of a deck is over the ground, and no part of it.
        beside = [(1, 1, 0), (1, -1, 0), (-1, 1, 0), (-1, -1, 0)]
        tops = np.max([ground.heights(points + 1e-3 * np.array(e), -1e6) for e in beside], axis=0)
        np.maximum.at(heights, tuple(cells.T), np.minimum(points[:, 2], tops))

    def heights(self, points: Array) -> Array:
        """Its (n,) heights at (n, 3) points."""
        place = ((points[:, :2] - self._low) / self._cell).clip(0, _CELLS - 1.001)
        (x, y), (u, v), field = place.astype(np.intp).T, (place % 1).T, self._heights
        near, far = (field[x + side, y] * (1 - v) + field[x + side, y + 1] * v for side in (0, 1))
        return np.asarray(near + (far - near) * u)


@memoized()
def airway_over(ground: Ground) -> Airway:
    return Airway(ground)
