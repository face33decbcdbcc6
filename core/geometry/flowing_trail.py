"""A trail for bodies: neither its line nor its facing has a kink."""

import math
from functools import cached_property

import numpy as np

from ..base.arrays import Array, normalized, smoothstep
from .smoothing import Rounded, blurred, corners_of
from .trail import Trail, interpolate, upright_frames

# The share of a formation's corner reach over which it takes up a turn.
_TAKING_UP = 0.15


class FlowingTrail(Trail):
    """Distances are still those along its points, so it takes a corner a little more slowly."""

    # In metres: how far before a corner it leaves the straight line.
    reach = 1.0
    # Whether its bends are wide enough as they are, so that it faces exactly along its line.
    is_steered = False

    def _blurred(self, knots: Array, rows: Array, reach: float) -> tuple[Array, Array]:
        # Both sides of a lap's seam must get the same samples.
        fitted = self.length / math.ceil(self.length / reach) if self.closed else reach
        return blurred(knots, rows, fitted)

    @cached_property
    def _places(self) -> Rounded:
        knots, points = self._blurred(self._distances, self._points, self.reach)
        for halt in self._unrolled(self._halts).tolist():
            # The group waits on the very point.
            at = np.array([halt])
            cut = interpolate(self._distances, self._points, at) - Rounded(knots, points)(at)
            reach = min(self.reach, halt, knots[-1] - halt) + 1e-9
            bump = smoothstep(1.2 - 1.2 * np.abs(knots - halt) / reach)
            points = points + cut * bump[:, None]
        return Rounded(knots, points)

    @cached_property
    def _turns(self) -> Rounded | None:
        if self.is_steered and len(knots := self._places.knots) > 2:
            middles, line = (knots[1:] + knots[:-1]) / 2, self._places(knots)
            tangents = normalized(np.diff(line, axis=0) * (1, 1, not self._level))
            return Rounded(middles, upright_frames(tangents, middles))
        knots, rotations = self._facing
        if len(knots) < 2 or np.ptp(rotations, axis=0).max() < 1e-9:
            return None
        reach = max(self.reach, _TAKING_UP * self._corner_reach())
        knots = np.r_[knots[0] - 2 * reach, knots, knots[-1] + 2 * reach]
        return Rounded(*self._blurred(knots, np.pad(rotations, ((1, 1), (0, 0)), "edge"), reach))

    @cached_property
    def bends(self) -> Array:
        """The rising distances at which it bends or turns."""
        turns = self._turns.knots if self._turns else ()
        return np.union1d(corners_of(self._distances, self._points), turns) - self._unrolled(0)

    def positions(self, distances: Array) -> Array:
        return self._places(self._unrolled(distances))

    def rotations(self, distances: Array) -> Array:
        if (turns := self._turns) is None:
            return super().rotations(distances)
        return normalized(turns(self._unrolled(distances).clip(*turns.knots[[0, -1]])))

    def pose(self, distance: float) -> tuple[list[float], list[float]]:
        if not len(self.bends):
            return super().pose(distance)
        at = np.array([distance])
        return self.positions(at)[0].tolist(), self.rotations(at)[0].tolist()
