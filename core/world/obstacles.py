"""Meshes as things that units cannot enter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import TAU, Array, lengths, normalized
from ..base.cache import Identified
from ..base.digest import digest
from ..geometry.components import pieces_of, welded
from ..geometry.triangles import OFF_EDGE, TriangleGrid, halved
from ..model.sources import MeshShape
from .ground import Ground
from .level import Level
from .walls import Walls

# The share of its height that a walker steps over.
_STEP = 0.08
# Units keep this much more than their radius, so that they also clear a curve that a mesh stands
# for.
SKIN = 1.1
_MOST_SEGMENTS = 20_000


@dataclass(frozen=True)
class Mover:
    """The size of a unit, and what it stands on. A flyer stands on nothing."""

    radius: float
    height: float
    flies: bool
    base: float
    ground: MeshShape | None
    # The level of that ground, where it may have others, or cliffs.
    level: Level | None = None

    @property
    def axes(self) -> int:
        return 3 if self.flies else 2

    def ground_heights(self, points: Array) -> Array:
        """The (n,) world height of the ground, or of the base, under each point."""
        if self.ground is None:
            return np.full(len(points), self.base)
        return (self.level.ground if self.level else Ground(self.ground)).heights(points, self.base)


def _are_in_reach(segments: Array, faces: Array, mover: Mover) -> Array:
    """(s,): False where a flat face only seems to rise from the ground, as it spans a cliff."""
    middles = segments.mean(1)
    heights = (middles[:, 2] - mover.ground_heights(middles)) / mover.height
    normals = normalized(np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]))
    return np.asarray((np.abs(normals[:, 2]) < 0.1) | ((heights > _STEP / 2) & (heights < 1.05)))


def footprint(corners: Array, mover: Mover) -> Array:
    """(s, 2, 2) segments around all that is between a walker's shins and the top of its head."""
    if mover.ground is not None:
        corners = halved(corners, 3.0)
    heights = corners[..., 2] - mover.ground_heights(corners.reshape(-1, 3)).reshape(-1, 3)
    low, high = _STEP * mover.height, mover.height
    starts, way = corners, np.roll(corners, -1, axis=1) - corners
    rise = np.roll(heights, -1, axis=1) - heights
    rise = np.where(np.abs(rise) < 1e-12, 1e-12, rise)
    reached = np.stack(((low - heights) / rise, (high - heights) / rise))
    enters, leaves = np.maximum(reached.min(0), 0), np.minimum(reached.max(0), 1)
    # The parts of the edges within those heights, and the cuts across the faces at both.
    parts = [
        np.stack([starts + way * share[..., None] for share in (enters, leaves)], axis=2)[
            enters <= leaves
        ]
    ]
    faces = [np.nonzero(enters <= leaves)[0]]
    for level, share in zip((low, high), reached, strict=True):
        crosses = (heights > level) != np.roll(heights > level, -1, axis=1)
        parts.append((starts + way * share[..., None])[crosses].reshape(-1, 2, 3))
        faces.append(np.nonzero(crosses)[0][::2])
    segments = np.concatenate(parts)
    if mover.level and len(mover.level.cliffs):
        segments = segments[_are_in_reach(segments, corners[np.concatenate(faces)], mover)]
    segments = segments[..., :2]
    grain = mover.radius / 8 if len(segments) > _MOST_SEGMENTS else 1e-5
    segments = np.rint(segments / grain)
    backward = (segments[:, 0] @ (1, 1e-9)) > (segments[:, 1] @ (1, 1e-9))
    segments[backward] = segments[backward, ::-1]
    return np.unique(segments.reshape(-1, 4), axis=0).reshape(-1, 2, 2) * grain


class Obstacles(Identified):
    """Solid meshes at one moment. Points are (n, `mover.axes`), in metres in the world."""

    def __init__(
        self, meshes: Sequence[MeshShape], mover: Mover, reach: float, cliffs: bool = False
    ) -> None:
        """With `cliffs`, what cannot be walked of the mover's ground is among them."""
        self._level = mover.level if cliffs else None
        meshes = [*meshes, self._level.solids] if self._level else meshes
        self.mover, self.reach, self._meshes = mover, reach, meshes
        corners = np.concatenate([mesh.vertices[mesh.triangles] for mesh in meshes])
        pieces, count = [], 0
        for mesh in meshes:
            pieces.append(count + pieces_of(welded(mesh.vertices, mesh.triangles)))
            count += len(mesh.vertices)
        self._piece, self._piece_count = np.concatenate(pieces), count
        self._from_above = TriangleGrid(corners)
        outline = corners if mover.flies else footprint(corners, mover)
        outline = np.concatenate((outline, self._level.cliffs)) if self._level else outline
        self.walls = Walls(outline, reach) if len(outline) else None

    @cached_property
    def key(self) -> str:
        return digest(self._meshes, vars(self.mover), self.reach)

    @cached_property
    def _boxes(self) -> tuple[Array, Array]:
        """The (m, axes) low and high corners of each mesh, or of all if they are many."""
        corners = np.array([(m.vertices.min(0), m.vertices.max(0)) for m in self._meshes])
        low, high = corners[..., : self.mover.axes].transpose(1, 0, 2)
        return (low, high) if len(low) < 40 else (low.min(0)[None], high.max(0)[None])

    def may_touch(self, points: Array, reaches: Array) -> Array:
        """An (n,) mask of the points that may come within reach, after (n,) more distances."""
        near, reaches = np.zeros(len(points), bool), reaches + self.reach
        for low, high in zip(*self._boxes, strict=True):
            beyond = np.abs(points - (low + high) / 2) - (high - low) / 2
            near |= np.maximum.reduce(beyond.T) < reaches
        return near

    def contain(self, points: Array) -> Array:
        """An (n,) mask of the points in a closed mesh or, for a walker, under a low ceiling."""
        mover = self.mover
        places = np.c_[points[:, :2], np.zeros(len(points))] + OFF_EDGE
        point, triangle, height = self._from_above.hits(places)
        inside = self._level.is_steep(points) if self._level else np.zeros(len(points), bool)
        if mover.flies:
            height = height - points[point, 2]
        else:
            covered, which = np.unique(point, return_inverse=True)
            height = (height - mover.ground_heights(places[covered])[which]) / mover.height
            inside[point[(height > _STEP) & (height < 1)]] = True
            height -= 0.5
        columns, column = np.unique(
            point * self._piece_count + self._piece[triangle], return_inverse=True
        )
        enclosed = (np.bincount(column, height > 0) % 2 == 1) & (np.bincount(column) % 2 == 0)
        inside[columns[enclosed] // self._piece_count] = True
        return inside

    def room(self, points: Array) -> tuple[Array, Array]:
        """The (n,) distances from the walls, negative inside, and the (n, axes) ways out."""
        assert self.walls is not None
        away = points - self.walls.nearest_anywhere(points)
        sign = np.where(self.contain(points), -1.0, 1.0)
        return lengths(away) * sign, normalized(away) * sign[:, None]

    def push_from_walls(self, points: Array, clearance: Array | float) -> Array:
        """An (n,) mask of the points that it moves, in place, to `clearance` from every wall.

        The points must be outside the meshes.
        """
        moved, rows = np.zeros(len(points), bool), np.arange(len(points))
        if self.walls is None:
            return moved
        clearances = np.broadcast_to(clearance, len(points))
        for _ in range(6):
            near, places, distances = self.walls.nearest(points[rows])
            close = distances < clearances[rows[near]] * (1 - 1e-6)
            rows, places = rows[near[close]], places[close]
            if not len(rows):
                break
            away = points[rows] - places
            points[rows] = (
                places
                + normalized(away + 1e-9 * np.array([0.8, 0.6, 0.3])[: away.shape[1]])
                * clearances[rows, None]
            )
            moved[rows] = True
        return moved

    def are_free(self, points: Array, clearance: Array | float) -> Array:
        """An (n,) mask of the points that are outside and about `clearance` from every wall."""
        free = ~self.contain(points)
        if self.walls:
            near, _, distances = self.walls.nearest(points)
            free[near[distances < 0.98 * np.broadcast_to(clearance, len(points))[near]]] = False
        return free

    def freed(self, points: Array, clearance: Array | float) -> Array:
        """A copy of the points, each moved if need be to the nearest place where a unit fits."""
        result = points.copy()
        if self.walls is None:
            return result
        inside = np.flatnonzero(self.contain(points))
        own = np.broadcast_to(clearance, len(points))
        if len(inside):
            places = self.walls.nearest_anywhere(points[inside])
            result[inside] = places + normalized(places - points[inside]) * own[inside, None]
        moved = self.push_from_walls(result, clearance)
        moved[inside] = True
        stuck = np.flatnonzero(moved)
        stuck = stuck[~self.are_free(result[stuck], own[stuck])]
        # Among overlapping meshes, the nearest wall may have another solid behind it.
        turns = TAU * np.arange(16) / 16
        ring = np.c_[np.cos(turns), np.sin(turns), 0 * turns][:, : points.shape[1]]
        for share in 1.25 ** np.arange(40):
            if not len(stuck):
                break
            trials = points[stuck, None] + ring * (own[stuck] * share)[:, None, None]
            free = self.are_free(
                trials.reshape(-1, points.shape[1]), own[stuck].repeat(len(ring))
            ).reshape(len(stuck), -1)
            found = free.any(1)
            result[stuck[found]] = trials[found, free[found].argmax(1)]
            stuck = stuck[~found]
        return result
