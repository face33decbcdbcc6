"""The spines of long bodies and of the fallen, as Keep Apart samples them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, take
from ...geometry.neighbors import pairs_within
from ..ahead import swerves

# With so many others within so many lengths of a body, there is no way between the fallen.
_THICK, _AROUND = 40, 8


def lie_thick(positions: Array, is_hit: Array, reach: Array) -> Array:
    """(n,): the fallen whose limbs the others step over, because so many lie around them."""
    found, hit = np.zeros(len(is_hit), bool), np.flatnonzero(is_hit)
    if len(hit) > _THICK and (length := reach.sum(0)[hit].max()):
        pairs = pairs_within(take(positions, hit), _AROUND * length)
        found[hit] = np.bincount(np.concatenate(pairs), minlength=len(hit)) >= _THICK
    return found


class Spines(NamedTuple):
    """For n units on one point, or with (points, n) in place of n on several."""

    # (3, n) planned directions, and (2, n) how far each reaches back and ahead.
    forward: Array
    reach: Array
    # (n,): whom a detour turns, and who has been hit or is about to be.
    swerves: Array
    is_hit: Array

    @staticmethod
    def none(count: int) -> "Spines":
        return Spines(np.zeros((3, count)), np.zeros((2, count)), *np.zeros((2, count), bool))

    @staticmethod
    def beside(parts: Sequence["Spines | None"], counts: Sequence[int]) -> "Spines | None":
        """Those of some formations in a row."""
        if not any(parts):
            return None
        filled = (part or Spines.none(count) for part, count in zip(parts, counts, strict=True))
        return Spines(*(np.concatenate(rows, axis=-1) for rows in zip(*filled, strict=True)))

    @staticmethod
    def over_time(parts: Sequence["Spines | None"], count: int) -> "Spines | None":
        if not any(part and (part.reach.any() or part.swerves.any()) for part in parts):
            return None
        filled = (part or Spines.none(count) for part in parts)
        return Spines(*(np.stack(rows, axis=-2) for rows in zip(*filled, strict=True)))

    def only(self, units: Array) -> "Spines":
        return Spines(*(rows[..., units] for rows in self))

    def ends(self, ways: Array, offsets: Array, seconds: Array) -> Array:
        """(2, 3, points, n): tails and noses from their units, which have some offsets.

        `seconds` has those of each step.
        """
        forward = self.forward
        if self.swerves.any() and offsets.any():
            times = np.r_[0, np.cumsum(seconds.repeat(2)) / 2]
            planned, detours = (np.gradient(each[:2], times, axis=1) for each in (ways, offsets))
            turns = swerves(forward, planned + detours, detours) * self.swerves
            (x, y, z), cos, sin = forward, np.cos(turns), np.sin(turns)
            forward = np.array([cos * x - sin * y, sin * x + cos * y, z])
        return np.array([-self.reach[0] * forward, self.reach[1] * forward])
