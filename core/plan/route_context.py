"""What a route is told about the formation that takes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..base.arrays import Array, lengths
from ..base.easing import ease
from ..base.signals import Clock
from ..geometry.trail import Steadying, Trail
from ..model.snapshot import Snapshot
from ..schema.settings import RouteSettings
from ..world.narrowing import Narrowing
from ..world.scenery import Scenery
from .trail_course import TimedTrail, TrailCourse


@dataclass(frozen=True)
class RouteContext:
    """The formation that takes a route, and the means to lay a course for it."""

    snapshot: Snapshot
    # The settings that every route has.
    settings: RouteSettings
    # Gives the slots of all cues, at rest.
    find_slots: Callable[[], Array]
    # Gives the obstacles as seen from an anchor at some height, if there are any.
    scenery: Callable[[float], Scenery | None]
    # Gives the widest layout in play between two distances. Without it nothing narrows.
    slots_between: Callable[[float, float], Array] | None = None

    @property
    def clock(self) -> Clock:
        return self.snapshot.clock

    @property
    def snakes(self) -> bool:
        return bool(self.settings.turn == "snake")

    @cached_property
    def slots(self) -> Array:
        """(s, 3): the slots of all cues at rest, in the formation's own space."""
        return self.find_slots()

    @cached_property
    def radius(self) -> float:
        """The distance from the anchor to the farthest slot."""
        return float(lengths(self.slots).max(initial=0))

    def eased(self, progress: float) -> float:
        return float(ease(self.settings.easing, progress))

    def way(
        self,
        points: Array,
        closed: bool = False,
        wobbly: bool = False,
        halts: Sequence[float] = (),
        steadiness: float = 0.0,
    ) -> TimedTrail:
        """A trail through (p, 3) points. The kinks of `wobbly` ones do not turn the group.

        It waits at the distances `halts`. With a `steadiness`, it takes so many times its own
        radius to turn by a radian.
        """
        settings = self.snapshot.settings
        level = self.settings.level or settings.ground is not None
        steadying = partial(self._steadying, steadiness) if steadiness else None
        if settings.old_motion:
            halts, steadying = (), None
        trail = Trail(points, closed, level, self._corner_reach, wobbly, halts, steadying)
        scenery = (
            self.scenery(float(points[0, 2])) if self.slots_between and len(self.slots) else None
        )
        if not (
            scenery
            and self.slots_between
            and not scenery.body.flies
            and scenery.still
            and trail.length
        ):
            return TimedTrail(trail)
        grid = scenery.grid
        assert grid is not None
        narrowing = Narrowing(
            trail, grid, scenery.body.radius, self.slots_between, self.slots, settings.old_motion
        )
        bends = lengths(trail.line[-1:] - trail.line[:1])[0] < 0.999 * trail.length
        grazes = bends and grid.room_at(trail.line[:, :2]).min() < grid.wanted + 2 * grid.cell
        if not settings.old_motion:
            grazes = bends and narrowing.passes_walls
        return TimedTrail(trail, narrowing if grazes or narrowing.acts else None)

    def _steadying(self, steadiness: float) -> Steadying:
        size = self._corner_reach() / 3 if self.snakes else self._corner_reach()
        return Steadying(self.snapshot.settings.least_move, steadiness * size)

    def _corner_reach(self) -> float:
        """As far as the outermost unit has to swing. A snake's inner ranks need more, or cross."""
        half_width = float(np.abs(self.slots[:, 0]).max(initial=0))
        return max(3 * half_width if self.snakes else self.radius, 0.5)

    def along(self, way: TimedTrail, effort: Callable[[float], float]) -> TrailCourse:
        """The course that follows a trail, given its effort on each frame."""
        return TrailCourse(lambda _: way, effort, self.snakes)
