"""Boids see obstacles coming, and bend their ways round them."""

import numpy as np

from ...base.arrays import UP, Array, cross, lengths, normalized
from ...world.clearance_grid import ClearanceGrid

# The turns that a boid tries, in radians, the least first.
_TURNS = (0.15, 0.3, 0.5, 0.75, 1.05, 1.4, 1.9)
# The seconds that it looks ahead, besides the room that a turn takes, and its berth in clearances.
_FORESIGHT, _BERTH = 1.0, 3.0


def clear_ways(
    grid: ClearanceGrid, positions: Array, velocities: Array, wanted: Array, push: float
) -> Array:
    """The (n, axes) `wanted` velocities, turned as little as gives each a clear way."""
    speeds, now = lengths(wanted), normalized(velocities)
    reaches = (speeds * (_FORESIGHT + speeds / push))[:, None]
    # One that is too near already may go on at that distance.
    berth = min(_BERTH * grid.obstacles.mover.radius + grid.cell / 2, 0.9 * grid.wanted)
    rooms = np.minimum(0.95 * grid.room_at(positions), berth)

    def are_clear(units: Array, ways: Array) -> Array:
        starts = positions[units]
        return grid.in_sight(starts, starts + ways * reaches[units], rooms[units])

    found, units = wanted.copy(), np.flatnonzero(speeds > 0)
    units = units[~are_clear(units, normalized(wanted[units]))]
    ahead = np.c_[now, 0 * speeds][:, :3]
    right = normalized(cross(ahead, UP) + 1e-9)
    # Each goes by the side of the flock that it is on, so that no ways cross.
    own = ((positions - positions.mean(0))[:, :2] * right[:, :2]).sum(1)
    right = right * np.where(own > 0, 1, -1)[:, None]
    sides = (right, -right, np.abs(cross(right, ahead)[:, 2:]) * UP)[: grid.axes]
    for turn, side in [(0, right), *((turn, side) for turn in _TURNS for side in sides)]:
        if not len(units):
            break
        ways = normalized(ahead[units] * np.cos(turn) + side[units] * np.sin(turn))[:, : grid.axes]
        clear = are_clear(units, ways)
        found[units[clear]], units = ways[clear] * speeds[units[clear], None], units[~clear]
    return found
