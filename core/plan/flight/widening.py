"""Open up the layers over the pads before drones leave them, and close them once all are back.

They may stand right on their distance, where no detour has room. Scaling brings no two nearer.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, lengths, smoothstep
from ...base.cache import memoized
from ...geometry.neighbors import closest_pair
from ...model.slots import Slots
from .airspace import Airspace

# In distances: places nearer than the first are opened up to the second.
TIGHT, _OPEN = 1.08, 1.15
# Of the limits on speed and acceleration. The rest is for detours and behaviors.
_EFFORT = 0.3
# The most of a morph that it takes.
MOST_WIDENING = 0.25


class LayerWidening(NamedTuple):
    """Level growth by a share about a (3,) middle, in so many seconds."""

    middle: Array
    growth: float
    seconds: float

    def of(self, positions: Array, progress: Array | float) -> Array:
        """(n, 3) positions, opened by one share or by (n,) shares of the time."""
        outward = (positions - self.middle) * (1, 1, 0)
        return np.asarray(positions + (outward.T * (self.growth * smoothstep(progress))).T)


@memoized()
def widening_of(
    places: Slots, airspace: Airspace, speed: float, acceleration: float
) -> LayerWidening | None:
    """None if the places have room enough, or the fence has none."""
    gap = closest_pair(places.positions)[0] * airspace.scale / airspace.distance
    if not 0.99 < gap < TIGHT:
        return None
    widening = LayerWidening(places.middle, _OPEN / gap - 1, 1.0)
    before, after = map(airspace.in_world, (places.positions, widening.of(places.positions, 1.0)))
    if airspace.room(after)[0].min() < 0:
        return None
    way = float(lengths(after - before).max()) / _EFFORT
    needed = (1.5 * way / (speed or np.inf), math.sqrt(6 * way / (acceleration or np.inf)))
    return widening._replace(seconds=max(2.0, *needed))
