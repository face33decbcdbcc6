"""What a behavior is told about the frame that it works on."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.signals import Clock, Signal
from ..model.slots import Slots
from ..plan.courses.course import Course
from ..plan.cues.planned_cue import Playing

# A unit that is inside a falloff for less than this share of a loop makes no lap for that.
_GRAZED = 0.1


class Rate(NamedTuple):
    """A speed or frequency, read as the cycles that it has made since the time origin."""

    signal: Signal[float]
    period: float
    clock: Clock
    loop: float
    frame: float

    def made_by(self, frame: float) -> float:
        """The cycles from the time origin to a frame, whatever the loop."""
        return self.signal.integral(self.clock.origin, frame) / (self.clock.fps * self.period)

    def cycles(
        self,
        multiple: Any = 1.0,
        least: Any = 1,
        frame: float | None = None,
        made_by: Callable[[float], Any] | None = None,
    ) -> Any:
        """The cycles of `multiple` times this rate, or of what each unit has `made_by` a frame.

        In a loop they are stretched to a whole number, of at least `least`.
        """
        frame = self.frame if frame is None else frame
        if not self.loop:
            return (made_by or self.made_by)(frame) * multiple
        # One that counts from beat 1 has a head start.
        ahead, made_by = (
            0.0 if made_by else self.made_by(self.clock.origin),
            made_by or self.made_by,
        )
        laps, into_lap = divmod(frame - self.clock.origin, self.loop)
        natural, done = (made_by(self.clock.origin + at) - ahead for at in (self.loop, into_lap))
        per_lap, stands = natural * multiple, abs(natural) < 1e-9
        whole = np.sign(per_lap) * np.maximum(np.rint(np.abs(per_lap)), least)
        if np.ndim(stands):
            return np.where(stands, done * multiple, (laps + done / (natural + stands)) * whole)
        return ahead * multiple + (done * multiple if stands else (laps + done / natural) * whole)

    @property
    def is_idle(self) -> bool:
        return self.signal.static and not self.signal(0)

    @property
    def per_loop(self) -> int:
        """The whole cycles in one loop, or 0 without one."""
        if not self.loop:
            return 0
        start, end = (self.cycles(frame=self.clock.origin + at) for at in (0, self.loop))
        return abs(round(end - start))


def layouts_of(playing: Sequence[Playing], frame: float) -> tuple[tuple[float, Slots], ...]:
    """The slots of each cue in play, oldest first, with its share of the whole."""
    layouts, left = [], 1.0
    for cue, share in playing[:0:-1]:
        part = left * float(share.mean() if isinstance(share, np.ndarray) else share)
        layouts.append((part, cue.slots.at(frame)))
        left -= part
    return ((left, playing[0].cue.slots.at(frame)), *layouts[::-1])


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
    # The cues in play.
    playing: Sequence[Playing] = ()
    # For a graded behavior: each unit's share of the effect.
    strength: Any = 1.0
    # Where that changes: gives the (n,) cycles that units have made inside the falloff by a frame.
    made_inside: Callable[[float], Array] | None = None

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
        multiple, inside = multiple * self.steady_weight, self.made_inside
        if inside is None:
            # So a loop has whole laps for every unit.
            multiple, least = multiple * self.strength, least * (self.strength > 0.5)
        elif rate.loop:
            ends = rate.clock.origin + rate.loop
            least = least * (np.abs(inside(ends)) > _GRAZED * abs(rate.made_by(ends)))
        laps, fade = rate.cycles(multiple, least, None, inside), self.weight / self.steady_weight
        if fade == 1:
            return laps
        return fade * (laps - np.rint(rate.cycles(multiple, least, self.settled_frame(), inside)))
