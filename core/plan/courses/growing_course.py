"""A course that follows a motion for as long as that goes on."""

import math
from collections.abc import Callable, Sequence

from ...base.arrays import Array, lerp, smoothstep
from ...base.signals import PATIENCE, Clock
from ...geometry import quaternions
from ...geometry.transform import Transform
from ...model.poses import Poses
from ...model.snapshot import Snapshot
from ..cues.planned_cue import Playing
from .course import Course

# In seconds: how far past a frame its course was recorded, and how long one recording takes to
# hand over to the next.
_LOOK_AHEAD, _HANDOVER = 24, 2
# Seconds for which a trigger waits on an endless chase, which is slow to record.
_WAITED_FOR = 300


def following(record: Callable[[float], Course], snapshot: Snapshot, settles: float) -> Course:
    """The course behind a motion that `settles` on some frame, or never.

    `record` lays the course from the motion up to a frame.
    """
    clock = snapshot.own_clock
    seconds = clock.seconds(settles)
    length = max(seconds if seconds <= PATIENCE else 0, _LOOK_AHEAD) + _LOOK_AHEAD
    course = GrowingCourse(record, clock, length)
    if settles == math.inf:
        course.waited_for_until = clock.origin + _WAITED_FOR * clock.fps
    first = course.recording(0)
    return first if first.rests_from < math.inf else course


class GrowingCourse(Course):
    """Recordings that double in length. Which one a frame takes depends on that frame alone.

    A trail's facing looks ahead, so a longer recording can differ a little from a shorter one.
    """

    def __init__(self, record: Callable[[float], Course], clock: Clock, seconds: float) -> None:
        self._record, self._clock, self._seconds = record, clock, seconds
        self._recordings: dict[int, Course] = {}
        self.has_trail, self.cruises = self.recording(0).has_trail, self.recording(0).cruises

    def _end(self, number: int) -> float:
        return float(self._clock.origin + self._seconds * 2**number * self._clock.fps)

    def recording(self, number: int) -> Course:
        if number not in self._recordings:
            self._recordings[number] = self._record(self._end(number))
        return self._recordings[number]

    def _number(self, frame: float) -> int:
        needed = max((self._clock.seconds(frame) + _LOOK_AHEAD) / self._seconds, 1)
        return math.ceil(math.log2(needed))

    def _on(self, frame: float) -> Course:
        return self.recording(self._number(frame))

    def _handing_over(self, frame: float) -> tuple[Course, float]:
        """The next recording and its share, which is 0 but for a moment before it takes over."""
        number = self._number(frame)
        ends = self._end(number) - _LOOK_AHEAD * self._clock.fps
        share = float(smoothstep(1 - (ends - frame) / self._clock.fps / _HANDOVER))
        return self.recording(number + bool(share)), share

    def anchor(self, frame: float) -> Transform:
        own, (following, share) = self._on(frame).anchor(frame), self._handing_over(frame)
        if not share:
            return own
        other = following.anchor(frame)
        rotation = quaternions.blend(own.rotation, other.rotation, share)[0]
        return Transform.of(lerp(own.position, other.position, share).tolist(), rotation.tolist())

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing] = ()) -> Poses:
        following, share = self._handing_over(frame)
        placed = self._on(frame).place(poses, frame, playing)
        return placed.blended(following.place(poses, frame, playing), share) if share else placed

    def heights(self, positions: Array, local: Poses, frame: float) -> Array:
        return self._on(frame).heights(positions, local, frame)

    def lagged(self, poses: Poses, knots: Array, frames: Array) -> Poses:
        return self._on(knots[-1]).lagged(poses, knots, frames)

    def levels(self, frame: float, behind: Array) -> Array | None:
        return self._on(frame).levels(frame, behind)

    def effort(self, frame: float) -> float:
        return self._on(frame).effort(frame)

    def trailing(self, frame: float) -> float:
        return self._on(frame).trailing(frame)

    def arrival_by(self, frame: float) -> float | None:
        for number in range(self._number(self._clock.origin), self._number(frame) + 1):
            arrival = self.recording(number).arrival
            if arrival is not None and self._number(arrival) <= number:
                return arrival
        return None

    def reads_until(self, frame: float) -> float:
        return max(self._end(self._number(frame + _HANDOVER * self._clock.fps)), frame)

    def line(self, frame: float) -> Array | None:
        return self._on(frame).line(frame)

    def state(self, frame: float) -> object:
        return frame
