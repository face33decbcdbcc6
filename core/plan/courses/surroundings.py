"""How a formation meets the world: whether it flies, the levels of its ground, its obstacles."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...base.arrays import Array, lengths
from ...base.signals import Constant, Signal
from ...geometry.neighbors import nearest_within
from ...geometry.transform import Transform
from ...model.snapshot import Snapshot
from ...model.sources import MeshShape
from ...world.scenery import Scenery
from ...world.terrain import Terrain, terrain_of
from ...world.walls import samples

# In metres: how far from its ends a way may lead at least, and the grid that this is rounded to.
_FAR, _TILE = 192, 64
# In metres: how far past a formation's slots an obstacle may matter to its way.
_BERTH = 2.0


class Surroundings:
    """`find_slots` gives the (s, 3) slots of all cues."""

    def __init__(self, snapshot: Snapshot, find_slots: Callable[[], Array]) -> None:
        self._snapshot, self._find_slots = snapshot, find_slots
        self._sceneries: dict[tuple[object, ...], Scenery] = {}
        # The height from which a route has first seen the obstacles.
        self.first_height: float | None = None

    @cached_property
    def flies(self) -> bool:
        """Whether units move and meet obstacles in three dimensions."""
        snapshot, settings = self._snapshot, self._snapshot.settings
        if snapshot.airfield:
            return True
        if settings.movement != "auto":
            return settings.movement == "fly"
        if snapshot.limits.aircraft or snapshot.has_boids:
            return True
        has_feet = any(gait and gait.stride for gait in snapshot.models.gaits)
        if settings.ground and (has_feet or snapshot.models.adopts):
            return False
        heights = self._find_slots()[:, 2]
        return bool(len(heights) and np.ptp(heights) > snapshot.bodies.radius[-1])

    @cached_property
    def is_airborne(self) -> bool:
        """Whether it flies, or has no ground and banks or climbs as a flat flight of jets does."""
        snapshot, origin = self._snapshot, self._snapshot.clock.origin
        own, params = snapshot.settings, snapshot.route.params if snapshot.route else {}
        if self.flies or own.ground or own.movement == "walk":
            return self.flies
        heights = [0.0]
        if curve := params.get("curve"):
            heights += (float(np.ptp(line.points[:, 2])) for line in curve(origin).lines)
        if len(points := params.get("points", ())) and np.shape(points)[-1] == 3:
            heights.append(float(np.ptp(np.asarray(points)[:, 2])))
        has_feet = any(gait and gait.stride for gait in snapshot.models.gaits)
        return not has_feet and (max(heights) > snapshot.bodies.tallest or bool(own.bank(origin)))

    @cached_property
    def acceleration(self) -> float:
        """The most that its units have as bodies. Infinite for those that have no momentum."""
        own, limits = self._snapshot.settings, self._snapshot.limits
        is_free = not own.own_acceleration and (own.keep_apart == "off" or self.is_airborne)
        return math.inf if is_free or limits.drill else own.unit_acceleration

    @cached_property
    def follows_ground(self) -> bool:
        """Whether each unit's height counts from the ground under it."""
        return self._snapshot.settings.ground is not None and not self.flies

    @cached_property
    def terrain(self) -> Terrain | None:
        """The ground, if units walk on it and it has levels or places that they cannot walk."""
        settings = self._snapshot.settings
        ground, slope = settings.ground, settings.max_slope
        if not (ground and ground.static) or self.flies or not len(ground(0).triangles):
            return None
        terrain = terrain_of(ground(0), self._snapshot.bodies.tallest, slope)
        return terrain if terrain.decks or not terrain.levels[0].is_open else None

    @property
    def has_obstacles(self) -> bool:
        return bool(self._snapshot.obstacles or self.terrain)

    @property
    def has_decks(self) -> bool:
        return bool(self.terrain and self.terrain.decks)

    def are_near(
        self,
        anchor: Callable[[float], Transform],
        first: float,
        last: float,
        slots: Array,
        reach: float,
    ) -> bool:
        """Whether obstacles may be within some reach of an anchor, between two frames."""
        if not self.has_obstacles or self.has_decks or last == math.inf:
            return self.has_obstacles
        line = np.array([anchor(at).position for at in np.linspace(first, last, 65).tolist()])
        scenery = self.scenery(slots, line)
        if not (scenery and scenery.still and scenery.still.walls):
            return False
        reach += _BERTH + 2 * scenery.clearance + float(lengths(np.diff(line, axis=0)).max())
        walls = samples(scenery.still.walls.walls, _BERTH)[0]
        return bool((nearest_within(walls, line[:, : scenery.mover.axes], reach) >= 0).any())

    def with_parked(
        self, anchor: Callable[[float], Transform], first: float, last: float, slots: Array
    ) -> "Surroundings | None":
        """With the moving obstacles that are at rest when an anchor comes by, if there are any."""
        snapshot, parked = self._snapshot, list[Signal[MeshShape]]()
        moving = [signal for signal in snapshot.obstacles if not signal.static]
        if not moving or not math.isfinite(last):
            return None
        frames = np.linspace(first, last, 65)
        line = np.array([anchor(frame).position for frame in frames.tolist()])
        reach = lengths(slots).max(initial=0) + lengths(np.diff(line, axis=0)).max() / 2
        for signal in moving:
            for frame, place in zip(frames.tolist(), line, strict=True):
                mesh = signal(frame)
                low, high = mesh.vertices.min(0), mesh.vertices.max(0)
                if math.dist(place, place.clip(low, high)) < reach + 1:
                    if signal(frame + snapshot.fps).key == mesh.key:
                        parked.append(Constant(mesh))
                    break
        more = replace(snapshot, obstacles=(*snapshot.obstacles, *parked))
        return Surroundings(more, self._find_slots) if parked else None

    def scenery(self, slots: Array, near: Array, level: int = 0) -> Scenery | None:
        """The obstacles as a formation meets them on a level, on its way along (p, 3) points."""
        if not self.has_obstacles:
            return None
        height, own, area = float(near[0, 2]), None, None
        if self.first_height is None:
            self.first_height = height
        if self.terrain:
            own, height = self.terrain.levels[level], 0.0
            reach = max(_FAR, math.hypot(*np.ptp(near[:, :2], axis=0)))
            low, high = near[:, :2].min(0) - reach, near[:, :2].max(0) + reach
            area = np.array([np.floor(low / _TILE), np.ceil(high / _TILE)]) * _TILE
            area = area.clip(own.ground.low, own.ground.high)
        extent = (np.abs(slots).max(0, initial=0).tobytes(), slots[:, 2].min(initial=np.inf))
        key = (height, level, extent, None if area is None else area.tobytes())
        if key not in self._sceneries:
            self._sceneries[key] = Scenery(self._snapshot, slots, height, self.flies, own, area)
        return self._sceneries[key]
