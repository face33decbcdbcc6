"""What a behavior is told about the frame that it works on."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.signals import Clock, Signal
from ..model.slots import Slots
from ..plan.course import Course


class Rate(NamedTuple):
    """A speed or frequency, read as the cycles that it has made since the time origin."""

    signal: Signal[float]
    period: float
    clock: Clock
    loop: float
    frame: float

    def _cycles_at(self, frame: float) -> float:
        return self.signal.integral(self.clock.origin, frame) / (self.clock.fps * self.period)

    def cycles(self, multiple: Any = 1.0, least: Any = 1, frame: float | None = None) -> Any:
        """The cycles of `multiple` times this rate.

        In a loop they are stretched to a whole number, of at least `least`.
        """
        frame = self.frame if frame is None else frame
        if not self.loop:
            return self._cycles_at(frame) * multiple
        laps, into_lap = divmod(frame - self.clock.origin, self.loop)
        natural = self._cycles_at(self.clock.origin + self.loop)
        done = self._cycles_at(self.clock.origin + into_lap)
        if abs(natural) < 1e-9:
            return done * multiple
        per_lap = natural * multiple
        return (
            (laps + done / natural) * np.sign(per_lap) * np.maximum(np.rint(np.abs(per_lap)), least)
        )


class BehaviorContext(NamedTuple):
    """The frame, the layouts in play, and the weight of the behavior that runs."""

    frame: float
    clock: Clock
    course: Course
    # The cues in play, each with its share of the whole.
    layouts: tuple[tuple[float, Slots], ...]
    # Above 0, and at most 1. A behavior scales its whole effect by it.
    weight: float
    # The part of the weight that never changes.
    steady_weight: float
    # Gives the frame on which the weight last stood at nothing or at its steady value.
    settled_frame: Callable[[], float]
    old_motion: bool = False

    @property
    def slots(self) -> Slots:
        """The cue's slots at rest, for a behavior that works by slot."""
        return self.layouts[-1][1]

    @property
    def pivot(self) -> Array:
        """(3,): the layouts' origin, in the formation's own space."""
        return sum((share * slots.pivot for share, slots in self.layouts), np.zeros(3))

    @property
    def middle(self) -> Array:
        """(3,): the mean of the slots, in the formation's own space."""
        return sum((share * slots.middle for share, slots in self.layouts), np.zeros(3))

    @property
    def radius(self) -> float:
        """The distance from the middle to the farthest slot."""
        return max(sum(share * slots.radius for share, slots in self.layouts), 1e-6)

    def extent(self, axis: int) -> float:
        """The slots' size along an axis, and at least a tenth of the radius."""
        return max(
            sum(share * slots.extents[axis] for share, slots in self.layouts), 0.1 * self.radius
        )

    def laps(self, rate: Rate, multiple: Any = 1.0, least: Any = 1) -> Any:
        """The weighted cycles of a motion that goes round.

        Scaling all the laps made so far by a fading weight would spin them all back. So the whole
        laps from before the fade, which change nothing, are left out.
        """
        multiple = multiple * self.steady_weight
        laps = rate.cycles(multiple, least)
        fade = self.weight / self.steady_weight
        if fade == 1:
            return laps
        return fade * (laps - np.rint(rate.cycles(multiple, least, self.settled_frame())))
