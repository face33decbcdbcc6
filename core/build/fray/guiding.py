"""Units that cannot see their goals go round the obstacles. Those with near goals share a way."""

import numpy as np

from ...base.arrays import Array, lengths, normalized
from ...world.clearance_grid import ClearanceGrid

# The most searches at a time, and the cells that a unit looks ahead along its way.
_SEARCHES, _AHEAD = 4, 5
# How near to its goal a way must end: in metres, and as a share of the distance left.
_NEAR, _SHARE = 4.0, 0.3


class Guide:
    """For one side. A unit keeps its way while that fits, or it would turn back and forth."""

    def __init__(self) -> None:
        # Each way's (2,) end, the next cell from each cell, and its units.
        self._ways: list[tuple[Array, Array, Array]] = []

    def plan(self, grid: ClearanceGrid, places: Array, goals: Array, searches: bool) -> None:
        left = lengths(goals - places)
        is_lost, near = left > grid.least, np.maximum(_NEAR, _SHARE * left)
        is_lost[is_lost] = ~grid.in_sight(places[is_lost], goals[is_lost], 0.6 * grid.least)
        kept = []
        for end, onward, units in self._ways:
            units = units[is_lost[units] & (lengths(goals[units] - end) < 1.5 * near[units])]
            units = units[lengths(places[units] - end) > 2 * grid.cell]
            kept += [(end, onward, units)] * bool(len(units))
            is_lost[units] = False
        for _ in range(_SEARCHES * searches):
            if not len(lost := np.flatnonzero(is_lost)):
                break
            end = goals[lost[lengths(goals[lost] - goals[lost].mean(0)).argmin()]].copy()
            units = lost[lengths(goals[lost] - end) < near[lost]]
            sees = grid.in_sight(goals[units], np.tile(end, (len(units), 1)), 0.3 * grid.least)
            units = units[sees | (goals[units] == end).all(1)]
            cells = grid.open_cell(places[units])
            onward = grid.flood(grid.open_cell(end[None])[0], cells, 3 * grid.least, 3.0)
            kept.append((end, onward, units))
            is_lost[units] = False
        self._ways = kept

    def ways(self, grid: ClearanceGrid, places: Array) -> Array:
        """(n, 2) directions for those who go round, and 0 for the others."""
        found = np.zeros(places.shape)
        for _, onward, units in self._ways:
            cells = grid.open_cell(places[units])
            units, cells = units[onward[cells] >= 0], cells[onward[cells] >= 0]
            for _ in range(_AHEAD):
                cells = onward[cells]
            found[units] = normalized(grid.centers(cells) - places[units])
        return found
