"""A grid over the obstacles: how much room there is at each place, and the cheapest ways across."""

import itertools
from functools import cached_property

import numpy as np

from ..base.arrays import Array, lengths
from ..base.cache import Identified
from ..geometry.components import components
from .obstacles import Obstacles
from .walls import Walls, samples

_MOST_CELLS = {2: 500_000, 3: 250_000}
_SHAPE = ("_area", "axes", "cell", "low", "shape", "obstacles", "wanted", "least", "_strides")


class ClearanceGrid(Identified):
    """A world-space grid whose `room` is each cell's distance to an obstacle, up to `wanted`.

    Lengths are in metres. Points have `axes` coordinates, and a cell is named by a flat index.
    """

    def __init__(self, obstacles: Obstacles, wanted: float, area: Array | None = None) -> None:
        """`area` has the (2, 2) corners of the part of a large ground that ways keep within."""
        assert obstacles.walls is not None
        outline, radius = obstacles.walls.walls, obstacles.mover.radius
        if area is not None:
            near = ((outline.max(1) > area[0]) & (outline.min(1) < area[1])).all(1)
            outline = outline[near] if near.any() else outline[:1]
        low, high = outline.min((0, 1)) - wanted - 1, outline.max((0, 1)) + wanted + 1
        self._area, self._outline = area, outline
        self.axes = len(low)
        self.cell = cell = max(
            radius / 2, (np.prod(high - low) / _MOST_CELLS[self.axes]) ** (1 / self.axes)
        )
        self.low, self.shape = low - 3 * cell, tuple(((high - low) / cell).astype(np.int64) + 7)
        self.obstacles, self.wanted = obstacles, wanted
        # With less room than this, a step from cell to cell could cross a thin wall.
        self.least = max(radius, 0.51 * cell * np.sqrt(self.axes))
        self._strides = np.cumprod(np.r_[1, self.shape[:0:-1]])[::-1]
        self.room = self._rough_room(outline).ravel()
        close = np.flatnonzero(self.room < self.least + 2 * cell)
        exact = Walls(outline, self.least + 3 * cell)
        for part in np.array_split(close, len(close) // 20_000 + 1):
            near, _, distances = exact.nearest(self.centers(part))
            self.room[part[near]] = distances
        self.room[obstacles.contain(self.centers(np.arange(len(self.room))))] = 0

    def without_small(self, size: float) -> "ClearanceGrid":
        """The same grid, with the obstacles left out that are no larger than a size."""
        sizes = self.obstacle_sizes
        if not (is_small := (sizes > 0) & (sizes <= size)).any():
            return self
        own = ClearanceGrid.__new__(ClearanceGrid)
        vars(own).update({name: getattr(self, name) for name in _SHAPE})
        rough = self._rough_room(
            self._outline[~is_small[self.cells(self._outline.mean(1))]]
        ).ravel()
        # Near the others, its own room is the more exact.
        own.room = np.where(rough < self.room + 1.5 * self.cell, self.room, rough)
        return own

    def _rough_room(self, outline: Array) -> Array:
        """Each cell's distance to the outline, good to about a cell, in the grid's shape."""
        squares = np.full(self.shape, np.inf, np.float32)
        squares.ravel()[self.cells(samples(outline, self.cell / 2)[0])] = 0
        reach = int(max(self.wanted, self.least) / self.cell) + 4
        for axis in range(self.axes):
            before, after = np.moveaxis(squares.copy(), axis, 0), np.moveaxis(squares, axis, 0)
            for shift in range(1, min(reach, len(before))):
                np.minimum(after[shift:], before[:-shift] + shift * shift, out=after[shift:])
                np.minimum(after[:-shift], before[shift:] + shift * shift, out=after[:-shift])
        return np.minimum(np.sqrt(squares), reach) * np.float32(self.cell)

    def cells(self, points: Array) -> Array:
        """The (n,) cell of each point. Points beyond the grid get its rim, where there is room."""
        index = np.clip(np.rint((points - self.low) / self.cell), 1, np.array(self.shape) - 2)
        return index.astype(np.intp) @ self._strides

    def centers(self, cells: Array) -> Array:
        """The (n, axes) centers of (n,) cells."""
        return self.low + np.stack(np.unravel_index(cells, self.shape), axis=-1) * self.cell

    def room_at(self, points: Array) -> Array:
        """The (n,) room at (n, axes) points, interpolated between cells."""
        place = np.clip((points - self.low) / self.cell, 0, np.array(self.shape) - 1.001)
        corner = place.astype(np.intp)
        first, within = corner @ self._strides, place - corner
        room = np.zeros(first.shape)
        for sides in itertools.product((0, 1), repeat=self.axes):
            room += self.room[first + self._strides @ sides] * np.where(
                sides, within, 1 - within
            ).prod(-1)
        return room

    def in_sight(self, starts: Array, ends: Array, room: Array | float) -> Array:
        """An (n,) mask of the straight ways that keep `room` from the obstacles."""
        left, clear = lengths(ends - starts), np.ones(len(starts), bool)
        way, at = (ends - starts) / np.maximum(left, 1e-12)[:, None], starts.copy()
        rows, rooms = np.arange(len(starts)), np.broadcast_to(room, len(starts))
        while len(rows):
            here, room = self.room_at(at[rows]), rooms[rows]
            clear[rows[here < room]] = False
            stride = np.maximum(here - room, self.cell / 2)
            at[rows] += way[rows] * stride[:, None]
            left[rows] -= stride
            rows = rows[(left[rows] > 0) & (here >= room)]
        return clear

    @cached_property
    def obstacle_sizes(self) -> Array:
        """(cells,) extents of the blocked region that each cell is in. 0 where a unit fits."""
        blocked = self.room < self.least
        cells, number = np.flatnonzero(blocked), np.cumsum(blocked) - 1
        pairs = [
            cells[blocked[np.minimum(cells + stride, len(blocked) - 1)]] + [[0], [stride]]
            for stride in self._strides
        ]
        piece = components(
            len(cells), *number[np.minimum(np.concatenate(pairs, axis=1), len(blocked) - 1)]
        )
        sizes = np.zeros(len(blocked), np.float32)
        if len(cells):
            order = np.argsort(piece, kind="stable")
            places, starts = (
                self.centers(cells[order]),
                np.searchsorted(piece[order], np.arange(piece.max() + 1)),
            )
            sizes[cells] = (
                np.maximum.reduceat(places, starts) - np.minimum.reduceat(places, starts)
            ).max(1)[piece]
        return sizes

    def open_cell(self, points: Array) -> Array:
        """The (n,) cell of each point, or the roomiest one beside it if no unit fits there.

        A point by a wall may round into the wall.
        """
        options = self.cells(points)[:, None] + np.r_[0, self._moves[0]]
        fits = self.room[options] >= self.least
        return options[
            np.arange(len(points)), np.where(fits[:, 0], 0, self.room[options].argmax(1))
        ]

    @cached_property
    def _moves(self) -> tuple[Array, Array]:
        """The index offsets to a cell's neighbors, and the distances to them."""
        moves = np.array([m for m in itertools.product((-1, 0, 1), repeat=self.axes) if any(m)])
        return moves @ self._strides, lengths(moves * self.cell)

    @cached_property
    def _beyond(self) -> Array | None:
        """(cells,): what is off the ground or the area. A cliff does not end where those do."""
        if self._area is None or (level := self.obstacles.mover.level) is None:
            return None
        places = self.centers(np.arange(len(self.room)))
        is_outside = ((places < self._area[0]) | (places > self._area[1])).any(1)
        return np.asarray(is_outside | (level.ground.under(places)[0] < 0))

    def tolls(self, room: Array, wanted: float, penalty: float) -> Array:
        """The cost of a metre at each `room`: 1 with `wanted` room, 1 + `penalty` with none."""
        return 1 + penalty * np.maximum(1 - room / wanted, 0)

    def flood(self, source: int, goals: Array, wanted: float, penalty: float) -> Array:
        """(cells,) indices: the next cell on each one's cheapest way to `source`, or -1.

        The search stops once it has reached the cells `goals`.
        """
        offsets, strides = self._moves
        cost = np.full(self.shape, -1.0, np.float32)
        cost[(slice(1, -1),) * self.axes] = np.inf
        cost = cost.ravel()
        cost[self.room < self.least] = -1
        if (beyond := self._beyond) is not None and not beyond[np.r_[source, goals]].any():
            cost[beyond] = -1
        onward = np.full(len(cost), -1, np.int32)
        cost[source], onward[source] = 0, source
        goals, front = goals[cost[goals] >= 0], np.array([source])
        while len(front) and len(goals) and (least := cost[front].min()) < cost[goals].max():
            # Cells of about the least cost spread together. One that later gets cheaper goes again.
            now = cost[front] <= least + 3 * self.cell
            cells, front = front[now], front[~now]
            reached = cells[:, None] + offsets
            offers = (
                cost[cells, None] + strides * self.tolls(self.room[reached], wanted, penalty)
            ).astype(np.float32)
            row, column = np.nonzero(offers < cost[reached])
            order = np.argsort(-offers[row, column], kind="stable")
            row, column = row[order], column[order]
            better = reached[row, column]
            cost[better], onward[better] = offers[row, column], cells[row]
            front = np.union1d(front, better)
        return onward
