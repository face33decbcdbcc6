"""Make room for a turn near a wall or a cliff, by first stepping away from it."""

import math
from collections.abc import Sequence

import numpy as np

from ...base.arrays import TAU, Array, columns, lengths
from ...geometry.neighbors import typical_spacing
from ...model.poses import Poses
from ...world.clearance_grid import ClearanceGrid
from ..cues.planned_cue import Playing
from .layouts import outermost
from .legs import Leg, Pace, Stand

_WAYS = TAU * np.arange(24) / 24
# The places along a formation's outline, and the poses of a turn, that are tested at most.
_MOST_POINTS, _MOST_POSES = 400, 48


class ElbowRoom:
    """The outline of (s, 3) slots, among those obstacles that are too large to leave to units."""

    def __init__(self, grid: ClearanceGrid, slots: Array) -> None:
        self._grid, hull = grid, outermost(slots)
        hull = hull[np.argsort(np.arctan2(*(hull - hull.mean(0)).T[:2]))]
        self._reach = float(lengths(hull[:, :2]).max())
        sides = np.roll(hull, -1, axis=0) - hull
        step = max(grid.least, lengths(sides).sum() / _MOST_POINTS)
        shares = [np.arange(0, 1, step / max(size, step)) for size in lengths(sides).tolist()]
        self._points = np.concatenate(
            [a + np.outer(t, side) for a, side, t in zip(hull, sides, shares, strict=True)]
        )
        self._large = 2.5 * typical_spacing(slots) + 2 * grid.least

    def _blocked(self, places: Array) -> Array:
        return np.asarray(
            self._grid.obstacle_sizes[self._grid.cells(places[..., :2])] > self._large
        )

    def _clear(self, places: Array, shifts: Array) -> Array:
        """(k,): which of (k, 3) shifts leave all (p, 3) places clear, with a little to spare."""
        spare = self._grid.cell * np.array(
            [(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
        )
        return np.array(
            [
                not any(self._blocked(places + shift + more).any() for more in spare)
                for shift in shifts
            ]
        )

    def _swept(self, stands: Sequence[Stand]) -> Array:
        return np.concatenate([stand.transform.apply(self._points) for stand in stands])

    def poses_for(self, angle: float) -> int:
        return min(math.ceil(abs(angle) * self._reach / self._grid.least) + 2, _MOST_POSES)

    def way_out(self, stands: Sequence[Stand]) -> Array | None:
        """The least (3,) shift with which some poses are all clear, or None if there is none."""
        swept, start = self._swept(stands), stands[0].position
        if not self._blocked(swept).any():
            return np.zeros(3)
        ways = columns(np.cos(_WAYS), np.sin(_WAYS), 0)
        farthest = 1.2 * float(lengths(swept - start).max()) + 1
        for distance in np.arange(
            self._grid.cell, farthest, max(self._grid.cell, farthest / 40)
        ).tolist():
            # The anchor must not pass through a thin wall to get there.
            passed = np.linspace(0, distance, int(2 * distance / self._grid.cell) + 2)[
                :, None, None
            ]
            ways = ways[~self._blocked(start + passed * ways).any(0)]
            if len(ways) and (clear := self._clear(swept, ways * distance)).any():
                return np.asarray(ways[np.flatnonzero(clear)[clear.sum() // 2]] * distance)
        return None

    def way_back(self, stand: Stand, shift: Array) -> Array:
        """As much of a (3,) shift as a pose can take and stay clear."""
        shifts = np.outer(np.linspace(0, 1, 41), shift)
        clear = np.r_[self._clear(self._swept([stand]), shifts), False]
        return np.asarray(shifts[max(int(clear.argmin()) - 1, 0)])


class Shifted(Leg):
    """A leg with a sidestep before it, and perhaps one after it."""

    keeps_shape = False

    def __init__(self, stand: Stand, leg: Leg, before: Pace, back: Array, after: Pace) -> None:
        super().__init__(stand, max(leg.end, after.end))
        self._leg, self._before, self._back, self._after = leg, before, back, after
        self.speed = leg.speed

    def _shift(self, frame: float) -> Array:
        early = (self.stand.position - self._leg.stand.position) * (1 - self._before.share(frame))
        return np.asarray(early + self._back * self._after.share(frame))

    def where(self, frame: float) -> Stand:
        position, heading = self._leg.where(frame)
        return Stand(position + self._shift(frame), heading)

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing]) -> Poses:
        placed = self._leg.place(poses, frame, playing)
        return placed.moved(placed.positions + self._shift(frame))

    def levels(self, frame: float, behind: Array) -> Array | None:
        return self._leg.levels(frame, behind)

    def is_in_gap(self, frame: float) -> bool:
        return self._leg.is_in_gap(frame)

    def line(self) -> Array:
        return self._leg.line()
