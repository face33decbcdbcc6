"""Put units on the ground, or keep them above it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..base.arrays import UP, Array, lerp, normalized, smoothstep, spread
from ..geometry import quaternions
from ..model.poses import Poses
from ..plan.casualties.falls import Falls
from ..plan.plan import Plan
from ..world.airway import airway_over, at_least
from ..world.ground import Ground
from ..world.terrain import terrain_of
from .fallen import toppling_frames
from .placed import Placed
from .split import in_world
from .targets import Targets


def by_level(levels: Array | None) -> Iterator[tuple[int, Any]]:
    """Each level that is in use, with an index of the units on it."""
    if levels is None or (levels == levels[:1]).all():
        yield 0 if levels is None or not len(levels) else int(levels[0]), slice(None)
    else:
        yield from ((level, levels == level) for level in np.unique(levels).tolist())


def grounds(plan: Plan, levels: Array | None, frame: float) -> Iterator[tuple[Ground, Any]]:
    """Each level of the ground that is in use, with an index of the units on it."""
    terrain, mesh = plan.surroundings.terrain, plan.snapshot.settings.ground
    assert mesh is not None
    for level, units in by_level(levels):
        yield terrain.levels[level].ground if terrain else Ground(mesh(frame)), units


def on_ground(targets: Targets, positions: Array, placed: Placed, frame: float) -> Array:
    """(n, 3) positions, put on the ground at the heights that their slots have."""
    above, standing = targets.heights(positions, placed, frame), positions.copy(order="F")
    for ground, units in grounds(targets.plan, placed.levels, frame):
        flat = positions[units, 2] - above[units]
        standing[units, 2] = above[units] + ground.heights(positions[units], flat)
    return standing


def leaning(
    plan: Plan,
    headings: Array,
    positions: Array,
    levels: Array | None,
    falls_on: Callable[[float], Falls | None],
    frame: float,
) -> Array:
    """(n or 1, 4) headings, tilted toward the ground's slope. The fallen lie along it."""

    def slopes(units: Any, reach: float) -> Array:
        places = positions[units]
        found, own = (
            np.empty(places.shape),
            levels if levels is None else spread(levels, plan.count)[units],
        )
        for ground, some in grounds(plan, own, frame):
            found[some] = ground.normals(places[some], reach)
        return found

    tilt, falls = plan.snapshot.settings.tilt(frame), falls_on(frame)
    lying = np.flatnonzero(falls.hit < frame) if falls else np.empty(0, np.intp)
    if not (tilt or len(lying)):
        return headings
    ups = np.repeat(UP.reshape(1, 3), plan.count, axis=0)
    if tilt:
        ups = lerp(ups, slopes(slice(None), max(plan.bodies.largest_radius, 0.05)), tilt)
    if falls and len(lying):
        done = smoothstep((frame - falls.hit[lying]) / toppling_frames(plan.snapshot))
        ups[lying] = lerp(ups[lying], slopes(lying, max(plan.bodies.tallest / 2, 0.05)), done)
    return quaternions.multiply(quaternions.between(UP, normalized(ups)), headings)


class Headroom:
    """For flyers over a ground. They pass under its decks."""

    def __init__(self, targets: Targets) -> None:
        self._targets, plan = targets, targets.plan
        self._settings, self._radius = plan.snapshot.settings, max(plan.bodies.largest_radius, 0.01)
        self._lowest = {
            cue: float(cue.slots_at_rest.positions[:, 2].min(initial=0))
            for cue in plan.timeline.cues
        }
        self._still: Ground | None = None
        if (mesh := self._settings.ground) and mesh.static:
            self._still = terrain_of(mesh(0), plan.snapshot.bodies.tallest, 0.0).lowest.ground

    def _ground(self, frame: float) -> Ground:
        assert self._settings.ground is not None
        return self._still or Ground(self._settings.ground(frame))

    def _perches(self, frame: float) -> Any:
        """How far units are in cues that may have them sit on the ground."""
        return in_world(self._targets.plan.timeline.in_play(frame))

    def _with_heights(self, poses: Poses, heights: Array) -> Poses:
        positions = poses.positions.copy(order="F")
        positions[:, 2] = heights
        return poses.moved(positions)

    def lifted(self, placed: Placed, frame: float) -> Poses:
        """The slots, raised by as much as the formation's underside would be too low there."""
        positions, radius = placed.poses.positions, self._radius
        lowest = self._lowest[placed.playing[0].cue]
        for cue, share in placed.playing[1:]:
            own = min(lowest, self._lowest[cue]) if cue.is_for_some else self._lowest[cue]
            lowest += (own - lowest) * float(np.mean(share))
        underside = positions[:, 2] - self._targets.heights(positions, placed, frame) + lowest
        least = airway_over(self._ground(frame)).heights(positions) + 3 * radius
        lift = (at_least(underside, least, 2 * radius) - underside) * (1 - in_world(placed.playing))
        return self._with_heights(placed.poses, positions[:, 2] + lift)

    def least(self, positions: Array, frame: float) -> Array:
        """The (n,) heights that flyers at (n, 3) places must not sink below."""
        ground = self._ground(frame)
        # The airway is smoothed, and so may cut a sharp crest.
        heights = airway_over(ground).heights(positions), ground.heights(positions, -np.inf)
        return np.asarray(np.maximum(*heights) + self._radius)

    def cushioned(self, poses: Poses, frame: float) -> Poses:
        """The poses, with those that roam too low held up gently."""
        least, own = self.least(poses.positions, frame) + self._radius, poses.positions[:, 2]
        return self._with_heights(
            poses, lerp(at_least(own, least, self._radius), own, self._perches(frame))
        )

    def above(self, poses: Poses, frame: float) -> Poses:
        """The poses, with none under the ground."""
        least = self._ground(frame).heights(poses.positions, -np.inf)
        least = least + self._radius * (1 - self._perches(frame))
        return self._with_heights(poses, np.maximum(poses.positions[:, 2], least))
