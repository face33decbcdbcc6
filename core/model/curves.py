"""A show as a .skyc file has it: cubic Bezier segments, and the bytes that those take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array

# A drone holds so many bytes of trajectory, and as many of lights. A Crazyflie holds the second.
BLOCK_BYTES, CRAZYFLIE_BYTES = 65_535, 4096
# The decimals of places. Fewer would read as acceleration on a short segment.
DIGITS = 6
# In metres: controls that are so near to the thirds of a segment leave it straight.
_STRAIGHT = 2e-5


class Curves(NamedTuple):
    """One unit follows another, `sizes` rows each, in seconds and metres."""

    sizes: Array  # (n,)
    times: Array  # (s,)
    positions: Array  # (s, 3)
    # (s, 2, 3): the inner points of the segment that ends on each row.
    controls: Array

    @staticmethod
    def of_rows(count: int, parts: Sequence[tuple[Array, Array, Array, Array]]) -> "Curves":
        """From rows in any order. Each part has their units, times, positions and controls."""
        unit, times, positions, controls = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((times, unit))
        places = (
            np.round(each[order].astype(float), DIGITS) + 0.0 for each in (positions, controls)
        )
        return Curves(np.bincount(unit, minlength=count), times[order].round(3), *places)

    @property
    def firsts(self) -> Array:
        return np.asarray(np.cumsum(self.sizes) - self.sizes)

    @property
    def lasts(self) -> Array:
        return np.asarray(np.cumsum(self.sizes) - 1)

    @property
    def are_curved(self) -> Array:
        """(s,): which rows end a segment that needs its controls."""
        moves = np.diff(self.positions, axis=0, prepend=self.positions[:1])
        thirds = self.positions[:, None] - moves[:, None] * np.array([[2 / 3], [1 / 3]])
        curved = np.abs(self.controls - thirds).max((1, 2)) > _STRAIGHT
        curved[self.firsts] = False
        return np.asarray(curved)

    @property
    def bytes_taken(self) -> Array:
        """(n,): at most how long each trajectory is, once Skybrush's server has encoded it."""
        before, curved = np.roll(self.positions, 1, axis=0), self.are_curved
        moves = (self.positions != before) | (self.controls != before[:, None]).any(1) & curved[
            :, None
        ]
        # A header, and two bytes a point for each axis that moves. Over 65 s, a segment is split.
        own = 3 + moves.sum(1) * np.where(curved, 6, 2)
        own *= 2 ** np.ceil(np.log2((np.diff(self.times, prepend=0) / 65).clip(1))).astype(int)
        own[self.firsts] = 11
        return np.asarray(np.add.reduceat(own, self.firsts))
