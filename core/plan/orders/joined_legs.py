"""One leg after another, each taking over smoothly from the one before."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array, lengths, smoothstep
from ...geometry import quaternions
from ...model.poses import Poses
from ..cues.planned_cue import Playing
from .legs import Leg, Stand, wrapped


class JoinedLeg:
    """A leg from its start on, with what is left of the leg before.

    That one's time slows to a stop, and the leg starts from where it will then stand. The two
    motions add up, so no velocity jumps. Then any shape that it has left, such as a bend, fades.
    """

    def __init__(
        self,
        leg: Leg,
        start: float,
        fps: float,
        ramp: float,
        before: "JoinedLeg | None",
        slots: Array,
        flows_on: bool = False,
    ) -> None:
        """`ramp` is the seconds that it takes to halt. One that `flows_on` lets the last end."""
        self.leg, self.start, self._before, self._flows_on = leg, start, before, flows_on
        self._braking: float = (
            ramp * fps if before is None or not leg.keeps_shape else before._braking
        )
        self._braked = self._faded = start
        if before:
            brakes = before._braking * (before.end > start)
            self._braked = self._faded = before.end if flows_on else start + brakes
            stops = before.end if flows_on else before.stops_on(start)
            left = before.place(Poses(slots), stops, ()).positions
            if (
                far := lengths(left - leg.place(Poses(slots), start, ()).positions).max(initial=0)
            ) > 1e-6:
                self._faded = (
                    np.inf if leg.keeps_shape else self._braked + fps * (ramp + 2 * far / leg.speed)
                )
        self._levels = before if before and leg.levels(start, np.zeros(1)) is None else None

    @property
    def end(self) -> float:
        """The frame from which it holds still."""
        return max(self.leg.end, self._braked if self._faded == np.inf else self._faded)

    @property
    def holds_shape(self) -> bool:
        """Whether it stands in the shape that the leg before has left."""
        return self._faded == np.inf

    def stops_on(self, frame: float) -> float:
        """Its own frame on which it stands, if it is taken over from on a frame."""
        return frame + self._braking / 2

    def _slowed(self, frame: float) -> float:
        """The own frame of the leg before."""
        if self._flows_on or not self._before:
            return frame
        done = min((frame - self.start) / self._before._braking, 1)
        return self.start + self._before._braking * (done - done * done / 2)

    def where(self, frame: float) -> Stand:
        own = self.leg.where(frame)
        if not self._before or frame >= self._braked:
            return own
        old, first = self._before.where(self._slowed(frame)), self.leg.stand
        return Stand(
            own.position + old.position - first.position,
            own.heading + wrapped(old.heading - first.heading),
        )

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing]) -> Poses:
        if not self._before or frame >= self._faded:
            return self.leg.place(poses, frame, playing)
        old = self._before.place(poses, self._slowed(frame), playing)
        if self.leg.keeps_shape:
            return old._replace(aims=poses.aims) if frame >= self._braked else old
        own, first = (self.leg.place(poses, at, playing) for at in (frame, self.start))
        left = 1 - float(smoothstep((frame - self._braked) / max(self._faded - self._braked, 1e-9)))
        turns = quaternions.multiply(old.rotations, quaternions.conjugate(first.rotations))
        return own.placed(
            own.positions + (old.positions - first.positions) * left,
            quaternions.multiply(
                quaternions.blend(quaternions.IDENTITY, turns, left), own.rotations
            ),
            own.scales,
        )

    def levels(self, frame: float, behind: Array) -> Array | None:
        joined = self
        while joined._levels:
            joined, frame = joined._levels, joined._slowed(frame)
        return joined.leg.levels(frame, behind)
