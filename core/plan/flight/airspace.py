"""Where aircraft may be, and the places in it at which spares hover."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, lengths, normalized
from ...base.cache import memoized
from ...geometry.fence import Fence
from ...geometry.transform import Transform
from ...model.limits import floor_of
from ...model.slots import Slots
from ...model.snapshot import Snapshot
from ...world.ground import Ground
from ...world.obstacles import Obstacles
from ...world.scenery import cliffs_of, in_the_air

# In distances: room enough for a plain morph to need no detour.
_HOVER_SPACING = 1.5
_MOST_CELLS = 48


class Airspace(NamedTuple):
    """The bounds on a formation in the world, and its (4, 4) anchor on some frame."""

    anchor: Array
    # What two units keep between them.
    distance: float
    # Heights over the ground.
    floor: float
    ceiling: float
    fence: Fence | None
    fence_margin: float = 0.0
    ground: Ground | None = None
    # Those that hold still, if aircraft keep their distance from them.
    obstacles: Obstacles | None = None
    # The steep parts of the ground, from which they keep the floor's height sideways too.
    cliffs: Obstacles | None = None

    @staticmethod
    def of(snapshot: Snapshot, anchor: Transform) -> "Airspace":
        limits = snapshot.limits
        still = [each(0) for each in snapshot.obstacles if each.static and snapshot.berth]
        ground, floor = snapshot.airfield, max(floor_of(limits), 0)
        return Airspace(
            anchor.matrix,
            limits.min_distance or 2 * max(snapshot.bodies.largest_radius, 0.05),
            floor,
            limits.max_altitude or np.inf,
            limits.fence(snapshot.clock.origin),
            limits.fence_margin,
            Ground(ground) if ground else None,
            in_the_air(still, snapshot.berth),
            cliffs_of(ground, floor) if ground and floor else None,
        )

    @property
    def over_pads(self) -> "Airspace":
        """The bounds on height alone, since no figure over the pads can move sideways."""
        return self._replace(fence=None, obstacles=None, cliffs=None, ceiling=self.top)

    @property
    def scale(self) -> float:
        """The least of the world's lengths that one of the formation's own makes."""
        return float(lengths(self.anchor[:3, :3].T).min()) or 1.0

    @property
    def top(self) -> float:
        """The ceiling, or the fence's roof if that is lower."""
        level = float(self.anchor[2, 3]) if self.ground else 0.0
        return min(
            self.ceiling, self.fence.top - self.fence_margin - level if self.fence else np.inf
        )

    def in_world(self, places: Array) -> Array:
        return np.asarray(places @ self.anchor[:3, :3].T + self.anchor[:3, 3])

    def heights(self, points: Array) -> Array:
        """The (m,) heights over the ground of (m, 3) points in the world."""
        return np.asarray(points[:, 2] - (self.ground.heights(points, 0.0) if self.ground else 0))

    def room(self, points: Array) -> tuple[Array, Array]:
        """The (m,) room to spare from the fence and the obstacles, and the (m, 3) ways to more."""
        room, way = np.full(len(points), np.inf), np.zeros((len(points), 3))
        every = (self.fence, self.obstacles, self.cliffs)
        for walls, needed in zip(
            every, (self.fence_margin, self.distance, self.floor), strict=True
        ):
            if walls and len(points):
                own, out = walls.room(points)
                way[own - needed < room] = out[own - needed < room]
                room = np.minimum(room, own - needed)
        return room, way

    def has_room(self, points: Array, margin: float) -> Array:
        """An (m,) mask of the (m, 3) points in the world that are so far within all bounds."""
        heights = self.heights(points)
        fits = (heights >= self.floor + margin) & (heights <= self.ceiling - margin)
        fits[fits] = self.room(points[fits])[0] >= margin
        return np.asarray(fits)


@memoized()
def hovering(
    count: int, boxes: Sequence[Array], airspace: Airspace, eye: Array | None = None
) -> Slots:
    """Places behind the first of some (2, 3) boxes as an eye sees it, and clear of them all."""
    step = _HOVER_SPACING * airspace.distance / airspace.scale
    behind = np.r_[boxes[0][:, 0].mean(), boxes[0][1, 1] + step, boxes[0][:, 2].mean()]
    middle, sight = boxes[0].mean(0), np.array([0, 1.0, 0])
    if eye is not None:
        sight = normalized(middle - eye)
        exits = (np.ptp(boxes[0], axis=0) / 2 + step) / (np.abs(sight) + 1e-9)
        behind = middle + sight * exits.min()
    height, edge = airspace.heights(airspace.in_world(behind[None]))[0], 0.51 * airspace.distance
    behind[2] += (min(max(height, airspace.floor + edge), airspace.top - edge) - height) / (
        airspace.scale
    )
    reach = int(count ** (1 / 3)) + 1
    while True:
        cells = np.indices([2 * reach + 1] * 3).reshape(3, -1).T - reach
        # Wide and flat, as a figure is.
        nearness = (cells * cells) @ (1, 3, 1)
        if eye is not None:
            depths = (behind + step * cells - middle) @ sight
            aside = behind + step * cells - middle - depths[:, None] * sight
            nearness = lengths(aside) ** 2 + 0.5 * depths**2 + 1e6 * step**2 * (depths < step)
            nearness = (nearness / step**2).round(4)
        places = behind + step * cells[np.argsort(nearness, kind="stable")]
        for low, high in boxes:
            places = places[((places < low - 0.99 * step) | (places > high + 0.99 * step)).any(1)]
        free = places[airspace.has_room(airspace.in_world(places), airspace.distance / 2)]
        if len(free) >= count:
            return Slots(free[:count])
        if reach >= _MOST_CELLS:
            # There is no room for them, which Check reports.
            return Slots(np.resize(np.r_[free, places, [behind]], (count, 3)))
        reach = min(2 * reach, _MOST_CELLS)
