"""The ways into a cue of units with a turn radius, where the formation stands."""

from typing import Any

import numpy as np

from ...base.arrays import Array, columns, lerp, spread
from ...geometry.arcs import Arcs

# In radii: a slot that is no farther aside is reached straight ahead, or in reverse.
_IN_LINE = 1e-3


class Drive:
    """Each unit sets off to the front, and comes round to arrive so."""

    def __init__(self, old: Array, new: Array, radius: float) -> None:
        """Between two sets of (n, 3) places."""
        self._old, self._new = old, new
        starts, ends = (columns(*each.T[:2], -np.pi / 2) for each in (old, new))
        self._arcs = Arcs.between(starts, ends, radius).shortest()
        self._curves = np.abs(new[:, 0] - old[:, 0]) > _IN_LINE * radius

    def __call__(self, old: Array, new: Array, share: Any, units: Any = slice(None)) -> Array:
        """(n, 3) positions at one share of the way, or at (n,) shares."""
        units = np.arange(len(self._old))[units]
        share = spread(np.atleast_1d(share), len(units))
        places = self._arcs.poses(units, share.clip(0, 1) * self._arcs.lengths[units])
        aside = places - lerp(self._old[units], self._new[units], share.clip(0, 1))
        return np.asarray(lerp(old, new, share) + aside * (1, 1, 0) * self._curves[units, None])
