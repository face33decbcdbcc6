"""A way over a ground's decks that no single level has, such as up a ramp that winds."""

import math

import numpy as np

from ..base.arrays import Array, columns
from ..base.cache import SOLUTIONS, memoized
from ..geometry.trail import arc_lengths, interpolate
from .terrain import Terrain

_STEPS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
_LENGTHS = np.hypot(*_STEPS.T)
# The most cells along a side, and what a metre costs more on a rim than far from it.
_MOST_CELLS, _ON_A_RIM = 300, 8.0


def _spread(near: Array, sources: Array, tolls: Array) -> Array:
    """(m,) costs from some of m places, which have (m, 8) neighbors, or -1 for none."""
    costs, front = np.full(len(near), np.inf), sources
    costs[front] = 0
    while len(front):
        others = near[front]
        offers = costs[front, None] + _LENGTHS * tolls[others]
        is_better = (others >= 0) & (offers < costs[others] - 1e-9)
        np.minimum.at(costs, others[is_better], offers[is_better])
        front = np.unique(others[is_better])
    return costs


def _neighbors(cells: Array, heights: Array, across: int, rise: float) -> Array:
    """(m, 8): the place beside each of m that is within a `rise` for each cell, or -1."""
    span = 2 * (np.ptp(heights) + 2 * rise)
    keys, moves = cells * span + heights, _STEPS @ (across, 1)
    wanted = keys[:, None] + moves * span
    after = np.searchsorted(keys, wanted).clip(1, len(keys) - 1)
    found = after - (wanted - keys[after - 1] < keys[after] - wanted)
    is_inside = np.abs(cells[found] % across - cells[:, None] % across) <= 1
    return np.where(is_inside & (np.abs(keys[found] - wanted) <= rise * _LENGTHS), found, -1)


@memoized(SOLUTIONS)
def climb(terrain: Terrain, start: Array, goal: Array, room: float) -> Array | None:
    """(p, 3) points between two (3,) ones on the surface, with some room to rims if there is."""
    ends = np.array([start, goal])
    corners = np.r_[terrain.deck_corners, ends][:, :2]
    low, size = corners.min(0) - 3 * room - 2, np.ptp(corners, axis=0) + 6 * room + 4
    cell = max(terrain.footing, size.max() / _MOST_CELLS)
    x, y = np.meshgrid(*(np.arange(side / cell) * cell for side in size), indexing="ij")
    points = columns(x.ravel() + low[0], y.ravel() + low[1], 0.0)
    cells, heights = terrain.surfaces(points)
    if len(cells) < 2:
        return None
    places = np.c_[points[cells, :2], heights]
    near = _neighbors(cells, heights, x.shape[1], terrain.most_rise(cell))
    first, last = (
        int(np.linalg.norm(places - (*end[:2], terrain.height_at(end)), axis=1).argmin())
        for end in ends
    )
    to_rim = _spread(near, np.flatnonzero((near < 0).any(1)), np.full(len(near), cell))
    tolls = 1 + _ON_A_RIM * (1 - to_rim / (room + 2 * cell)).clip(0) ** 2
    costs, way = _spread(near, np.array([last]), tolls), [first]
    if costs[first] == np.inf or math.dist(places[last, :2], goal[:2]) > 2 * cell:
        return None
    while (here := way[-1]) != last:
        offers = np.where(near[here] < 0, np.inf, costs[near[here]] + _LENGTHS * tolls[here])
        way.append(int(near[here, offers.argmin()]))
    return _smoothed(np.r_[[start], places[way[1:-1]], [(*goal[:2], heights[last])]], cell, room)


def _smoothed(points: Array, cell: float, room: float) -> Array:
    """Without the steps of the cells. The ends stay."""
    marks = arc_lengths(points)
    points = interpolate(marks, points, np.linspace(0, marks[-1], int(marks[-1] / cell) + 2))
    for _ in range(min(round(4 * (room / cell) ** 2), 100) + 4):
        points[1:-1] = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
    return points
