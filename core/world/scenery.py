"""A formation's ground and obstacles, at any frame."""

import copy
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..base.arrays import Array, lengths
from ..base.cache import SOLUTIONS, memoized
from ..base.errors import MusterError
from ..model.snapshot import Snapshot
from ..model.sources import MeshShape
from .clearance_grid import ClearanceGrid
from .level import Level
from .obstacles import SKIN, Mover, Obstacles
from .pathfinding import find_way

# The cosine of a slope.
_CLIFF = 0.5


@memoized(SOLUTIONS)
def _obstacles(
    meshes: Sequence[MeshShape], mover: Mover, reach: float, cliffs: bool = False
) -> Obstacles:
    return Obstacles(meshes, mover, reach, cliffs)


def in_the_air(meshes: Sequence[MeshShape], berth: float) -> Obstacles | None:
    """Some meshes as obstacles to flyers that keep so far from them. None if they have no faces."""
    mover = Mover(berth, berth, True, 0.0, None)
    meshes = [mesh for mesh in meshes if len(mesh.triangles)]
    return _obstacles(meshes, mover, berth) if meshes else None


@memoized(SOLUTIONS)
def cliffs_of(ground: MeshShape, berth: float) -> Obstacles | None:
    """The faces of a ground that are too steep for a height over it to mean room."""
    is_steep = np.abs(ground.face_normals(ground.triangles)[:, 2]) < _CLIFF
    return in_the_air([MeshShape(ground.vertices, ground.triangles[is_steep], ground.edges)], berth)


@memoized(SOLUTIONS)
def _grid(obstacles: Obstacles, wanted: float, area: Array | None) -> ClearanceGrid:
    return ClearanceGrid(obstacles, wanted, area)


@memoized(SOLUTIONS)
def _without_small(grid: ClearanceGrid, size: float) -> ClearanceGrid:
    return grid.without_small(size)


@memoized(SOLUTIONS)
def _way(grid: ClearanceGrid, start: Array, goal: Array, wanted: float) -> Array | str:
    """The way, or why there is none. To find that out takes as long."""
    try:
        return find_way(grid, start, goal, wanted)
    except MusterError as error:
        return error.reason


def clearance_of(berths: Array) -> Array:
    """The (n,) distances that units with (n,) berths keep from walls."""
    return np.asarray(SKIN * np.maximum(berths, 0.01))


class Scenery:
    """The obstacles as one formation's units meet them: the still ones, and those of any frame."""

    def __init__(
        self,
        snapshot: Snapshot,
        slots: Array,
        base: float,
        flies: bool,
        level: Level | None = None,
        area: Array | None = None,
    ) -> None:
        """`slots` are those of all cues.

        `base` is the anchor's height, where there is no ground. `level` is the ground's, and
        `area` has the (2, 2) corners of the part of it that the formation may cross.
        """
        settings = snapshot.settings
        self._snapshot = snapshot
        radius = max(float(snapshot.bodies.berth.max()), 0.01)
        ground = settings.ground(snapshot.clock.origin) if settings.ground else None
        base = 0.0 if level else base
        base += float(slots[:, 2].min()) if len(slots) else 0.0
        self.mover = Mover(radius, snapshot.bodies.tallest, flies, round(base, 4), ground, level)
        self._small = 0.0
        self._has_cliffs = bool(level and not level.is_open)
        self._area = area if self._has_cliffs else None
        # That of the largest unit, for which the group's way is laid.
        self.clearance = SKIN * radius
        # The room that lets the widest cue pass as it is.
        across = slots[:, [0, 2] if flies else [0]]
        self.wanted = round(float(np.abs(across).max(initial=0)) + 1.3 * radius + 0.05, 3)
        self._still = [signal for signal in snapshot.obstacles if signal.static]
        self.moving_meshes = [signal for signal in snapshot.obstacles if not signal.static]

    @property
    def has_moving(self) -> bool:
        return bool(self.moving_meshes)

    def _standing(self, parked: Sequence[MeshShape] = ()) -> Obstacles | None:
        """The still obstacles, with some more."""
        meshes = [*(signal(0) for signal in self._still), *parked]
        if not (meshes or self._has_cliffs):
            return None
        found = _obstacles(meshes, self.mover, 2.5 * self.clearance, self._has_cliffs)
        return found if found.walls else None

    def of(self, mesh: MeshShape) -> Obstacles | None:
        """One mesh as an obstacle, or None if it is not in the units' way."""
        found = _obstacles([mesh], self.mover, 2.5 * self.clearance)
        return found if found.walls else None

    @cached_property
    def still(self) -> Obstacles | None:
        """The obstacles that never move, or None if none is in the units' way."""
        return self._standing()

    def moving(self, frame: float, reach: float = 0.0) -> Obstacles | None:
        """The moving obstacles on a frame, to be searched within `reach`, or None."""
        if not self.moving_meshes:
            return None
        found = Obstacles(
            [signal(frame) for signal in self.moving_meshes], self.mover, max(reach, self.clearance)
        )
        return found if found.walls else None

    def moving_velocities(self, frame: float) -> tuple[Array, Array]:
        """The (m, axes) middles and velocities, in m/s, of the moving obstacles."""
        clock, axes = self._snapshot.clock, self.mover.axes
        later = clock.frame_of_step(clock.step_at(frame) + 1)
        now, soon = (
            np.array([s(at).vertices.mean(0)[:axes] for s in self.moving_meshes])
            for at in (frame, later)
        )
        return now, (soon - now) * (clock.fps / (later - frame))

    @cached_property
    def grid(self) -> ClearanceGrid | None:
        """The room around the still obstacles, or None if there are none."""
        return _grid(self.still, self.wanted, self._area) if self.still else None

    @property
    def way_grid(self) -> ClearanceGrid | None:
        """The grid that ways are found on."""
        return _without_small(self.grid, self._small) if self.grid and self._small else self.grid

    def through_woods(self, size: float) -> "Scenery":
        """The same, with ways that leave obstacles up to a size to the units."""
        own = copy.copy(self)
        own._small = round(size, 3)
        return own

    def grid_on(self, frame: float) -> ClearanceGrid | None:
        """As `grid`, with those moving obstacles too that are at rest on a frame."""
        if not self.moving_meshes:
            return self.grid
        speeds = lengths(self.moving_velocities(frame)[1])
        later = frame + self._snapshot.clock.fps
        parked = [
            signal(frame)
            for signal, speed in zip(self.moving_meshes, speeds, strict=True)
            if not speed and signal(later).key == signal(frame).key
        ]
        if not parked:
            return self.grid
        found = self._standing(parked)
        return _grid(found, 4 * self.mover.radius, self._area) if found else None

    def way(self, start: Array, goal: Array, threshold: float, lenient: bool = False) -> Array:
        """(n, 3) points around the still obstacles. Goals within `threshold` share one search.

        A `lenient` way to a goal inside an obstacle ends beside it.
        """
        grid, axes = self.way_grid, self.mover.axes
        if grid is None or self.still is None:
            return np.array([start, goal])
        ends = np.array([start, goal])[:, :axes]
        is_roomy = (grid.room_at(ends) > self.clearance + grid.cell)[:, None] & bool(self._small)
        if not (lenient or is_roomy[1]) and self.still.contain(ends)[1]:
            raise MusterError(
                "The goal is unreachable: it is inside an obstacle"
                + ", or on too steep a slope" * self._has_cliffs
            )
        free_start, free_goal = np.where(is_roomy, ends, self.still.freed(ends, self.clearance))
        rough = np.rint(free_goal / threshold) * threshold if threshold else free_goal
        if not grid.in_sight(free_goal[None], rough[None], grid.least)[0]:
            rough = free_goal
        if isinstance(points := _way(grid, free_start, rough, self.wanted), str):
            raise MusterError(points)
        # The last stretch swings over to the exact goal.
        left = np.r_[np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)[::-1])[::-1], 0]
        swing = np.clip(1 - left / max(6 * threshold, 1e-9), 0, 1)
        room = np.clip((grid.room_at(points) - grid.least) / max(threshold, 1e-9), 0, 1)
        points = points + (free_goal - rough) * np.r_[0, (swing * room)[1:-1], 1][:, None]
        if axes == 2:
            points = np.c_[points, goal[2] + (start[2] - goal[2]) * left / max(left[0], 1e-9)]
        return np.concatenate(([start], points))

    def freed(self, positions: Array, berths: Array, frame: float | None) -> Array:
        """(n, 3) slots moved out of the still obstacles, and out of the moving ones on `frame`."""
        for obstacles in (None if frame is None else self.moving(frame), self.still):
            if obstacles:
                positions = positions.copy(order="F")
                positions[:, : self.mover.axes] = obstacles.freed(
                    positions[:, : self.mover.axes], clearance_of(berths)
                )
        return positions
