"""The nearest point on segments in the plane, or on triangles in space."""

import itertools
from functools import cached_property

import numpy as np

from ..base.arrays import Array, dots, expand_runs, lengths, places_in_runs
from ..geometry.sphere_tree import SphereTree

_MOST_SAMPLES = 60_000
# With more walls than this in a point's cell, a tree is quicker than a look at each.
_CROWDED = 64


def samples(walls: Array, step: float) -> tuple[Array, Array]:
    """(n, d) points at most `step` apart on the walls, and the (n,) index of each one's wall.

    Walls are (w, 2, 2) segments or (w, 3, 3) triangles.
    """
    if walls.shape[1] == 3:
        # Each triangle as rows of segments that run along its longest side.
        longest = lengths(np.roll(walls, -1, axis=1) - walls).argmax(1)
        a, b, c = (walls[np.arange(len(walls)), (longest + turn) % 3] for turn in range(3))
        height = lengths(np.cross(b - a, c - a)) / np.maximum(lengths(b - a), 1e-12)
        rows = np.ceil(height / step).astype(np.int64) + 1
        wall, row = places_in_runs(rows)
        rise = (row / np.maximum(rows[wall] - 1, 1))[:, None, None]
        ends = np.stack((a, b), axis=1)[wall]
        points, segment = samples(ends + (c[wall, None] - ends) * rise, step)
        return points, wall[segment]
    counts = np.ceil(lengths(walls[:, 1] - walls[:, 0]) / step).astype(np.int64) + 1
    wall, place = places_in_runs(counts)
    share = place / np.maximum(counts[wall] - 1, 1)
    return walls[wall, 0] + (walls[wall, 1] - walls[wall, 0]) * share[:, None], wall


def _on_segments(points: Array, starts: Array, ends: Array) -> Array:
    way = ends - starts
    share = np.clip(dots(points - starts, way) / np.maximum(dots(way, way), 1e-30), 0, 1)
    return starts + way * share[:, None]


def closest_on(points: Array, walls: Array) -> Array:
    """The (n, d) nearest place to each point on the wall in the same row."""
    if walls.shape[1] == 2:
        return _on_segments(points, walls[:, 0], walls[:, 1])
    sides = [(walls[:, k], walls[:, (k + 1) % 3]) for k in range(3)]
    options = np.stack([_on_segments(points, *side) for side in sides])
    best = options[lengths(options - points).argmin(0), np.arange(len(points))]
    normal = np.cross(walls[:, 1] - walls[:, 0], walls[:, 2] - walls[:, 0])
    over_face = np.all([dots(np.cross(b - a, points - a), normal) > 0 for a, b in sides], axis=0)
    drop = dots(points - walls[:, 0], normal) / np.maximum(dots(normal, normal), 1e-300)
    return np.where(over_face[:, None], points - normal * drop[:, None], best)


def _nearest_of_each(point: Array, places: Array, distances: Array) -> tuple[Array, Array, Array]:
    order = np.lexsort((distances, point))
    first = order[np.r_[True, np.diff(point[order]) > 0]] if len(order) else order
    return point[first], places[first], distances[first]


class Walls:
    """Segments or triangles in a sparse grid, whose cells list those within `reach`."""

    def __init__(self, walls: Array, reach: float) -> None:
        self.walls, self.reach = walls, reach
        width = walls.shape[2]
        sizes = np.ptp(walls, axis=1).max(1)
        cell = max(
            1.5 * reach, ((sizes ** (width - 1)).sum() * 4 / _MOST_SAMPLES) ** (1 / (width - 1))
        )
        self._cell, self._low = cell, walls.min((0, 1)) - 2 * cell
        self._shape = ((walls.max((0, 1)) - self._low) / cell).astype(np.int64) + 3
        self._strides = np.cumprod(np.r_[1, self._shape[:0:-1]])[::-1]
        points, wall = samples(walls, cell / 3)
        listed = np.unique(self._keys(points) * len(walls) + wall)
        around = np.array(list(itertools.product((-1, 0, 1), repeat=width))) @ self._strides
        self._cells, self._members = np.divmod(
            np.unique(listed + around[:, None] * len(walls)), len(walls)
        )

    def _keys(self, points: Array) -> Array:
        return (
            np.clip((points - self._low) / self._cell, 0, self._shape - 1).astype(np.int64)
            @ self._strides
        )

    @cached_property
    def _tree(self) -> SphereTree:
        return SphereTree(self.walls)

    def nearest(self, points: Array) -> tuple[Array, Array, Array]:
        """(m,) indices of the points within reach, (m, d) nearest places, (m,) distances."""
        keys = self._keys(points)
        starts = np.searchsorted(self._cells, keys)
        sizes = np.searchsorted(self._cells, keys, side="right") - starts
        if sizes.sum() > _CROWDED * np.count_nonzero(sizes):
            return self._among_many(points, np.flatnonzero(sizes), self.reach)
        point, member = expand_runs(starts, sizes)
        return self._nearest_among(points, point, self._members[member], self.reach)

    def _nearest_among(
        self, points: Array, point: Array, wall: Array, reach: float
    ) -> tuple[Array, Array, Array]:
        places = closest_on(points[point], self.walls[wall])
        distances = lengths(points[point] - places)
        near = distances <= reach
        return _nearest_of_each(point[near], places[near], distances[near])

    def _among_many(self, points: Array, asked: Array, reach: float) -> tuple[Array, Array, Array]:
        """As `nearest`, for some points. A fine mesh has thousands of walls in one cell."""
        found = []
        for some in np.array_split(asked, len(asked) // 2000 + 1):
            point, wall = self._tree.candidates(points[some], reach)
            found.append(self._nearest_among(points, some[point], wall, reach))
        point, places, distances = map(np.concatenate, zip(*found, strict=True))
        return point, places, distances

    def nearest_anywhere(self, points: Array) -> Array:
        """The (n, d) nearest place on a wall to each point, however far it is."""
        return self._among_many(points, np.arange(len(points)), np.inf)[1]
