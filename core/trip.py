"""What a route is told about the formation that takes it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, lengths
from .course import TrailCourse
from .easing import ease
from .geometry.trail import Trail
from .signals import Clock, Values
from .snapshot import Snapshot


@dataclass(frozen=True)
class Trip:
    snapshot: Snapshot
    # The settings that every route has.
    shared: Values
    # Gives the slots of all cues, at rest.
    find_slots: Callable[[], Array]

    @property
    def clock(self) -> Clock:
        return self.snapshot.clock

    @property
    def snakes(self) -> bool:
        return bool(self.shared["turn"] == "snake")

    @cached_property
    def slots(self) -> Array:
        return self.find_slots()

    def eased(self, progress: float) -> float:
        return float(ease(self.shared["easing"], progress))

    def trail(self, points: Array, closed: bool = False) -> Trail:
        return Trail(points, closed, self.shared["level"], self._corner_reach)

    def _corner_reach(self) -> float:
        """As far as the outermost unit has to swing."""
        swing = np.abs(self.slots[:, 0]) if self.snakes else lengths(self.slots)
        return float(swing.max(initial=0.5))

    def along(
        self, trail: Callable[[float], Trail], distance: Callable[[float], float]
    ) -> TrailCourse:
        return TrailCourse(trail, distance, self.snakes)
