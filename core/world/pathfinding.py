"""One way for the whole group, at any angle, through the gaps that suit it best."""

import math

import numpy as np

from ..base.arrays import Array, lengths
from ..base.cache import TALLY
from ..base.errors import MusterError
from ..geometry.trail import arc_lengths, interpolate, without_repeats
from .clearance_grid import ClearanceGrid

# A metre with no room to spare costs this many more. It buys a detour of about five widths.
PENALTY = 14.0


def find_way(grid: ClearanceGrid, start: Array, goal: Array, wanted: float) -> Array:
    """(n, axes) world points from `start` to `goal` that keep `wanted` room where they can."""
    TALLY["path"] += 1
    if math.dist(start, goal) < grid.cell / 4 or grid.in_sight(start[None], goal[None], wanted)[0]:
        return np.array([start, goal])
    first, last = grid.open_cell(np.array([start, goal]))
    onward = grid.flood(last, np.array([first]), wanted, PENALTY)
    if onward[first] < 0 or grid.room[last] < grid.least:
        place = ", ".join(f"{value:.4g}" for value in goal)
        raise MusterError(
            f"The goal at ({place}) is unreachable: obstacles close it off, "
            f"or every gap is too narrow for a unit to fit ({2 * grid.least + grid.cell:.3g} m)"
        )
    cells = [first]
    while cells[-1] != last:
        cells.append(onward[cells[-1]])
    points = without_repeats(np.concatenate(([start], grid.centers(np.array(cells)), [goal])))
    return _rounded(grid, _straightened(grid, points, wanted), wanted)


def _along(points: Array, step: float) -> Array:
    """Evenly spaced points along a polyline, about `step` apart unless that takes over 4,000."""
    distances = arc_lengths(points)
    return interpolate(
        distances, points, np.linspace(0, distances[-1], int(min(distances[-1] / step, 4000)) + 2)
    )


def _straightened(grid: ClearanceGrid, points: Array, wanted: float) -> Array:
    """The points without any stretch that a straight line does as cheaply, with as much room."""

    def price(line: Array) -> tuple[float, float]:
        room = grid.room_at(_along(line, grid.cell / 2))
        return float(arc_lengths(line)[-1] * grid.tolls(room, wanted, PENALTY).mean()), float(
            room.min()
        )

    def can_skip(first: int, last: int) -> bool:
        (cost, room), (old_cost, old_room) = (
            price(points[[first, last]]),
            price(points[first : last + 1]),
        )
        # In a gap, the grid's own error must not bend a line that goes through the middle.
        needed = min(wanted, old_room, max(old_room - 0.75 * grid.cell, 1.2 * grid.least))
        slack = 1.001 if old_room >= 0.9 * wanted else 1.03
        return cost <= slack * old_cost and room >= needed - 0.05 * grid.cell

    kept = [0]
    while kept[-1] < len(points) - 1:
        reach, too_far = kept[-1] + 1, len(points)
        trial = too_far - 1
        while trial > reach:
            reach, too_far = (trial, too_far) if can_skip(kept[-1], trial) else (reach, trial)
            trial = (reach + too_far) // 2
        kept.append(reach)
    return points[kept]


def _rounded(grid: ClearanceGrid, corners: Array, wanted: float) -> Array:
    """The way with bends about as wide as the group, where that takes no room that it needs."""
    points = _along(corners, max(wanted / 6, grid.cell))
    least = np.minimum(grid.room_at(points) - 0.1 * grid.cell, wanted)
    least = np.maximum(least, np.minimum(least + 0.1 * grid.cell, grid.least))
    for _ in range(80):
        eased = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
        fits = grid.room_at(eased) >= least[1:-1]
        points[1:-1] = np.where(fits[:, None], eased, points[1:-1])
    return points if lengths(np.diff(points, axis=0)).min() > 0 else without_repeats(points)
