"""Units that a wall has cut off from their slots find the way round it."""

import copy
from collections.abc import Callable

import numpy as np

from ...base.arrays import Array, lengths, normalized
from ...world.clearance_grid import ClearanceGrid

_GROUPS = 3
# Cells that a unit looks ahead along its way.
_AHEAD = 5


class WaysRound:
    """The ways round walls for units that cannot see their slots, in a few groups."""

    _grid: ClearanceGrid

    def __init__(self, radius: float) -> None:
        self._radius = radius
        self._groups: list[tuple[Array, Array]] = []
        self._turn = 0

    def __deepcopy__(self, _memo: object) -> "WaysRound":
        """The grid and the ways over it are large, and never change."""
        return copy.copy(self)

    def _cut_off(self, positions: Array, goals: Array, units: Array) -> Array:
        """The indices among `units` that have no straight way to their goals."""
        return units[~self._grid.in_sight(positions[units], goals[units], 0.6 * self._grid.least)]

    def plan(
        self, positions: Array, goals: Array, find_grid: Callable[[], ClearanceGrid | None]
    ) -> None:
        """Find ways for cut-off units. Those whose slots see each other share one search."""
        self._groups = []
        astray = np.flatnonzero(lengths(goals - positions) > 2 * self._radius)
        if not len(astray) or (grid := find_grid()) is None:
            return
        self._grid = grid
        lost = self._cut_off(positions, goals, astray)
        while len(lost) and len(self._groups) < _GROUPS:
            self._turn += 1
            meeting = goals[lost[self._turn * 7919 % len(lost)]]
            shares = grid.in_sight(
                goals[lost], np.broadcast_to(meeting, goals[lost].shape), 0.3 * grid.least
            )
            shares |= (goals[lost] == meeting).all(1)
            units, lost = lost[shares], lost[~shares]
            source, cells = grid.open_cell(meeting[None])[0], grid.open_cell(positions[units])
            self._groups.append((units, grid.flood(source, cells, 3 * self._radius, 3.0)))

    def steer(
        self, positions: Array, goals: Array, velocities: Array, speed: float, recheck: bool
    ) -> None:
        """Point the wanted `velocities` of cut-off units along their ways, in place."""
        if recheck:
            self._groups = [
                (self._cut_off(positions, goals, units), way) for units, way in self._groups
            ]
        for units, onward in self._groups:
            cells = self._grid.open_cell(positions[units])
            units, cells = units[onward[cells] >= 0], cells[onward[cells] >= 0]
            for _ in range(_AHEAD):
                cells = onward[cells]
            velocities[units] = normalized(self._grid.centers(cells) - positions[units]) * speed
