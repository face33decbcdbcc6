"""How far to each side of a trail a formation's units may go."""

import numpy as np

from ..base.arrays import FORWARD, Array, dots, normalized, spread
from ..base.errors import MusterError
from ..geometry import quaternions
from ..geometry.trail import Trail
from .clearance_grid import ClearanceGrid
from .obstacles import SKIN
from .queueing import Block

_SIDE = np.array([[1.0, 0.0, 0.0]])
# Metres that a formation goes aside for an obstacle, besides what its own width allows.
_FAR_ROUND = 9


class Corridor:
    """The sideways limits `low` and `high`, in metres from a trail, at each of `distances`."""

    def __init__(
        self,
        trail: Trail,
        distances: Array,
        grid: ClearanceGrid,
        block: Block,
        radius: float,
        stretch: Array,
    ) -> None:
        """The grid holds for the distances in the mask `stretch`."""
        self._distances, self._grid, self._block, self._radius = distances, grid, block, radius
        self._centers = trail.positions(distances)[:, :2]
        self._rotations = spread(trail.rotations(distances), len(distances))
        self._sides = quaternions.rotate(self._rotations, _SIDE)[:, :2]
        self.low, self.high = np.full(len(distances), -np.inf), np.full(len(distances), np.inf)
        # Where a wall past the trail's end stops the front rank.
        self.dead_end = np.inf
        # Smaller obstacles are left to the units.
        self._large = max(2.5 * block.spacing + 2 * radius, 0.4 * block.width)
        passed = (distances >= -block.back) & (distances <= trail.length - block.front)
        walled = self._blocked(self._centers) & passed & stretch & (not trail.closed)
        last_behind = distances[walled & (distances < 0)].max(initial=-np.inf)
        first_ahead = distances[walled & (distances > trail.length)].min(initial=np.inf)
        passed |= trail.closed
        self._find_walls(passed & stretch & (distances > last_behind) & (distances < first_ahead))
        self._ignore_approach(last_behind)
        if np.isfinite(first_ahead):
            self.dead_end = self._ignore_approach(first_ahead) - 0.3 * radius
        self.has_gaps = bool(self.tight.any())

    def join(self, other: "Corridor") -> "Corridor":
        """Take in the limits of another stretch of the same trail."""
        self.low, self.high = np.maximum(self.low, other.low), np.minimum(self.high, other.high)
        self.dead_end = min(self.dead_end, other.dead_end)
        self.has_gaps |= other.has_gaps
        return self

    @property
    def tight(self) -> Array:
        """A mask over `distances` of where the formation does not fit between the limits."""
        return self._block.is_wider_than(self.low, self.high)

    def _blocked(self, places: Array) -> Array:
        """An (n,) mask of the (n, 2) places in an obstacle too large to leave to the units."""
        return self._grid.obstacle_sizes[self._grid.cells(places)] > self._large

    def _fits(self, places: Array) -> Array:
        """An (n,) mask of the (n, 2) places that have room for a unit."""
        return self._grid.obstacles.are_free(places, 1.02 * SKIN * self._radius)

    def _find_walls(self, passed: Array) -> None:
        """Set the limits from the nearest wall on each side, at the distances `passed`."""
        grid, block = self._grid, self._block
        reach = max(-block.left, block.right) + block.width / 2 + 3
        reach += _FAR_ROUND
        across = np.arange(-(steps := int(reach / (grid.cell / 2))), steps + 1) * (grid.cell / 2)
        margin = grid.cell / 2 + 0.15 * self._radius
        near = np.flatnonzero(passed & (grid.room_at(self._centers) < grid.wanted + grid.cell))
        # The grid's cells cannot tell whether a gap only just fits.
        fits = self._fits(self._centers[near])
        last = (-1, 0.0)
        for at, trail_is_free in zip(near, fits, strict=True):
            line = self._centers[at] + self._sides[at] * across[:, None]
            blocked = self._blocked(line)
            if trail_is_free:
                blocked[steps] = False
            elif blocked[steps - 3] and blocked[steps + 3]:
                slit = np.linspace(line[steps - 3], line[steps + 3], 49)
                blocked[steps - 3 : steps + 3] |= not self._fits(slit).any()
            if blocked.all():
                x, y = self._centers[at]
                raise MusterError(
                    f"At ({x:.4g}, {y:.4g}) the route meets an obstacle or a cliff with no gap "
                    "that a unit fits through"
                )
            free = np.flatnonzero(~blocked)
            # Once it has taken a side, it keeps to that.
            side = last[1] if last[0] == at - 1 and not trail_is_free else 0.0
            middle = across[free[np.abs(across[free] - side).argmin()]]
            last = (int(at), float(middle))
            self.low[at] = across[blocked & (across < middle)].max(initial=-np.inf) + margin
            self.high[at] = across[blocked & (across > middle)].min(initial=np.inf) - margin

    def _ignore_approach(self, wall: float) -> float:
        """The distance nearest to `wall` at which the whole front has room.

        Lifts the limits from there on: a slanting wall across the way closes in from one side, but
        is no gap to go through.
        """
        away = np.abs(self._distances - wall)
        side = self._distances < wall if wall > 0 else self._distances > wall
        clear = away[side & ~self.tight].min(initial=np.inf)
        clear = min(clear, self._block.width / 2 + 2 * self._grid.cell)
        self.low[away < clear], self.high[away < clear] = -np.inf, np.inf
        return float(wall - clear)

    def near_walls(self, spare: float) -> Array:
        """A mask over `distances` of where a wall is within some metres of the formation."""
        beside = (self.low > self._block.left - spare) | (self.high < self._block.right + spare)
        return np.asarray(beside)

    def keep_off_inner_bends(self, packed: float, where: Array) -> None:
        """Tighten the limits inside some bends, where ranks crowd together and then cross."""
        steps = np.gradient(self._distances)
        ahead = quaternions.rotate(self._rotations, FORWARD)[:, :2]
        advance = dots(normalized(np.gradient(self._centers, axis=0)), ahead)
        swing = dots(np.gradient(self._sides, axis=0), ahead) / steps
        swing = swing * where
        spare = np.maximum(advance - min(packed / self._block.rank_gap, 0.8), 0)
        limit = spare / np.maximum(np.abs(swing), 1e-9)
        low = np.where(swing > 1e-3, np.maximum(self.low, -limit), self.low)
        high = np.where(swing < -1e-3, np.minimum(self.high, limit), self.high)
        # Walls come first.
        self.low, self.high = (
            np.maximum(np.minimum(low, self.high), self.low),
            np.minimum(np.maximum(high, self.low), self.high),
        )
