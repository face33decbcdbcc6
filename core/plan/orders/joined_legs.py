"""One leg after another, each taking over smoothly from the one before."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array, lengths, smoothstep
from ...geometry import quaternions
from ...model.poses import Poses
from ..cues.planned_cue import Playing
from .legs import RAMP, Leg, Stand, wrapped


class JoinedLeg:
    """A leg from its start on, with what is left of the leg before.

    That one's time slows to a stop, and the leg starts from where it will then stand. The two
    motions add up, so no velocity jumps. Then any shape that it has left, such as a bend, fades.
    """

    def __init__(
        self, leg: Leg, start: float, fps: float, before: "JoinedLeg | None", slots: Array
    ) -> None:
        self.leg, self.start, self._fps, self._before = leg, start, fps, before
        self._braked = start + RAMP * fps * bool(before and before.end > start)
        self._faded = self._braked
        if before:
            left = before.place(Poses(slots), before.stops_on(start), ()).positions
            if (
                far := lengths(left - leg.place(Poses(slots), start, ()).positions).max(initial=0)
            ) > 1e-6:
                self._faded = (
                    np.inf if leg.keeps_shape else self._braked + fps * (RAMP + 2 * far / leg.speed)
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
        return frame + RAMP * self._fps / 2

    def _slowed(self, frame: float) -> float:
        done = min((frame - self.start) / (RAMP * self._fps), 1)
        return self.start + RAMP * self._fps * (done - done * done / 2)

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
